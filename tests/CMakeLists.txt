find_package(GTest REQUIRED)
foreach(example solve_wilson multiply_blocks custom_term multigrid nested_solvers twisted_mass hisq_pion tracers)
  latko_configure(${example})
endforeach()
latko_configure(tracers_model KERNELS)
latko_configure(site_kernels KERNELS)
latko_configure(solve_views KERNELS)

add_executable(latko_tests)
latko_add_sources(
  latko_tests
  support/lattices.cpp
  support/main.cpp
  core/runtime/communicator_test.cpp
  core/device/host_facts_test.cpp
  core/device/placement_test.cpp
  core/lattice/field_array_test.cpp
  core/lattice/field_test.cpp
  core/lattice/geometry_test.cpp
  core/lattice/random_test.cpp
  core/lattice/site_algebra_test.cpp
  core/lattice/time_slices_test.cpp
  core/lattice/vector_ops_test.cpp
  comms/exchange_test.cpp
  comms/padded_field_test.cpp
  comms/split_grid_test.cpp
  ensemble
  hmc
  io/file_calls_test.cpp
  io/gauge_formats_test.cpp
  io/nersc_test.cpp
  io/plaquette_test.cpp
  io/spinor_file_test.cpp
  operators/action/action_test.cpp
  operators/wilson/clover_test.cpp
  operators/smearing/hisq_links_test.cpp
  operators/mobius/mobius_test.cpp
  operators/measure
  operators/representation
  operators/staggered/staggered_test.cpp
  operators/smearing/unitarizer_test.cpp
  operators/wilson/site_diagonal_test.cpp
  operators/wilson/wilson_hop_test.cpp
  operators/wilson/wilson_test.cpp
  solvers/coarse_test.cpp
  solvers/far_slices_test.cpp
  solvers/krylov_test.cpp
  solvers/lanczos_test.cpp
  solvers/multi_shift_test.cpp
  solvers/multigrid_test.cpp
  solvers/rational_test.cpp
  solvers/solve_test.cpp
  bindings/lattice_test.cpp)
target_link_libraries(latko_tests PRIVATE latko::lattice latko::perf Eigen3::Eigen)
target_include_directories(latko_tests PRIVATE ../core/src ../hmc/src)
target_compile_definitions(latko_tests PRIVATE EIGEN_DONT_VECTORIZE EIGEN_NO_HIP)

