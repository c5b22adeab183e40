latko_add_library(
  operators KERNELS
  USES latko::io
  SOURCES src/action/action.cpp
          src/action/action_keys.cpp
          src/action/make_dirac.cpp
          src/wilson/clover_derivative.cpp
          src/wilson/clover_term.cpp
          src/gauge/force_target.cpp
          src/gauge/gauge_loops.cpp
          src/smearing/hisq_links.cpp
          src/hop/hop_derivative.cpp
          src/hop/hop.cpp
          src/hop/hop_links.cpp
          src/wilson/clover_diagonal.cpp
          src/smearing/link_smearing.cpp
          src/gauge/margins.cpp
          src/mobius/mobius.cpp
          src/mobius/mobius_coefficients.cpp
          src/gauge/momenta.cpp
          src/measure/observables.cpp
          src/measure/propagator.cpp
          src/mobius/slice_matrix.cpp
          src/smearing/smearing_passes.cpp
          src/staggered/staggered.cpp
          src/staggered/staggered_hop.cpp
          src/gauge/staple_pass.cpp
          src/smearing/stout.cpp
          src/smearing/unitarize_backward.cpp
          src/smearing/unitarizer.cpp
          src/wilson/wilson.cpp
          src/wilson/wilson_hop.cpp)
target_include_directories(latko_operators PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Each further argument is a precision and a link format, and costs a file of build time.
function(add_hop_kernels family arguments)
  list(FILTER ARGN INCLUDE REGEX "${LATKO_KERNELS}")
  foreach(kernel ${ARGN})
    string(REGEX MATCH "(.*)-(.*)" kernel ${kernel})
    set(real ${CMAKE_MATCH_1})
    set(format ${CMAKE_MATCH_2})
    string(APPEND offers "offer(${real}{}, ${format}{}) || ")
    configure_file(src/hop/hop_instance.cpp.in ${family}_hop_${kernel}.cpp @ONLY)
    target_sources(latko_operators PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${family}_hop_${kernel}.cpp)
  endforeach()
  set(offers "${offers}" PARENT_SCOPE)
endfunction()

add_hop_kernels(
  wilson WilsonArguments
  double-Su3Whole double-Su3TwoRows double-Su3Adjoint double-Su2Whole double-Su2Adjoint
  float-Su3Whole float-Su3TwoRows float-Su3Adjoint float-Su2Whole float-Su2Adjoint
  Half-Su3Whole Half-Su3TwoRows)
add_hop_kernels(
  staggered StaggeredArguments
  double-NaiveWhole double-NaivePhase double-HisqWhole double-HisqPhase
  float-NaiveWhole float-NaivePhase float-HisqWhole float-HisqPhase
  Half-NaiveWhole Half-NaivePhase Half-HisqWhole Half-HisqPhase)
configure_file(src/hop/hop_list.hpp.in hop_list.hpp @ONLY)

latko_add_library(
  operators_block KERNELS
  USES latko::comms_block
  SOURCES src/block/block_algebra.cpp
          src/block/block_crs.cpp
          src/block/block_multiply.cpp
          src/block/product_kernel.cpp
          src/block/product_pattern.cpp
          src/block/product_plan.cpp
          src/block/product_search.cpp)
