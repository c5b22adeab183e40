# The Krylov methods have kernels. They stand apart to keep Eigen from the device compiler.
latko_add_library(
  solvers_kernels KERNELS
  USES latko::operators
  SOURCES src/krylov/bicgstab.cpp src/krylov/conjugate_gradient.cpp src/krylov/gcr.cpp
          src/krylov/iteration.cpp src/krylov/nesting.cpp src/krylov/shifted_cg.cpp)

latko_add_library(
  solvers
  USES latko::operators latko::solvers_kernels
  SOURCES src/krylov/krylov.cpp
          src/eigen/lanczos.cpp
          src/rational/rational.cpp
          src/driver/defects.cpp
          src/driver/multi_shift.cpp
          src/driver/solve.cpp
          src/driver/solve_plan.cpp
          src/driver/sub_grids.cpp)
target_link_libraries(latko_solvers PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
# The dense problems are tiny, and Eigen's AVX-512 code draws warnings from GCC 12.
target_compile_definitions(latko_solvers PRIVATE EIGEN_DONT_VECTORIZE EIGEN_NO_HIP)

latko_add_library(
  solvers_block
  USES latko::operators_block
  SOURCES src/block/density.cpp src/block/inverse_square_root.cpp src/block/spectral_projection.cpp)
