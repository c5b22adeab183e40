#include "term_multigrid.hpp"

#include <cmath>

#include <latko/core/config.hpp>

namespace latko::detail {

TermMultigrid::TermMultigrid(const Geometry& geometry, Precision precision)
    : local_volume_(static_cast<double>(geometry.local_volume())),
      precision_(precision),
      gamma5_(geometry.communicator(), {1, 1, {1}, {-1}}) {}

int TermMultigrid::break_even(double tolerance) const {
  // Measured, in CG iterations. The coarse levels of a small lattice leave a GPU mostly idle.
  constexpr double kUpdate = 250;
  constexpr double kDecade = 35;
  constexpr double kSitesToFillGpu = 65536;
  const double idleness = 1 + (kOnGpu ? kSitesToFillGpu / local_volume_ : 0);
  return static_cast<int>(idleness * (kUpdate - kDecade * std::log10(tolerance)));
}

void TermMultigrid::follow(MixedOperator& m) {
  if (!multigrid_) {
    multigrid_.emplace(m);
  } else if (!is_set_up_) {
    multigrid_->restart(m);
  } else {
    multigrid_->update(m, is_worn_ ? 1 : 0);
  }
  if (!is_set_up_ || is_worn_) ++generation_;
  is_set_up_ = true;
  is_worn_ = false;
}

bool TermMultigrid::solve(Mass& mass, MixedOperator& m, const Field<double>& x,
                          const Field<double>& b, double tolerance, std::int64_t& iterations) {
  constexpr int kMostPasses = 3;
  constexpr int kMostIterations = 200;
  // About the norm of M, by which it magnifies the residual of the second solve.
  constexpr double kNorm = 6;
  // The null vectors get a round of inverse iteration once solves have slowed by this factor.
  constexpr double kWear = 1.3;
  try {
    follow(m);
  } catch (const ConvergenceError&) {
    is_set_up_ = false;
    return false;
  }
  if (!mass.solver) mass.solver = make_multigrid_solver(m, *multigrid_, precision_);
  const Field<double> defect = defect_.like(b);
  const Field<double> source = source_.like(b);
  const Field<double> step = step_.like(b);
  const double target = tolerance * tolerance * norm2(b)[0];
  set_zero(x);
  copy(defect, b);
  int count = 0;
  bool has_stalled = false;
  const auto invert = [&](const Field<double>& in, double share) {
    gamma5_.apply(source, in);
    const KrylovResult result =
        mass.solver->solve(step, source, {{share * target}, kMostIterations});
    count += result.iterations[0];
    has_stalled = has_stalled || result.stalled || result.iterations[0] == kMostIterations;
  };
  bool has_converged = false;
  for (int pass = 0; pass < kMostPasses && !has_converged && !has_stalled; ++pass) {
    invert(defect, 0.25);
    invert(step, 0.25 / (kNorm * kNorm));
    axpby(x, 1, step, 1);
    m.apply(step, x, Dagger::no);
    m.apply(defect, step, Dagger::yes);
    axpby(defect, 1, b, -1);
    has_converged = norm2(defect)[0] <= target;
  }
  iterations += count;

  const double rate = count / -std::log10(tolerance);
  if (mass.generation != generation_) mass = {std::move(mass.solver), rate, generation_};
  is_worn_ = rate > kWear * mass.usual_rate;
  return has_converged;
}

}  // namespace latko::detail
