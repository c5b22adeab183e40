# These rooms have kernels. They stand apart to keep Eigen from the device compiler.
latko_add_library(solvers_kernels KERNELS USES latko::operators SOURCES src/coarse src/krylov)

latko_add_library(
  solvers
  USES latko::solvers_kernels
  SOURCES src/driver src/eigen src/multigrid src/rational)

latko_add_library(solvers_block USES latko::operators_block SOURCES src/block)

# The dense problems are tiny, and Eigen's AVX-512 code draws warnings from GCC 12.
foreach(target latko_solvers latko_solvers_block)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
  target_compile_definitions(${target} PRIVATE EIGEN_DONT_VECTORIZE EIGEN_NO_HIP)
endforeach()
