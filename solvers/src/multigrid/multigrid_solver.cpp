#include "level_plan.hpp"

namespace latko {
namespace {

class MultigridSolver : public KrylovSolver<double> {
 public:
  MultigridSolver(MixedOperator& schur, Multigrid& multigrid, UniqueSolver<double> gcr)
      : schur_(schur), multigrid_(multigrid), gcr_(std::move(gcr)) {}

  KrylovResult solve(const Field<double>& x, const Field<double>& b,
                     const KrylovControl& control) override {
    // A reliable update restarts GCR, so they come about as often as a restart would.
    constexpr double kLargestDelta = 1e-4;
    multigrid_.update(schur_);
    control_ = control;
    control_.reliable_delta = std::min(control.reliable_delta, kLargestDelta);
    return gcr_->solve(x, b, control_);
  }

 private:
  MixedOperator& schur_;
  Multigrid& multigrid_;
  UniqueSolver<double> gcr_;
  KrylovControl control_;
};

}  // namespace

UniqueSolver<double> make_multigrid_solver(MixedOperator& schur, Multigrid& multigrid,
                                           Precision precision) {
  // A cycle that gains less than this does not fit the operator. Double precision is the last
  // resort of a solve, and has more patience.
  constexpr double kSlowestInSingle = 0.9;
  constexpr double kSlowestInDouble = 0.99;
  constexpr int kRestart = detail::kMultigridRestart;
  if (precision == Precision::fixed16) return nullptr;
  const SharedOperator<float> cycle(std::shared_ptr<void>(), &multigrid);
  return std::make_unique<MultigridSolver>(
      schur, multigrid,
      precision == Precision::float32
          ? make_gcr<double, float>(schur, {cycle, kRestart, kSlowestInSingle}, schur.in_single())
          : make_gcr<double>(schur, {in_precision<double>(cycle), kRestart, kSlowestInDouble}));
}

}  // namespace latko
