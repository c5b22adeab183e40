#include "iteration_timing.hpp"

#include <algorithm>

#include <latko/perf/detail/plain_operators.hpp>
#include <latko/solvers/multi_shift.hpp>

namespace latko::detail {
namespace {

constexpr int kSkipped = 2;
constexpr int kLast = kSkipped + (kOnGpu ? 200 : 30);
// On a GPU, loading and tuning the kernels would show in the first solve.
constexpr int kSolves = kOnGpu ? 2 : 1;
constexpr double kTolerance = 1e-10;
constexpr double kReliableDelta = 0.1;

/// To be told of each iteration.
class IterationClock {
 public:
  explicit IterationClock(const Field<double>& b) : ranks_(b.geometry().communicator()) {}

  void operator()(int iteration, double excess) {
    iterated_residual_ = excess * kTolerance;
    if (iteration == kSkipped) interval_.emplace(ranks_);
    if (interval_ && iteration > kSkipped && (iteration == kLast || excess <= 1))
      timing_ = interval_->per_call(iteration - kSkipped);
  }

  /// Shifts that follow in single precision stop short of the last residual.
  void check(double true_residual) const {
    if (!(true_residual < 1.5 * iterated_residual_ + 1e-5))
      throw Error(
          formatted("CG claims a residual of {}, but has {}", iterated_residual_, true_residual));
  }

  Timing timing() const {
    if (!timing_) throw Error("CG ended too early to be timed");
    return *timing_;
  }

 private:
  Communicator ranks_;
  std::optional<Interval> interval_;
  std::optional<Timing> timing_;
  double iterated_residual_ = 0;
};

}  // namespace

Timing time_cg_iteration(MixedOperator& m, Precision precision, const Field<double>& b) {
  const Field<double> x(b.geometry(), b.shape(), "solution");
  Scalars targets = norm2(b);
  for (double& target : targets) target *= kTolerance * kTolerance;
  IterationClock clock(b);
  const auto solver = make_krylov_solver(Krylov::cg, m, precision);
  for (int i = 0; i < kSolves; ++i)
    solver->solve(x, copy_of<double>(b), {targets, kLast, kReliableDelta, std::ref(clock)});
  const Field<double> product(b.geometry(), b.shape(), "product");
  m.apply(product, x, Dagger::no);
  clock.check(relative_error(product, b));
  return clock.timing();
}

MultiShiftTiming time_multi_shift_iteration(MixedOperator& a, Precision precision,
                                            const Field<double>& b, const Scalars& shifts) {
  std::vector<Field<double>> x;
  x.reserve(shifts.size());
  for (std::size_t i = 0; i < shifts.size(); ++i)
    x.emplace_back(b.geometry(), b.shape(), "solution");
  IterationClock clock(b);
  MultiShiftSolver solver(a, {kTolerance, kLast, precision, kReliableDelta, std::ref(clock)});
  MultiShiftResult result;
  for (int i = 0; i < kSolves; ++i) result = solver.solve(x, b, shifts);
  double steps = 0;
  int longest = 0;
  for (const ShiftResult& shift : result.shifts) {
    clock.check(shift.true_residuals[0]);
    steps += shift.iterations[0];
    longest = std::max(longest, shift.iterations[0]);
  }
  return {clock.timing(), steps / longest};
}

}  // namespace latko::detail
