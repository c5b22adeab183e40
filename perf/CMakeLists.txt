latko_add_library(
  perf KERNELS
  USES latko::solvers
  SOURCES src/bench_hop.cpp
          src/bench_problem.cpp
          src/bench_schur.cpp
          src/bench_split_grid.cpp
          src/benchmark.cpp
          src/plain_operators.cpp
          src/timing.cpp
          src/triad.cpp)
