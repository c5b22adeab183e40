#include <latko/solvers/multi_shift.hpp>

#include <algorithm>
#include <map>
#include <utility>

#include "krylov/norms.hpp"
#include "krylov/shifted_cg.hpp"
#include "refinement.hpp"

namespace latko {
namespace {

using detail::require;
using detail::ShiftedSystem;

// Below this tolerance, single precision must restart each shift to refine it.
constexpr double kTightestForSingle = 1e-6;
// Systems checked and refined at once. More would take memory, and share few more link loads.
constexpr std::size_t kMostRefined = 6;
// A system whose residual is beyond this has diverged in a low precision, and starts from zero.
constexpr double kDiverged = 1e6;

/// The distinct shifts, in rising order.
std::vector<ShiftedSystem> systems_of(const std::vector<Field<double>>& x, const Field<double>& b,
                                      const Scalars& shifts) {
  require(!shifts.empty() && x.size() == shifts.size(),
          "multi-shift CG needs at least one shift, and a solution field for each");
  std::map<double, Field<double>> distinct;
  for (std::size_t i = 0; i < x.size(); ++i) {
    require(std::isfinite(shifts[i]), "a shift is not a finite number");
    detail::require_shape("multi-shift CG", x[i], b.geometry(), b.shape());
    const auto overlaps = [&](const Field<double>& other) { return x[i].overlaps(other); };
    require(!overlaps(b) && std::count_if(x.begin(), x.end(), overlaps) == 1,
            "multi-shift CG needs separate fields for the source and each solution");
    distinct[shifts[i]] = x[i];
  }
  std::vector<ShiftedSystem> systems;
  systems.reserve(distinct.size());
  for (const auto& [shift, field] : distinct)
    systems.push_back({shift, field, {{}, std::vector<int>(b.vectors(), 0), {}}});
  return systems;
}

}  // namespace

class MultiShiftSolver::State {
 public:
  State(MixedOperator& a, MultiShiftOptions given)
      : options{given.tolerance, given.max_iterations, Krylov::cg, given.sloppy,
                given.reliable_delta},
        a_(a),
        on_iteration_(std::move(given.on_iteration)),
        refinement_([&a](Precision p) { return make_krylov_solver(Krylov::cg_positive, a, p); },
                    report_) {
    check_solve_options(options);
    refinement_.use_precision(options.sloppy.value_or(
        options.tolerance < kTightestForSingle ? Precision::float64 : Precision::float32));
    options.sloppy = report_.sloppy;
    shared = detail::make_shifted_cg(a, report_.sloppy != Precision::float64);
  }

  MultiShiftResult solve(const std::vector<Field<double>>& x, const Field<double>& b,
                         const Scalars& shifts) {
    std::vector<ShiftedSystem> systems = systems_of(x, b, shifts);
    source_norms_ = detail::norms_of(b);
    detail::require_finite("source", source_norms_);
    // A chain must resume bit for bit, so an earlier solve must not change this one's precision.
    if (report_.sloppy != options.sloppy) refinement_.use_precision(*options.sloppy);
    report_.notes.clear();
    iterate_together(systems, b);

    // Neighbouring shifts are refined together, as they take about as long as each other.
    // Double precision seldom needs that, and so takes no memory for it.
    const std::size_t batch = options.sloppy == Precision::float64 ? 1 : kMostRefined;
    std::vector<Pair> pairs;
    for (ShiftedSystem& system : systems) {
      for (int v = 0; v < b.vectors(); ++v) {
        pairs.push_back({system, v});
        if (pairs.size() == batch) refine(std::exchange(pairs, {}), b);
      }
    }
    if (!pairs.empty()) refine(pairs, b);

    MultiShiftResult result{{}, true, report_.sloppy, report_.reliable_updates};
    for (std::size_t i = 0; i < x.size(); ++i) {
      const ShiftedSystem& system =
          *std::find_if(systems.begin(), systems.end(),
                        [&](const auto& other) { return other.shift == shifts[i]; });
      if (!x[i].overlaps(system.x)) copy(x[i], system.x);
      result.shifts.push_back(system.result);
      for (const double residual : system.result.true_residuals)
        result.converged = result.converged && residual <= options.tolerance;
    }
    return result;
  }

  SolveOptions options;
  std::unique_ptr<detail::ShiftedCg> shared;

 private:
  /// One shift of one source.
  struct Pair {
    ShiftedSystem& system;
    int source;

    Field<double> x() const { return system.x.vector(source); }
    double& residual() const { return system.result.true_residuals[source]; }
  };

