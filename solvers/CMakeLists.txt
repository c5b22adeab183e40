latko_add_library(
  solvers
  USES latko::operators
  SOURCES src/conjugate_gradient.cpp src/solve.cpp)
