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

# The further arguments are the Wilson formats of the group's fermions.
function(add_group_formats group)
  string(TOLOWER "${LATKO_WITHOUT_GROUPS}" left_out)
  if(NOT left_out MATCHES ${group})
    foreach(format ${ARGN})
      list(APPEND wilson_kernels double-${format} float-${format})
    endforeach()
  endif()
  set(wilson_kernels ${wilson_kernels} PARENT_SCOPE)
endfunction()

add_group_formats(su2 Su2Whole Su2Adjoint Real1Blocks)
add_group_formats(su3 Su3Whole Su3TwoRows Su3Eight Real4Blocks Complex3Blocks)
add_group_formats(su4 Su4Whole Real5Blocks Real3Blocks Complex5Blocks)
add_group_formats(sp4 Su4Whole Real5Blocks)
list(REMOVE_DUPLICATES wilson_kernels)
add_hop_kernels(wilson WilsonArguments ${wilson_kernels} Half-Su3Whole Half-Su3TwoRows)
add_hop_kernels(
  staggered StaggeredArguments
  double-NaiveWhole double-NaivePhase double-NaiveNine double-HisqWhole double-HisqPhase double-HisqNine
  float-NaiveWhole float-NaivePhase float-NaiveNine float-HisqWhole float-HisqPhase float-HisqNine
  Half-NaiveWhole Half-NaivePhase Half-HisqWhole Half-HisqPhase)
configure_file(src/hop/hop_list.hpp.in hop_list.hpp @ONLY)

latko_add_library(operators_block KERNELS USES latko::comms_block SOURCES src/block)
