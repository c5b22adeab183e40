# The tests of a CPU build that imitates a GPU, whose names begin with "tiles". They need only the lower
# folders. Fibers make a team's sums slow, so the longest solves are left to the usual tests.

add_library(latko_tile_kernels OBJECT core/device/team_test.cpp ../perf/src/reference/plain_operators.cpp
                                      ../perf/src/reference/plain_staggered.cpp)
latko_configure(latko_tile_kernels KERNELS)
target_include_directories(latko_tile_kernels PUBLIC . ../perf/include)
target_link_libraries(latko_tile_kernels PUBLIC latko::solvers GTest::gtest)

get_target_property(files latko_tests SOURCES)
list(FILTER files INCLUDE REGEX "^(support|comms|operators|solvers)/")
add_executable(latko_tile_tests)
latko_add_sources(latko_tile_tests ${files})
latko_configure(latko_tile_tests)
target_link_libraries(latko_tile_tests PRIVATE latko_tile_kernels Eigen3::Eigen nlohmann_json::nlohmann_json)
target_compile_definitions(latko_tile_tests PRIVATE EIGEN_DONT_VECTORIZE)

# Multigrid keeps its smallest lattices and the long ones.
set(long_solves LightQuark.* MultigridLimits.* Stalling.* */Coarse.*/Sixes* */Coarse.*/Unequal */Coarse.*/Fours*
                */Coarse.*/Whole* */MultigridSolve.*/Sixes* */MultigridSolve.*/Unequal */MultigridSolve.*/Whole*)
list(JOIN long_solves ":" long_solves)
latko_add_test(tiles-lattice latko_tile_tests --gtest_filter=-${long_solves})
latko_add_test(tiles-lattice-2-ranks ${mpi_run} 2 $<TARGET_FILE:latko_tile_tests>
               --gtest_filter=Exchange.*:Peers.*:*/Padding.*:*/Splitting.*:*/Hop.*:*/Solving.*)
set(long_blocks Multiply.CopiesAFew* Multiply.Groups* Density.* DensityMatrix*.Takes* DensityMatrix*.Refuses*
                FunctionsInDouble.* Functions/0.* Functions/1.* Loop/0.* Loop/1.*)
list(JOIN long_blocks ":" long_blocks)
latko_add_test(tiles-block latko_block_tests --gtest_filter=-${long_blocks})
latko_add_test(tiles-block-4-ranks ${mpi_run} 4 $<TARGET_FILE:latko_block_tests>
               --gtest_filter=BlockMultiply/1.*-*Triangles*:*Bound*)
# With as many threads as a group has, Kokkos's own teams take the place of fibers.
latko_add_test(tiles-kokkos-teams ${CMAKE_COMMAND} -E env OMP_NUM_THREADS=64 OMP_WAIT_POLICY=passive
               $<TARGET_FILE:latko_tile_tests> --gtest_filter=Teams.*)
