#include "term_multigrid.hpp"

#include <cmath>
#include <utility>

#include <latko/core/config.hpp>
#include <latko/operators/wilson/stencil_operator.hpp>

namespace latko::detail {
namespace {

/// The CG iterations that take as long as a multigrid solve, with its share of the set-up.
int break_even(const StencilSchur& m, double tolerance) {
  // Measured on a CPU, in CG iterations. One vector on a coarse level leaves a GPU partly idle, and
  // more so on a small lattice.
  constexpr double kUpdate = 250;
  constexpr double kDecade = 35;
  constexpr double kLeastIdleness = kOnGpu ? 1.5 : 1;
  constexpr double kSitesToFill = kOnGpu ? 65536 : 0;
  const auto sites = static_cast<double>(m.geometry().local_volume());
  const double idleness = kLeastIdleness + kSitesToFill / sites;
  const double effort = multigrid_effort(plan_multigrid(m.geometry(), m.colors())[0], m.colors());
  return static_cast<int>(
      std::min(idleness * effort * (kUpdate - kDecade * std::log10(tolerance)), 1e5));
}

}  // namespace

TermMultigrid::TermMultigrid(const Communicator& ranks, Precision precision)
    : precision_(precision), gamma5_(ranks, {1, 1, {1}, {-1}}) {}

bool TermMultigrid::invert(Mass& mass, MixedOperator& m, const Field<double>& x,
                           const Field<double>& b, double tolerance,
                           const std::function<bool(int)>& try_cg) {
  if (std::exchange(mass.trajectory, trajectory_) != trajectory_) mass.method = mass.first_method;
  if (mass.method == Krylov::automatic) {
    if (try_cg(break_even(dynamic_cast<StencilSchur&>(m), tolerance))) return true;
    mass.method = Krylov::multigrid;
  }
  try {
    if (mass.method == Krylov::multigrid && solve(mass, m, x, b, tolerance)) return true;
  } catch (const ConvergenceError&) {
    is_set_up_ = false;
  } catch (const InputError&) {
    // Out of memory, which must not end a run that never asked for multigrid.
    if (mass.first_method != Krylov::automatic) throw;
    is_set_up_ = false;
    if (multigrid_) multigrid_->release_work_fields();
  }
  mass.method = Krylov::cg;
  return false;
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
                          const Field<double>& b, double tolerance) {
  constexpr int kMostPasses = 3;
  constexpr int kMostIterations = 200;
  // About the norm of M, by which it magnifies the residual of the second solve.
  constexpr double kNorm = 6;
  // The null vectors get a round of inverse iteration once solves have slowed by this factor.
  constexpr double kWear = 1.3;
  follow(mass.mirror != nullptr ? *mass.mirror : m);
  const Field<double> defect = defect_.like(b);
  const Field<double> source = source_.like(b);
  const Field<double> step = step_.like(b);
  const double target = tolerance * tolerance * norm2(b)[0];
  set_zero(x);
  copy(defect, b);
  int count = 0;
  bool has_stalled = false;
  const auto invert = [&](MixedOperator& matrix, const Field<double>& in, double share) {
    if (!multigrid_->is_for(matrix)) multigrid_->update(matrix);
    UniqueSolver<double>& solver = &matrix == &m ? mass.solver : mass.mirror_solver;
    if (!solver) solver = make_multigrid_solver(matrix, *multigrid_, precision_);
    gamma5_.apply(source, in);
    const KrylovResult result = solver->solve(step, source, {{share * target}, kMostIterations});
    count += result.iterations[0];
    has_stalled = has_stalled || result.stalled || result.iterations[0] == kMostIterations;
  };
  bool has_converged = false;
  for (int pass = 0; pass < kMostPasses && !has_converged && !has_stalled; ++pass) {
    invert(mass.mirror != nullptr ? *mass.mirror : m, defect, 0.25);
    invert(m, step, 0.25 / (kNorm * kNorm));
    axpby(x, 1, step, 1);
    m.apply(step, x, Dagger::no);
    m.apply(defect, step, Dagger::yes);
    axpby(defect, 1, b, -1);
    has_converged = norm2(defect)[0] <= target;
  }
  iterations_ += count;

  const double rate = count / -std::log10(tolerance);
  if (std::exchange(mass.generation, generation_) != generation_) mass.usual_rate = rate;
  is_worn_ = rate > kWear * mass.usual_rate;
  return has_converged;
}

}  // namespace latko::detail