  void iterate_together(std::vector<ShiftedSystem>& systems, const Field<double>& b) {
    const Field<double> defect = defect_.like(b);
    copy(defect, b);
    detail::Defects defects(options, source_norms_);
    KrylovControl control = defects.prepare(defect);
    control.on_iteration = on_iteration_;
    report_.reliable_updates = shared->solve(systems, defect, control).reliable_updates;
    for (ShiftedSystem& system : systems) {
      for (int v = 0; v < b.vectors(); ++v)
        detail::scale_vector(system.x.vector(v), defects.unit(v));
      system.result.true_residuals.resize(b.vectors());
    }
  }

  /// The defects b − (A + shift) x, as a set, which shares the link loads. Records their true
  /// residuals.
  Field<double> compute_defects(const std::vector<Pair>& pairs, const Field<double>& b) {
    FieldShape shape = b.shape();
    shape.vectors = static_cast<int>(pairs.size());
    Field<double> defect = defect_.get(b.geometry(), shape);
    const Field<double> x = shape.vectors == 1 ? pairs[0].x() : correction_.like(defect);
    for (int k = 0; k < shape.vectors && shape.vectors > 1; ++k) copy(x.vector(k), pairs[k].x());
    a_.apply(defect, x, Dagger::no);
    for (int k = 0; k < shape.vectors; ++k) {
      detail::complete_defect(defect.vector(k), b.vector(pairs[k].source), pairs[k].system.shift,
                              x.vector(k));
    }
    const Scalars norms = detail::norms_of(defect);
    for (int k = 0; k < shape.vectors; ++k) {
      const double source_norm = source_norms_[pairs[k].source];
      pairs[k].residual() = source_norm > 0 ? norms[k] / source_norm : 0;
      if (pairs[k].residual() < kDiverged) continue;
      set_zero(pairs[k].x());
      copy(defect.vector(k), b.vector(pairs[k].source));
      pairs[k].residual() = 1;
    }
    return defect;
  }

  /// Refines those that miss the tolerance.
  void refine(const std::vector<Pair>& candidates, const Field<double>& b) {
    const Field<double> all = compute_defects(candidates, b);
    std::vector<Pair> pairs;
    Scalars norms;
    Scalars shifts;
    std::vector<int> iterations;
    for (int k = 0; k < all.vectors(); ++k) {
      const auto& [system, v] = candidates[k];
      if (candidates[k].residual() <= options.tolerance ||
          system.result.iterations[v] >= options.max_iterations)
        continue;
      const auto place = static_cast<int>(pairs.size());
      if (place != k) copy(all.vector(place), all.vector(k));
      pairs.push_back(candidates[k]);
      norms.push_back(source_norms_[v]);
      shifts.push_back(system.shift);
      iterations.push_back(system.result.iterations[v]);
    }
    if (pairs.empty()) return;
    const auto count = static_cast<int>(pairs.size());
    Field<double> defect = all.subset(0, count);
    detail::Defects defects(options, norms);
    defects.add_iterations(iterations);
    const auto judge = [&] {
      for (int k = 0; k < count; ++k) defects.measure(k, pairs[k].residual() * norms[k]);
    };
    judge();
    refinement_.converge(defects, [&] {
      KrylovControl control = defects.prepare(defect);
      control.shifts = shifts;
      const Field<double> correction = correction_.like(defect);
      KrylovResult result = refinement_.krylov().solve(correction, defect, control);
      for (int k = 0; k < count; ++k) {
        axpby(pairs[k].x(), defects.unit(k), correction.vector(k), 1);
        pairs[k].system.result.refinements[pairs[k].source] += result.iterations[k];
      }
      defect = compute_defects(pairs, b);
      judge();
      return result;
    });
  }

  MixedOperator& a_;
  std::function<void(int, double)> on_iteration_;
  SolverReport report_;
  detail::Refinement refinement_;
  Scalars source_norms_;
  detail::Scratch<double> defect_;
  detail::Scratch<double> correction_;
};

MultiShiftSolver::MultiShiftSolver(MixedOperator& a, MultiShiftOptions options)
    : state_(std::make_unique<State>(a, std::move(options))) {}
MultiShiftSolver::MultiShiftSolver(MultiShiftSolver&& other) noexcept = default;
MultiShiftSolver::~MultiShiftSolver() = default;

MultiShiftResult MultiShiftSolver::solve(const std::vector<Field<double>>& x,
                                         const Field<double>& b, const Scalars& shifts) {
  return state_->solve(x, b, shifts);
}

void MultiShiftSolver::set_tolerance(double tolerance) {
  check_solve_options({tolerance});
  state_->options.tolerance = tolerance;
}

void MultiShiftSolver::set_max_iterations(int max_iterations) {
  check_solve_options({state_->options.tolerance, max_iterations});
  state_->options.max_iterations = max_iterations;
}

Spectrum MultiShiftSolver::spectrum() const { return state_->shared->spectrum(); }

}  // namespace latko
