cmake_minimum_required(VERSION 3.22)
project(latko VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Lattice QCD and block-sparse matrices on Kokkos")

set(LATKO_CPU_ARCH "native" CACHE STRING "The -march to compile for; empty for the compiler's own")
set(LATKO_KERNELS ".*" CACHE STRING "Compile only the Dirac kernels that match this regular expression")
set(LATKO_TILE "" CACHE STRING "The sites of a GPU's tile, 32 or 64. With it, a CPU build imitates a GPU")
set(LATKO_WITHOUT_GROUPS "" CACHE STRING "Gauge groups to leave out of the build, as su4,sp4")
option(LATKO_BUILD_PROGRAM "Build the latko program and its benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LATKO_BUILD_TESTS "Build the tests, and so the program too" ${PROJECT_IS_TOP_LEVEL})
option(LATKO_PYTHON "Build the Python package" OFF)
option(LATKO_INSTALL_KOKKOS "Install a copy of Kokkos's whole prefix with latko" OFF)
option(LATKO_KOKKOS_ONLY "Use nothing of CUDA or HIP but through Kokkos, as a new back end would" OFF)
option(LATKO_UNITY "Compile the files of each room as one" ON)
option(LATKO_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(LATKO_BUILD_TESTS)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Each folder includes only from those before it.
foreach(folder core comms io operators solvers ensemble hmc bindings)
  add_subdirectory(${folder})
endforeach()

# The two halves, each of which links without the other, and the whole.
latko_add_group(lattice latko::bindings)
latko_add_group(block latko::bindings_block latko::bindings_block_hdf5)
latko_add_group(latko latko::lattice latko::block)
# The runtime and the profiler alone, for any Kokkos application.
latko_add_group(profiler latko::bindings_base)
latko_add_fortran(${PROJECT_BINARY_DIR}/bindings/latko.f90 latko::latko)

if(LATKO_BUILD_PROGRAM OR LATKO_BUILD_TESTS)
  add_subdirectory(perf)
  add_subdirectory(cli)
endif()

if(LATKO_PYTHON)
  add_subdirectory(python)
endif()

include(cmake/Install.cmake)

if(LATKO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
