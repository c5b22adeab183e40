#include "spgemm_baseline.hpp"

// SpGEMM's header needs this one first.
#include <latko/operators/crs_matrix.hpp>
// clang-format off
#include <KokkosSparse_spgemm.hpp>
// clang-format on

#include "timing.hpp"

namespace latko::detail {

double time_spgemm(const BlockProblem& problem) {
  using Handle =
      KokkosKernels::Experimental::KokkosKernelsHandle<std::size_t, int, double, ExecutionSpace,
                                                       DeviceSpace, DeviceSpace>;
  const CrsMatrix<double> a = to_crs_matrix(problem.factor<double>(0));
  const CrsMatrix<double> b = to_crs_matrix(problem.factor<double>(1));
  CrsMatrix<double> c;
  const auto multiply = [&] {
    Handle handle;
    handle.create_spgemm_handle(KokkosSparse::SPGEMM_KK);
    KokkosSparse::spgemm_symbolic(handle, a, false, b, false, c);
    KokkosSparse::spgemm_numeric(handle, a, false, b, false, c);
    handle.destroy_spgemm_handle();
  };
  const double seconds = time_calls(problem.layout().grid().communicator(), multiply).seconds;
  const double error = problem.error_of(from_crs_matrix<double>(problem.layout(), c));
  if (!(error < 1e-10)) throw Error(formatted("Kokkos Kernels' product is wrong by {}", error));
  return seconds;
}

}  // namespace latko::detail
