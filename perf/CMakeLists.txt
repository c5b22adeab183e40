latko_add_library(
  perf KERNELS
  USES latko::solvers
  SOURCES src/bench_wilson.cpp src/benchmark.cpp src/plain_wilson.cpp src/timing.cpp src/triad.cpp)
