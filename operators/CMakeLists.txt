latko_add_library(
  operators KERNELS
  USES latko::io
  SOURCES src/action src/gauge src/hop src/measure src/mobius src/representation src/smearing
          src/staggered src/wilson)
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

latko_add_library(operators_block KERNELS USES latko::comms_block SOURCES src/block)
