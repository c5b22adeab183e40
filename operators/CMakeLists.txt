latko_add_library(
  operators KERNELS
  USES latko::comms
  SOURCES src/clover_term.cpp
          src/hop_links.cpp
          src/mobius.cpp
          src/mobius_coefficients.cpp
          src/propagator.cpp
          src/slice_matrix.cpp
          src/wilson.cpp
          src/wilson_hop.cpp)
target_include_directories(latko_operators PRIVATE src ${CMAKE_CURRENT_BINARY_DIR})

# Each entry is a precision and a link format, and costs a file of build time.
set(wilson_kernels
    double-Su3Whole double-Su3TwoRows double-Su3Adjoint double-Su2Whole double-Su2Adjoint
    float-Su3Whole float-Su3TwoRows float-Su3Adjoint float-Su2Whole float-Su2Adjoint
    Half-Su3Whole Half-Su3TwoRows)
list(FILTER wilson_kernels INCLUDE REGEX "${LATKO_KERNELS}")
foreach(kernel ${wilson_kernels})
  string(REGEX MATCH "(.*)-(.*)" kernel ${kernel})
  set(real ${CMAKE_MATCH_1})
  set(format ${CMAKE_MATCH_2})
  string(APPEND kernel_list " X(${real}, ${format})")
  configure_file(src/wilson_hop_instance.cpp.in wilson_hop_${kernel}.cpp @ONLY)
  target_sources(latko_operators PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/wilson_hop_${kernel}.cpp)
endforeach()
configure_file(src/wilson_hop_list.hpp.in wilson_hop_list.hpp @ONLY)
