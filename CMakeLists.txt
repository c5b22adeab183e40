cmake_minimum_required(VERSION 3.22)
project(latko VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Lattice QCD and block-sparse matrices on Kokkos")

set(LATKO_CPU_ARCH "native" CACHE STRING "The -march to compile for; empty for the compiler's own")
set(LATKO_KERNELS ".*" CACHE STRING "Compile only the Dirac kernels that match this regular expression")
option(LATKO_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LATKO_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Each folder includes only from those before it.
foreach(folder core comms operators io solvers hmc perf cli)
  add_subdirectory(${folder})
endforeach()

# The two halves, each of which links without the other, and the whole.
latko_add_group(lattice latko::io latko::operators latko::solvers latko::hmc)
latko_add_group(block latko::io_block latko::operators_block latko::solvers_block)
latko_add_group(latko latko::lattice latko::block)
# The runtime and the profiler alone, for any Kokkos application.
latko_add_group(profiler latko::core_base)

include(cmake/Install.cmake)

if(LATKO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
