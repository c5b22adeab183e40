latko_add_library(
  perf KERNELS
  USES latko::hmc latko::operators_block
  SOURCES src/cases/bench_block.cpp
          src/cases/bench_force.cpp
          src/cases/bench_gauge.cpp
          src/cases/bench_hisq.cpp
          src/cases/bench_hmc.cpp
          src/cases/bench_hop.cpp
          src/cases/bench_links.cpp
          src/cases/bench_problem.cpp
          src/cases/bench_profiler.cpp
          src/cases/bench_schur.cpp
          src/cases/bench_split_grid.cpp
          src/benchmark.cpp
          src/cases/block_problem.cpp
          src/reference/force_check.cpp
          src/iteration_timing.cpp
          src/reference/plain_operators.cpp
          src/reference/plain_staggered.cpp
          src/timing.cpp)
if(TARGET Kokkos::kokkoskernels)
  target_sources(latko_perf PRIVATE src/reference/spgemm_baseline.cpp)
  target_link_libraries(latko_perf PRIVATE Kokkos::kokkoskernels)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND Kokkos_VERSION VERSION_LESS 4)
    # Clang 19 and later reject a template of that Kokkos Kernels, which nothing uses.
    set_source_files_properties(src/reference/spgemm_baseline.cpp PROPERTIES COMPILE_OPTIONS
                                                                   -fdelayed-template-parsing)
  endif()
  set_source_files_properties(src/cases/bench_block.cpp PROPERTIES COMPILE_DEFINITIONS
                                                             LATKO_HAS_KOKKOS_KERNELS)
endif()

add_subdirectory(dbcsr)
