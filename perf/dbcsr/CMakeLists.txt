# The target beside-dbcsr, where DBCSR and a Fortran compiler are installed.
find_path(DBCSR_INCLUDE_DIR dbcsr.h)
if(NOT DBCSR_INCLUDE_DIR OR LATKO_BACKEND_CUDA OR LATKO_BACKEND_HIP)
  return()
endif()
include(CheckLanguage)
check_language(Fortran)
if(NOT CMAKE_Fortran_COMPILER)
  return()
endif()
enable_language(Fortran)
find_package(DBCSR QUIET)
find_package(fmt REQUIRED)
if(NOT TARGET DBCSR::dbcsr_c)
  return()
endif()

add_executable(latko_beside_dbcsr EXCLUDE_FROM_ALL beside_dbcsr.cpp)
latko_configure(latko_beside_dbcsr)
target_include_directories(latko_beside_dbcsr PRIVATE ../src)
target_link_libraries(latko_beside_dbcsr PRIVATE latko::perf DBCSR::dbcsr_c fmt::fmt-header-only)

# Either variable can hold OpenBLAS back.
add_custom_target(
  beside-dbcsr
  COMMAND ${CMAKE_COMMAND} -E env --unset=OPENBLAS_CORETYPE --unset=OPENBLAS_L2_SIZE
          $<TARGET_FILE:latko_beside_dbcsr>
  USES_TERMINAL VERBATIM)
