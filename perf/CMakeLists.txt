latko_add_library(
  perf KERNELS
  USES latko::hmc latko::operators_block
  SOURCES src src/cases src/reference/force_check.cpp src/reference/plain_operators.cpp
          src/reference/plain_staggered.cpp)
if(TARGET Kokkos::kokkoskernels)
  target_sources(latko_perf PRIVATE src/reference/spgemm_baseline.cpp)
  target_link_libraries(latko_perf PRIVATE Kokkos::kokkoskernels)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND Kokkos_VERSION VERSION_LESS 4.5)
    # Clang 19 and later reject a template of that Kokkos Kernels, which nothing uses.
    set_source_files_properties(src/reference/spgemm_baseline.cpp PROPERTIES COMPILE_OPTIONS
                                                                   -fdelayed-template-parsing)
  endif()
  target_compile_definitions(latko_perf PRIVATE LATKO_HAS_KOKKOS_KERNELS)
endif()

add_subdirectory(dbcsr)

# What a call from Python is compared with.
add_executable(latko_call_cost EXCLUDE_FROM_ALL python/call_cost.cpp)
latko_configure(latko_call_cost)
target_link_libraries(latko_call_cost PRIVATE latko::lattice)
