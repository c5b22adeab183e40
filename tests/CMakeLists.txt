find_package(GTest REQUIRED)
latko_configure(solve_wilson)
latko_configure(multiply_blocks)
latko_configure(tracers)
latko_configure(tracers_model KERNELS)

add_executable(
  latko_tests
  support/lattices.cpp
  support/main.cpp
  core/communicator_test.cpp
  core/field_test.cpp
  core/geometry_test.cpp
  core/random_test.cpp
  core/vector_ops_test.cpp
  comms/exchange_test.cpp
  comms/padded_field_test.cpp
  comms/split_grid_test.cpp
  hmc/action_term_test.cpp
  hmc/chain_test.cpp
  io/gauge_formats_test.cpp
  io/nersc_test.cpp
  io/plaquette_test.cpp
  io/spinor_file_test.cpp
  operators/clover_test.cpp
  operators/hisq_links_test.cpp
  operators/mobius_test.cpp
  operators/propagator_test.cpp
  operators/staggered_test.cpp
  operators/unitarizer_test.cpp
  operators/wilson_hop_test.cpp
  operators/wilson_test.cpp
  solvers/lanczos_test.cpp
  solvers/multi_shift_test.cpp
  solvers/rational_test.cpp
  solvers/solve_test.cpp)
target_link_libraries(latko_tests PRIVATE latko::lattice latko::perf Eigen3::Eigen)
target_compile_definitions(latko_tests PRIVATE EIGEN_DONT_VECTORIZE EIGEN_NO_HIP)

# It links the block-sparse half alone.
add_executable(
  latko_block_tests
  support/blocks.cpp
  support/main.cpp
  comms/block_assembly_test.cpp
  io/matrix_market_test.cpp
  operators/block_algebra_test.cpp
  operators/block_multiply_test.cpp
  solvers/density_test.cpp)
target_link_libraries(latko_block_tests PRIVATE latko::block Eigen3::Eigen)
target_compile_definitions(latko_block_tests PRIVATE EIGEN_DONT_VECTORIZE EIGEN_NO_HIP)
if(KokkosKernels_FOUND)
  add_library(latko_crs_tests OBJECT operators/crs_matrix_test.cpp)
  latko_configure(latko_crs_tests KERNELS)
  target_include_directories(latko_crs_tests PRIVATE .)
  target_link_libraries(latko_crs_tests PRIVATE latko::block Kokkos::kokkoskernels GTest::gtest)
  target_sources(latko_block_tests PRIVATE $<TARGET_OBJECTS:latko_crs_tests>)
endif()

# It links the profiler alone.
add_library(latko_test_application OBJECT core/application.cpp)
latko_configure(latko_test_application KERNELS)
target_include_directories(latko_test_application PRIVATE .)
target_link_libraries(latko_test_application PRIVATE latko::profiler)
add_executable(latko_profiler_tests support/main.cpp core/findings_test.cpp core/profiler_test.cpp
                                    $<TARGET_OBJECTS:latko_test_application>)
target_include_directories(latko_profiler_tests PRIVATE ../core/src)
target_link_libraries(latko_profiler_tests PRIVATE latko::profiler)

add_executable(latko_adopt_test core/adopt_test.cpp)
target_link_libraries(latko_adopt_test PRIVATE latko::core GTest::gtest)
latko_configure(latko_adopt_test KERNELS)

add_executable(
  latko_cli_tests
  cli/program.cpp
  cli/bad_input_test.cpp
  cli/compare_test.cpp
  cli/convert_test.cpp
  cli/hmc_test.cpp
  cli/matrix_test.cpp
  cli/reference_test.cpp
  cli/report_test.cpp
  cli/solve_test.cpp
  cli/sweep_test.cpp
  cli/tuning_test.cpp)
target_link_libraries(latko_cli_tests PRIVATE GTest::gtest_main)

# fuzz/run links these with libFuzzer.
add_library(latko_fuzz_targets OBJECT fuzz/parsers.cpp)
latko_configure(latko_fuzz_targets)
target_include_directories(latko_fuzz_targets PRIVATE ../io/src ../cli/src)
target_link_libraries(latko_fuzz_targets PRIVATE latko::latko)

foreach(target latko_tests latko_block_tests latko_profiler_tests latko_cli_tests)
  latko_configure(${target})
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE GTest::gtest nlohmann_json::nlohmann_json)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

set(mpi_run ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
list(JOIN mpi_run " " mpi_run_text)

function(latko_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # Open MPI must be told that more ranks than cores, and root in a container, are intended.
  set_property(
    TEST ${name}
    PROPERTY ENVIRONMENT
             OMPI_ALLOW_RUN_AS_ROOT=1
             OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
             OMPI_MCA_rmaps_base_oversubscribe=1
             OMPI_MCA_mpi_yield_when_idle=1
             PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
             "LATKO_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache"
             "LATKO_TEST_TRACERS=$<TARGET_FILE:tracers>"
             "LATKO_TEST_SOURCE=${PROJECT_SOURCE_DIR}"
             "LATKO_TEST_PROGRAM=$<TARGET_FILE:latko_cli>"
             "LATKO_TEST_MPIRUN=${mpi_run_text}")
  set_property(TEST ${name} PROPERTY TIMEOUT 900)
endfunction()

latko_add_test(library-1-rank latko_tests)
foreach(ranks 2 3 4)
  latko_add_test(library-${ranks}-ranks ${mpi_run} ${ranks} $<TARGET_FILE:latko_tests>)
endforeach()
latko_add_test(block-1-rank latko_block_tests)
foreach(ranks 2 3 4 6)
  latko_add_test(block-${ranks}-ranks ${mpi_run} ${ranks} $<TARGET_FILE:latko_block_tests>)
endforeach()
latko_add_test(profiler-1-rank latko_profiler_tests)
latko_add_test(profiler-3-ranks ${mpi_run} 3 $<TARGET_FILE:latko_profiler_tests>)
latko_add_test(adopt ${mpi_run} 3 $<TARGET_FILE:latko_adopt_test>)
latko_add_test(program-reference latko_cli_tests --gtest_filter=*Reference*)
latko_add_test(program latko_cli_tests --gtest_filter=-*Reference*)
latko_add_test(
  installed-package ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
  -DCOMPILER=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_SOURCE_DIR}/installed_package.cmake)

add_custom_target(
  long-runs
  COMMAND ${CMAKE_COMMAND} -E env LATKO_TEST_SOURCE=${PROJECT_SOURCE_DIR}
          LATKO_TEST_PROGRAM=$<TARGET_FILE:latko_cli> $<TARGET_FILE:latko_cli_tests>
          --gtest_also_run_disabled_tests --gtest_filter=*LongRun*
  USES_TERMINAL VERBATIM)
