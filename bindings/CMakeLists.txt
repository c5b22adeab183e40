latko_add_library(bindings_base USES latko::core_base SOURCES src/context.cpp src/regions.cpp)

latko_add_library(
  bindings
  USES latko::bindings_base latko::hmc
  SOURCES src/actions.cpp src/dirac.cpp src/fields.cpp src/gauge_observables.cpp src/hadrons.cpp
          src/low_modes.cpp src/solves.cpp)

latko_add_library(bindings_block_hdf5 USES latko::bindings_block latko::io_block_hdf5 SOURCES src/matrix/hdf5_files.cpp)
latko_add_library(bindings_block USES latko::bindings_base latko::io_block latko::solvers_block SOURCES src/matrix)

include(${PROJECT_SOURCE_DIR}/cmake/FortranModule.cmake)
latko_write_fortran_module(${CMAKE_CURRENT_BINARY_DIR}/latko.f90 ${CMAKE_CURRENT_SOURCE_DIR}/fortran/latko.f90.in
                           ${CMAKE_CURRENT_SOURCE_DIR}/include/latko.h)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/latko.f90 TYPE INCLUDE)
