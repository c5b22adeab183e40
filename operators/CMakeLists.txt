latko_add_library(
  operators KERNELS
  USES latko::comms
  SOURCES src/clover_derivative.cpp
          src/clover_term.cpp
          src/force_target.cpp
          src/gauge_loops.cpp
          src/hisq_links.cpp
          src/hop_derivative.cpp
          src/hop_links.cpp
          src/link_smearing.cpp
          src/margins.cpp
          src/mobius.cpp
          src/mobius_coefficients.cpp
          src/momenta.cpp
          src/observables.cpp
          src/propagator.cpp
          src/slice_matrix.cpp
          src/smearing_passes.cpp
          src/staggered.cpp
          src/staggered_hop.cpp
          src/staggered_links.cpp
          src/staple_pass.cpp
          src/stout.cpp
          src/unitarize_backward.cpp
          src/unitarizer.cpp
          src/wilson.cpp
          src/wilson_hop.cpp)
target_include_directories(latko_operators PRIVATE src ${CMAKE_CURRENT_BINARY_DIR})

# Each further argument is a precision and a link format, and costs a file of build time.
function(add_hop_kernels family arguments)
  list(FILTER ARGN INCLUDE REGEX "${LATKO_KERNELS}")
  foreach(kernel ${ARGN})
    string(REGEX MATCH "(.*)-(.*)" kernel ${kernel})
    set(real ${CMAKE_MATCH_1})
    set(format ${CMAKE_MATCH_2})
    string(APPEND kernel_list " X(${real}, ${format})")
    configure_file(src/hop_instance.cpp.in ${family}_hop_${kernel}.cpp @ONLY)
    target_sources(latko_operators PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${family}_hop_${kernel}.cpp)
  endforeach()
  configure_file(src/hop_list.hpp.in ${family}_hop_list.hpp @ONLY)
endfunction()

add_hop_kernels(
  wilson HopArguments
  double-Su3Whole double-Su3TwoRows double-Su3Adjoint double-Su2Whole double-Su2Adjoint
  float-Su3Whole float-Su3TwoRows float-Su3Adjoint float-Su2Whole float-Su2Adjoint
  Half-Su3Whole Half-Su3TwoRows)
add_hop_kernels(
  staggered StaggeredArguments
  double-NaiveWhole double-NaivePhase double-HisqWhole double-HisqPhase
  float-NaiveWhole float-NaivePhase float-HisqWhole float-HisqPhase
  Half-NaiveWhole Half-NaivePhase Half-HisqWhole Half-HisqPhase)

latko_add_library(
  operators_block KERNELS
  USES latko::comms_block
  SOURCES src/block_algebra.cpp
          src/block_crs.cpp
          src/block_multiply.cpp
          src/product_kernel.cpp
          src/product_pattern.cpp
          src/product_plan.cpp
          src/product_search.cpp)
