#include <latko/solvers/multi_shift.hpp>

#include "krylov/shifted_cg.hpp"
#include "passes.hpp"

namespace latko {
namespace {

using detail::require;

// Below this tolerance, single precision must restart each shift to refine it.
constexpr double kTightestForSingle = 1e-6;
// Systems refined at once. More would take memory, and share little more of the links' traffic.
constexpr int kMostRefined = 6;

void check_fields(const std::vector<Field<double>>& x, const Field<double>& b,
                  const Scalars& shifts) {
  require(!shifts.empty() && x.size() == shifts.size(),
          "multi-shift CG needs at least one shift, and a solution field for each");
  for (std::size_t i = 0; i < x.size(); ++i) {
    require(std::isfinite(shifts[i]), "a shift is not a finite number");
    detail::require_shape("multi-shift CG", x[i], b.geometry(), b.shape());
    const auto overlaps = [&](const Field<double>& other) { return x[i].overlaps(other); };
    require(!overlaps(b) && std::count_if(x.begin(), x.end(), overlaps) == 1,
            "multi-shift CG needs separate fields for the source and each solution");
  }
}

/// The distinct shifts in rising order, and their state.
struct Systems {
  Field<double> b;
  Scalars source_norms;
  Scalars shifts;
  std::vector<Field<double>> x = {};
  std::vector<ShiftResult> results = {};

  std::size_t index_of(double shift) const {
    return std::lower_bound(shifts.begin(), shifts.end(), shift) - shifts.begin();
  }
};

/// One source and one shift.
struct Pair {
  std::size_t shift;
  int source;
};

}  // namespace

class MultiShiftSolver::State {
 public:
  State(MixedOperator& a, MultiShiftOptions options)
      : a_(a),
        options_(std::move(options)),
        precision_(options_.sloppy.value_or(
            options_.tolerance < kTightestForSingle ? Precision::float64 : Precision::float32)) {
    detail::check_limits(options_.tolerance, options_.max_iterations, options_.reliable_delta);
    use_precision(precision_);
    usual_precision_ = precision_;
    shared_ = detail::make_shifted_cg(a_, precision_ != Precision::float64);
  }

  MultiShiftResult solve(const std::vector<Field<double>>& x, const Field<double>& b,
                         const Scalars& shifts) {
    check_fields(x, b, shifts);
    Systems systems{b, detail::finite_norms(b), shifts};
    const Scalars units = scale_sources(systems);
    std::sort(systems.shifts.begin(), systems.shifts.end());
    systems.shifts.erase(std::unique(systems.shifts.begin(), systems.shifts.end()),
                         systems.shifts.end());
    systems.x.resize(systems.shifts.size());
    for (std::size_t i = 0; i < x.size(); ++i) systems.x[systems.index_of(shifts[i])] = x[i];

    reliable_updates_ = 0;
    if (precision_ != usual_precision_) use_precision(usual_precision_);
    iterate_together(systems);
    std::vector<Pair> pending;
    for (int v = 0; v < b.vectors(); ++v) {
      for (std::size_t i = 0; i < systems.shifts.size(); ++i) {
        if (needs_refinement(systems, {i, v})) pending.push_back({i, v});
      }
    }
    // Close shifts take about as long as each other.
    std::stable_sort(pending.begin(), pending.end(),
                     [](const Pair& p, const Pair& q) { return p.shift < q.shift; });
    for (auto first = pending.begin(); first != pending.end();) {
      const auto last = first + std::min<std::ptrdiff_t>(kMostRefined, pending.end() - first);
      refine(systems, {first, last});
      first = last;
    }

    for (const Field<double>& solution : systems.x) {
      for (int v = 0; v < b.vectors(); ++v) detail::scale_vector(solution.vector(v), units[v]);
    }

    MultiShiftResult result{{}, true, precision_, reliable_updates_};
    for (std::size_t i = 0; i < x.size(); ++i) {
      const std::size_t index = systems.index_of(shifts[i]);
      if (!x[i].overlaps(systems.x[index])) copy(x[i], systems.x[index]);
      result.shifts.push_back(systems.results[index]);
      result.converged &= detail::largest(result.shifts[i].true_residuals) <= options_.tolerance;
    }
    return result;
  }

  void set_tolerance(double tolerance) {
    detail::check_limits(tolerance, options_.max_iterations, options_.reliable_delta);
    options_.tolerance = tolerance;
  }

  Spectrum spectrum() const { return shared_->spectrum(); }

 private:
  void use_precision(Precision wanted) {
    precision_ = wanted;
    refiner_ = detail::make_from(precision_, Krylov::cg_positive, a_);
  }

  /// Brings the sources to sizes whose squares are in range, and squares their norms. Returns what
  /// each was divided by.
  Scalars scale_sources(Systems& systems) {
    Scalars units;
    for (double& norm : systems.source_norms) {
      units.push_back(detail::unit_for(norm));
      norm = std::pow(norm / units.back(), 2);
    }
    if (std::all_of(units.begin(), units.end(), [](double unit) { return unit == 1; }))
      return units;
    const Field<double> scaled = scaled_source_.like(systems.b);
    copy(scaled, systems.b);
    for (int v = 0; v < scaled.vectors(); ++v) detail::scale_vector(scaled.vector(v), 1 / units[v]);
    systems.b = scaled;
    return units;
  }

  double target(double residual, double source_norm) const {
    const double aim =
        std::max(detail::kMargin * options_.tolerance, detail::kLargestPassFall * residual);
    return aim * aim * source_norm;
  }

