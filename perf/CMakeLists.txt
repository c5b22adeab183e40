latko_add_library(
  perf KERNELS
  USES latko::hmc latko::operators_block
  SOURCES src/bench_block.cpp
          src/bench_force.cpp
          src/bench_gauge.cpp
          src/bench_hisq.cpp
          src/bench_hmc.cpp
          src/bench_hop.cpp
          src/bench_links.cpp
          src/bench_problem.cpp
          src/bench_profiler.cpp
          src/bench_schur.cpp
          src/bench_split_grid.cpp
          src/benchmark.cpp
          src/block_problem.cpp
          src/force_check.cpp
          src/iteration_timing.cpp
          src/plain_operators.cpp
          src/plain_staggered.cpp
          src/timing.cpp)
if(TARGET Kokkos::kokkoskernels)
  target_sources(latko_perf PRIVATE src/spgemm_baseline.cpp)
  target_link_libraries(latko_perf PRIVATE Kokkos::kokkoskernels)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND Kokkos_VERSION VERSION_LESS 4)
    # Clang 19 and later reject a template of that Kokkos Kernels, which nothing uses.
    set_source_files_properties(src/spgemm_baseline.cpp PROPERTIES COMPILE_OPTIONS
                                                                   -fdelayed-template-parsing)
  endif()
  set_source_files_properties(src/bench_block.cpp PROPERTIES COMPILE_DEFINITIONS
                                                             LATKO_HAS_KOKKOS_KERNELS)
endif()

add_subdirectory(dbcsr)
