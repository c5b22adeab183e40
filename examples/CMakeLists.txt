# Builds as part of latko, or by itself against an installed latko.
cmake_minimum_required(VERSION 3.22)
project(latko_examples LANGUAGES C CXX)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()

if(NOT TARGET latko::latko)
  find_package(latko 0.1 REQUIRED)
endif()

add_executable(solve_wilson solve_wilson.cpp)
target_link_libraries(solve_wilson PRIVATE latko::latko)

foreach(example custom_term multigrid nested_solvers twisted_mass)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE latko::lattice)
endforeach()

add_executable(multiply_blocks multiply_blocks.cpp)
target_link_libraries(multiply_blocks PRIVATE latko::block)

add_executable(hisq_pion hisq_pion.c)
target_link_libraries(hisq_pion PRIVATE latko::lattice)
set_target_properties(hisq_pion PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

if(TARGET latko::fortran)
  foreach(example square_matrix tight_binding)
    add_executable(${example} ${example}.f90)
    target_link_libraries(${example} PRIVATE latko::fortran)
  endforeach()
endif()

# These have kernels of their own.
if(TARGET Kokkos::kokkos)
  foreach(example site_kernels solve_views)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE latko::lattice Kokkos::kokkos)
  endforeach()

  find_package(CLI11 QUIET)
  if(CLI11_FOUND)
    add_subdirectory(tracers)
  endif()
endif()