add_library(latko_site_kernel_tests OBJECT comms/site_kernel_test.cpp core/device/team_test.cpp)
latko_configure(latko_site_kernel_tests KERNELS)
target_include_directories(latko_site_kernel_tests PRIVATE .)
target_link_libraries(latko_site_kernel_tests PRIVATE latko::comms GTest::gtest)
target_compile_options(latko_site_kernel_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_sources(latko_tests PRIVATE $<TARGET_OBJECTS:latko_site_kernel_tests>)

# It links the block-sparse half alone.
add_executable(latko_block_tests)
latko_add_sources(
  latko_block_tests
  support/blocks.cpp
  support/main.cpp
  comms/block_assembly_test.cpp
  comms/block_editor_test.cpp
  comms/block_triangle_test.cpp
  io/block_sizes_test.cpp
  io/matrix_hdf5_test.cpp
  io/matrix_market_test.cpp
  operators/block/block_algebra_test.cpp
  operators/block/block_elements_test.cpp
  operators/block/block_multiply_test.cpp
  solvers/density_solver_test.cpp
  solvers/density_test.cpp
  solvers/matrix_functions_test.cpp
  bindings/matrix_test.cpp)
target_link_libraries(latko_block_tests PRIVATE latko::block Eigen3::Eigen)
target_compile_definitions(latko_block_tests PRIVATE EIGEN_DONT_VECTORIZE EIGEN_NO_HIP)
if(TARGET Kokkos::kokkoskernels)
  add_library(latko_crs_tests OBJECT operators/block/crs_matrix_test.cpp)
  latko_configure(latko_crs_tests KERNELS)
  target_include_directories(latko_crs_tests PRIVATE .)
  target_link_libraries(latko_crs_tests PRIVATE latko::block Kokkos::kokkoskernels GTest::gtest)
  target_sources(latko_block_tests PRIVATE $<TARGET_OBJECTS:latko_crs_tests>)
endif()

# It links the profiler alone.
add_library(latko_test_application OBJECT core/profiler/application.cpp)
latko_configure(latko_test_application KERNELS)
target_include_directories(latko_test_application PRIVATE .)
target_link_libraries(latko_test_application PRIVATE latko::profiler)
add_executable(latko_profiler_tests $<TARGET_OBJECTS:latko_test_application>)
latko_add_sources(latko_profiler_tests support/main.cpp core/profiler/findings_test.cpp core/profiler/profiler_test.cpp
                  core/profiler/record_test.cpp)
target_include_directories(latko_profiler_tests PRIVATE ../core/src)
target_link_libraries(latko_profiler_tests PRIVATE latko::profiler)

# cli/performance/profile_test.cpp runs these. The first two link no part of latko.
add_executable(plain_program core/profiler/plain_program.cpp)
add_executable(plain_mpi_program core/profiler/plain_program.cpp)
target_compile_definitions(plain_mpi_program PRIVATE WITH_MPI)
target_link_libraries(plain_mpi_program PRIVATE MPI::MPI_CXX)
# Its imports are bound at the start, and then made read-only.
target_link_options(plain_mpi_program PRIVATE LINKER:-z,relro,-z,now)
add_executable(early_exit core/profiler/early_exit.cpp)
target_link_libraries(early_exit PRIVATE latko::profiler)
foreach(target plain_program plain_mpi_program early_exit)
  latko_configure(${target} KERNELS)
  target_compile_features(${target} PRIVATE cxx_std_17)
endforeach()

add_executable(latko_adopt_test core/runtime/adopt_test.cpp)
target_link_libraries(latko_adopt_test PRIVATE latko::lattice GTest::gtest)
target_include_directories(latko_adopt_test PRIVATE .)
latko_configure(latko_adopt_test KERNELS)

add_executable(latko_cli_tests)
latko_add_sources(latko_cli_tests cli cli/lattice cli/matrix cli/performance)
target_link_libraries(latko_cli_tests PRIVATE GTest::gtest_main Eigen3::Eigen)
target_compile_definitions(latko_cli_tests PRIVATE EIGEN_DONT_VECTORIZE EIGEN_NO_HIP)
# It links no part of latko, from which other targets inherit this.
target_compile_features(latko_cli_tests PRIVATE cxx_std_17)

# cli/locks_test.cpp preloads it, from beside the examples.
add_library(latko_no_flock MODULE io/no_flock.cpp)
latko_configure(latko_no_flock)
set_target_properties(latko_no_flock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(latko_cli_tests latko_no_flock plain_program plain_mpi_program early_exit)

# fuzz/run links these with libFuzzer.
add_library(latko_fuzz_targets OBJECT fuzz/parsers.cpp)
latko_configure(latko_fuzz_targets)
target_include_directories(latko_fuzz_targets PRIVATE . ../core/src ../io/src)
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
  # Without its search for networks and its daemon, the program starts six times as fast.
  set_property(
    TEST ${name}
    PROPERTY ENVIRONMENT
             OMPI_ALLOW_RUN_AS_ROOT=1
             OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
             OMPI_MCA_rmaps_base_oversubscribe=1
             OMPI_MCA_mpi_yield_when_idle=1
             OMPI_MCA_pml=ob1
             OMPI_MCA_ess_singleton_isolated=1
             PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
             "LATKO_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache"
             "LATKO_TEST_EXAMPLES=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
             "LATKO_TEST_SOURCE=${PROJECT_SOURCE_DIR}"
             "LATKO_TEST_PROGRAM=$<TARGET_FILE:latko_cli>"
             "LATKO_TEST_MPIRUN=${mpi_run_text}")
  set_property(TEST ${name} PROPERTY TIMEOUT 1800)
endfunction()

latko_add_test(library-1-rank latko_tests)
latko_add_test(library-2-ranks ${mpi_run} 2 $<TARGET_FILE:latko_tests>)
# Physics is the same on any number of ranks, once the halos, ghosts, sums and files are right.
set(physics Terms/* */WilsonOperator.* */MobiusOperator.* */Stencil.* */Smearing.The* */Smearing.Leaves*
            */StaggeredOperator.Is* */StaggeredOperator.Has* MolecularDynamics.* KrylovMethods.* Lanczos.*
            Fits.* Representations.* Su2HeatBath.* Hadrons.OfMobius* Hadrons.FromZ2* Rational.* Stalling.* Run.* LightQuark.The* LightQuark.Lower* MultigridLimits.* TermMultigrid.*)
list(JOIN physics ":" physics)
foreach(ranks 3 4)
  latko_add_test(library-${ranks}-ranks ${mpi_run} ${ranks} $<TARGET_FILE:latko_tests> --gtest_filter=-${physics})
endforeach()
if(LATKO_IMITATES_GPU)
  include(tiles.cmake)
endif()
latko_add_test(block-1-rank latko_block_tests)
foreach(ranks 2 3 4)
  latko_add_test(block-${ranks}-ranks ${mpi_run} ${ranks} $<TARGET_FILE:latko_block_tests>)
endforeach()
# Six ranks are for the routes of a grid that is not square. The iterations only call what takes those.
latko_add_test(block-6-ranks ${mpi_run} 6 $<TARGET_FILE:latko_block_tests> --gtest_filter=-Density*:Functions*:Loop*)
latko_add_test(profiler-1-rank latko_profiler_tests)
latko_add_test(profiler-3-ranks ${mpi_run} 3 $<TARGET_FILE:latko_profiler_tests>)
latko_add_test(adopt ${mpi_run} 3 $<TARGET_FILE:latko_adopt_test>)
latko_add_test(program-reference latko_cli_tests --gtest_filter=*Reference*)
latko_add_test(program latko_cli_tests --gtest_filter=-*Reference*)
set(package_test
    ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DCC=${CMAKE_C_COMPILER}
    -DCXX=${CMAKE_CXX_COMPILER} -DFC=${CMAKE_Fortran_COMPILER} -DKOKKOS=${Kokkos_DIR}
    -DCHECKER=$<TARGET_FILE:latko_cli_tests> -P ${CMAKE_CURRENT_SOURCE_DIR}/package)
latko_add_test(tarball ${package_test}/tarball.cmake)
# It builds latko once more, so it runs only with ctest -C full.
latko_add_test(fetch-content ${package_test}/fetch.cmake CONFIGURATIONS full)
set_property(TEST fetch-content PROPERTY TIMEOUT 2400)
latko_add_test(documents ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -P
               ${CMAKE_CURRENT_SOURCE_DIR}/documents.cmake)

# The set-up on machines unlike this one, whose tools are mocked.
set(setup ${CMAKE_CURRENT_SOURCE_DIR}/setup)
latko_add_test(setup-hdf5 ${setup}/hdf5.sh ${CMAKE_COMMAND} ${CMAKE_C_COMPILER})
latko_add_test(setup-gpu ${setup}/gpu.sh)
latko_add_test(
  setup-gtl ${setup}/gtl.sh ${CMAKE_COMMAND} ${CMAKE_C_COMPILER} ${LATKO_BACKEND}
  -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DKokkos_DIR=${Kokkos_DIR} -DMPI_CXX_COMPILER=${MPI_CXX_COMPILER})

if(TARGET latko::fortran)
  find_package(MPI REQUIRED COMPONENTS Fortran)
  add_executable(latko_module_test bindings/module_test.f90)
  target_link_libraries(latko_module_test PRIVATE latko::fortran MPI::MPI_Fortran)
  foreach(target latko_fortran latko_module_test square_matrix tight_binding)
    latko_configure(${target})
  endforeach()
  latko_add_test(fortran ${mpi_run} 2 $<TARGET_FILE:latko_module_test>)
endif()

if(LATKO_PYTHON)
  set(pytest ${Python_EXECUTABLE} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/python)
  latko_add_test(python-1-rank ${pytest})
  latko_add_test(python-2-ranks ${mpi_run} 2 ${pytest} -x -m "not alone")
  list(JOIN latko_stubgen "|" stubgen_text)
  set_property(TEST python-1-rank python-2-ranks APPEND
               PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python "LATKO_TEST_STUBGEN=${stubgen_text}")
endif()

# Each public header in a file by itself.
file(GLOB public_headers ${PROJECT_SOURCE_DIR}/*/include/latko/*/*.hpp
     ${PROJECT_SOURCE_DIR}/*/include/latko/*/*/*.hpp)
list(FILTER public_headers EXCLUDE REGEX /detail/[a-z_]*\\.hpp$)
foreach(kind plain kokkos)
  add_library(latko_${kind}_headers OBJECT EXCLUDE_FROM_ALL)
  target_link_libraries(latko_${kind}_headers PRIVATE latko::latko latko::perf)
  target_compile_options(latko_${kind}_headers PRIVATE -O0)
endforeach()
latko_configure(latko_plain_headers)
latko_configure(latko_kokkos_headers KERNELS)
foreach(header ${public_headers})
  cmake_path(GET header STEM name)
  if(name STREQUAL crs_matrix AND NOT TARGET Kokkos::kokkoskernels)
    continue()
  elseif(name STREQUAL crs_matrix)
    target_link_libraries(latko_kokkos_headers PRIVATE Kokkos::kokkoskernels)
  endif()
  set(kind plain)
  if(name MATCHES "^(launch|execution_space|site_kernel|.*_views|crs_matrix)$")
    set(kind kokkos)
  endif()
  file(CONFIGURE OUTPUT headers/${name}.cpp CONTENT "#include \"${header}\"\n")
  target_sources(latko_${kind}_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/headers/${name}.cpp)
endforeach()
add_custom_target(headers-alone DEPENDS latko_plain_headers latko_kokkos_headers)

add_custom_target(
  long-runs
  COMMAND ${CMAKE_COMMAND} -E env LATKO_TEST_SOURCE=${PROJECT_SOURCE_DIR}
          LATKO_TEST_PROGRAM=$<TARGET_FILE:latko_cli> $<TARGET_FILE:latko_cli_tests>
          --gtest_also_run_disabled_tests --gtest_filter=*LongRun*
  USES_TERMINAL VERBATIM)
