latko_add_library(bindings_base USES latko::core_base SOURCES src/context.cpp)

latko_add_library(
  bindings
  USES latko::bindings_base latko::hmc
  SOURCES src/actions.cpp src/dirac.cpp src/fields.cpp src/solves.cpp)

latko_add_library(
  bindings_block
  USES latko::bindings_base latko::io_block latko::solvers_block
  SOURCES src/matrices.cpp)

install(FILES fortran/latko.f90 TYPE INCLUDE)
