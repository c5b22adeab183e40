latko_add_library(
  solvers
  USES latko::operators
  SOURCES src/bicgstab.cpp
          src/conjugate_gradient.cpp
          src/defects.cpp
          src/iteration.cpp
          src/krylov.cpp
          src/lanczos.cpp
          src/multi_mass.cpp
          src/multi_shift.cpp
          src/rational.cpp
          src/schur_solver.cpp
          src/shifted_cg.cpp
          src/solve.cpp
          src/solve_plan.cpp
          src/sub_grids.cpp
          src/tridiagonal.cpp)
target_link_libraries(latko_solvers PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
# The dense problems are tiny, and Eigen's AVX-512 code draws warnings from GCC 12.
target_compile_definitions(latko_solvers PRIVATE EIGEN_DONT_VECTORIZE EIGEN_NO_HIP)

latko_add_library(
  solvers_block
  USES latko::operators_block
  SOURCES src/density.cpp src/inverse_square_root.cpp src/spectral_projection.cpp)