  void iterate_together(Systems& systems) {
    const int sources = systems.b.vectors();
    const Field<double> defect = defect_.like(systems.b);
    copy(defect, systems.b);
    KrylovControl control{
        {}, options_.max_iterations, options_.reliable_delta, options_.on_iteration};
    for (const double norm : systems.source_norms) control.targets.push_back(target(1, norm));
    systems.results.assign(systems.shifts.size(),
                           {{}, std::vector<int>(sources, 0), Scalars(sources, 0.0)});
    reliable_updates_ += shared_->solve(systems.results, systems.x, defect, systems.shifts, control)
                             .reliable_updates;

    for (std::size_t i = 0; i < systems.shifts.size(); ++i) {
      const Scalars norms = compute_defect(defect, systems.x[i], systems.b, systems.shifts[i]);
      for (int v = 0; v < sources; ++v) record(systems, {i, v}, norms[v]);
    }
  }

  /// defect = b − (A + shift) x. Returns its squared norms.
  Scalars compute_defect(const Field<double>& defect, const Field<double>& x,
                         const Field<double>& b, double shift) {
    a_.apply(defect, x, Dagger::no);
    axpby(defect, -shift, x, -1);
    axpby(defect, 1, b, 1);
    return norm2(defect);
  }

  /// A system that has run away in a low precision starts afresh.
  static void record(Systems& systems, const Pair& pair, double defect_norm) {
    constexpr double kRunaway = 1e6;
    double& residual = systems.results[pair.shift].true_residuals[pair.source];
    residual = detail::relative_residual(defect_norm, systems.source_norms[pair.source]);
    if (residual < kRunaway) return;
    set_zero(systems.x[pair.shift].vector(pair.source));
    residual = 1;
  }

  int iterations_left(const Systems& systems, const Pair& pair) const {
    const ShiftResult& result = systems.results[pair.shift];
    return options_.max_iterations - result.iterations[pair.source] -
           result.refinements[pair.source];
  }

  static double residual_of(const Systems& systems, const Pair& pair) {
    return systems.results[pair.shift].true_residuals[pair.source];
  }

  bool needs_refinement(const Systems& systems, const Pair& pair) const {
    return residual_of(systems, pair) > options_.tolerance && iterations_left(systems, pair) > 0;
  }

  void refine(Systems& systems, std::vector<Pair> pairs) {
    while (!pairs.empty()) {
      Scalars before;
      for (const Pair& pair : pairs) before.push_back(residual_of(systems, pair));
      bool is_stuck = correct(systems, pairs);
      std::vector<Pair> left;
      for (std::size_t k = 0; k < pairs.size(); ++k) {
        if (!needs_refinement(systems, pairs[k])) continue;
        const bool has_gained = residual_of(systems, pairs[k]) < detail::kLeastGain * before[k];
        is_stuck = is_stuck || !has_gained;
        if (has_gained || precision_ != Precision::float64) left.push_back(pairs[k]);
      }
      pairs = left;
      if (pairs.empty() || !is_stuck || precision_ == Precision::float64) continue;
      use_precision(detail::next_above(precision_));
    }
  }

  /// One pass. Returns whether the inner precision stalled.
  bool correct(Systems& systems, const std::vector<Pair>& pairs) {
    FieldShape shape = systems.b.shape();
    shape.vectors = static_cast<int>(pairs.size());
    const Field<double> defects = defect_.get(systems.b.geometry(), shape);
    const Field<double> corrections = correction_.like(defects);
    const auto defect_of = [&](int k) {
      const Pair& pair = pairs[k];
      return compute_defect(defects.vector(k), systems.x[pair.shift].vector(pair.source),
                            systems.b.vector(pair.source), systems.shifts[pair.shift])[0];
    };
    KrylovControl control{{}, options_.max_iterations, options_.reliable_delta};
    for (int k = 0; k < shape.vectors; ++k) {
      defect_of(k);
      control.targets.push_back(
          target(residual_of(systems, pairs[k]), systems.source_norms[pairs[k].source]));
      control.shifts.push_back(systems.shifts[pairs[k].shift]);
      control.max_iterations = std::min(control.max_iterations, iterations_left(systems, pairs[k]));
    }
    const KrylovResult result = refiner_->solve(corrections, defects, control);
    reliable_updates_ += result.reliable_updates;
    for (int k = 0; k < shape.vectors; ++k) {
      const Pair& pair = pairs[k];
      axpby(systems.x[pair.shift].vector(pair.source), 1, corrections.vector(k), 1);
      systems.results[pair.shift].refinements[pair.source] += result.iterations[k];
      record(systems, pair, defect_of(k));
    }
    return result.stalled;
  }

  MixedOperator& a_;
  MultiShiftOptions options_;
  Precision precision_;
  Precision usual_precision_;
  std::unique_ptr<KrylovSolver> refiner_;
  std::unique_ptr<detail::ShiftedCg> shared_;
  detail::Scratch<double> scaled_source_;
  detail::Scratch<double> defect_;
  detail::Scratch<double> correction_;
  int reliable_updates_ = 0;
};

MultiShiftSolver::MultiShiftSolver(MixedOperator& a, MultiShiftOptions options)
    : state_(std::make_unique<State>(a, std::move(options))) {}
MultiShiftSolver::MultiShiftSolver(MultiShiftSolver&& other) noexcept = default;
MultiShiftSolver::~MultiShiftSolver() = default;

MultiShiftResult MultiShiftSolver::solve(const std::vector<Field<double>>& x,
                                         const Field<double>& b, const Scalars& shifts) {
  return state_->solve(x, b, shifts);
}

void MultiShiftSolver::set_tolerance(double tolerance) { state_->set_tolerance(tolerance); }
Spectrum MultiShiftSolver::spectrum() const { return state_->spectrum(); }

}  // namespace latko
