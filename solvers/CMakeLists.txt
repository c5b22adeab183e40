# These rooms have kernels. They stand apart to keep Eigen from the device compiler.
latko_add_library(solvers_kernels KERNELS USES latko::operators SOURCES src/coarse src/krylov)

latko_add_library(
  solvers
  USES latko::solvers_kernels
  SOURCES src/driver src/eigen src/multigrid src/rational)
target_link_libraries(latko_solvers PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
# The dense problems are tiny, and Eigen's AVX-512 code draws warnings from GCC 12.
target_compile_definitions(latko_solvers PRIVATE EIGEN_DONT_VECTORIZE EIGEN_NO_HIP)

latko_add_library(solvers_block USES latko::operators_block SOURCES src/block)
