latko_add_library(
  perf KERNELS
  USES latko::hmc
  SOURCES src/bench_force.cpp
          src/bench_gauge.cpp
          src/bench_hisq.cpp
          src/bench_hmc.cpp
          src/bench_hop.cpp
          src/bench_links.cpp
          src/bench_problem.cpp
          src/bench_schur.cpp
          src/bench_split_grid.cpp
          src/benchmark.cpp
          src/force_check.cpp
          src/iteration_timing.cpp
          src/plain_operators.cpp
          src/plain_staggered.cpp
          src/timing.cpp
          src/triad.cpp)
