// Times latko's and DBCSR's whole multiply on the same matrices, on one rank, and checks that they
// agree.

#include <cmath>
#include <iostream>

#include <dbcsr.h>
#include <fmt/format.h>

#include <latko/core/error.hpp>
#include <latko/core/runtime.hpp>
#include <latko/operators/block_algebra.hpp>
#include <latko/operators/block_multiply.hpp>

#include "cases/block_problem.hpp"
#include "timing.hpp"

namespace latko::detail {
namespace {

/// A copy of a matrix, in DBCSR.
class Twin {
 public:
  Twin(const BlockMatrix<double>& matrix, dbcsr_distribution distribution) {
    const std::vector<int>& sizes = matrix.layout().block_rows().sizes;
    const auto count = static_cast<int>(sizes.size());
    c_dbcsr_create_new(&handle_, "twin", distribution, dbcsr_type_no_symmetry, sizes.data(), count,
                       sizes.data(), count, nullptr, &dbcsr_type_real_8, nullptr, nullptr, nullptr,
                       nullptr);
    const BlockList<double> list = matrix.local_blocks();
    const double* block = list.values.data();
    for (std::size_t b = 0; b < list.rows.size(); ++b) {
      const int m = sizes[list.rows[b]];
      const int n = sizes[list.columns[b]];
      c_dbcsr_put_block2d_d(handle_, list.rows[b], list.columns[b], block, m, n, nullptr, nullptr);
      block += std::ptrdiff_t{m} * n;
    }
    c_dbcsr_finalize(handle_);
  }
  Twin(const Twin&) = delete;
  Twin& operator=(const Twin&) = delete;
  ~Twin() { c_dbcsr_release(&handle_); }

  dbcsr_matrix handle() const { return handle_; }

 private:
  dbcsr_matrix handle_ = nullptr;
};

void compare(const Communicator& rank, MPI_Comm plane, double occupancy, int size) {
  BlockBenchSettings settings;
  settings.occupancy = occupancy;
  const BlockProblem problem(BlockGrid(rank), settings, {size});
  const BlockMatrix<double> a = problem.factor<double>(0);
  const BlockMatrix<double> b = problem.factor<double>(1);
  BlockMatrix<double> c(problem.layout());
  std::vector<int> owners(problem.rows());
  dbcsr_distribution distribution = nullptr;
  c_dbcsr_distribution_new(&distribution, plane, owners.data(), problem.rows(), owners.data(),
                           problem.rows());
  const Twin their_a(a, distribution);
  const Twin their_b(b, distribution);
  const Twin their_c(c, distribution);
  c_dbcsr_distribution_release(&distribution);

  double giga = 0;
  const Timing ours = time_calls(rank, [&] { giga = multiply(1, a, b, 0, c).flops / 1e9; });
  const Timing theirs = time_calls(rank, [&] {
    c_dbcsr_multiply_d('N', 'N', 1, their_a.handle(), their_b.handle(), 0, their_c.handle(),
                       nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                       nullptr);
  });
  // tr(Cᵀ A) tells blocks in the wrong place, which the norm cannot.
  double product = 0;
  c_dbcsr_dot_d(their_c.handle(), their_a.handle(), &product);
  if (!(std::abs(product - dot(c, a)) <= 1e-10 * std::abs(product)))
    throw Error("the two products differ");

  std::cout << fmt::format("{:8.0f}%{:7}{:9.1f}{:9.1f}{:8.2f}\n", 100 * occupancy, size,
                           giga / ours.seconds, giga / theirs.seconds,
                           theirs.seconds / ours.seconds)
            << std::flush;
}

}  // namespace
}  // namespace latko::detail

int main(int argc, char** argv) try {
  const latko::Runtime runtime(argc, argv);
  latko::detail::require(runtime.world().size() == 1, "this comparison runs on one rank");
  const int extents[] = {1, 1};
  MPI_Comm plane = MPI_COMM_NULL;
  MPI_Cart_create(runtime.world().handle(), 2, extents, extents, 0, &plane);
  c_dbcsr_init_lib(runtime.world().handle(), nullptr);
  std::cout << "GFLOP/s in double precision\noccupancy  block    latko    DBCSR   ratio\n";
  for (const double occupancy : {0.1, 0.5}) {
    for (const int size : {5, 13, 23, 32})
      latko::detail::compare(runtime.world(), plane, occupancy, size);
  }
  c_dbcsr_finalize_lib();
  MPI_Comm_free(&plane);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
