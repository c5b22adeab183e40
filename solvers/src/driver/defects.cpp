#include "defects.hpp"

#include <latko/core/lattice/time_slices.hpp>

#include "passes.hpp"

namespace latko::detail {
namespace {

// A slice residual under the tolerance itself, or under this, may be mere rounding.
constexpr double kSliceRounding = 1e-13;
// Below this a double loses digits.
constexpr double kSmallestDefect = 1e-300;
// A pass on slices asks no more of the iterations than a solve at the default tolerance does.
constexpr double kLargestSliceFall = 1e-10;
// A pass that reaches this share of a limit has gained; see kLeastGain.
constexpr double kSliceMargin = 0.65;

void drop_exact_slices(const Field<double>& defect, const std::vector<bool>& is_exact) {
  for (auto end = is_exact.begin(); end != is_exact.end();) {
    const auto first = std::find(end, is_exact.end(), true);
    end = std::find(first, is_exact.end(), false);
    if (first != end)
      set_time_slices_zero(defect, static_cast<int>(first - is_exact.begin()),
                           static_cast<int>(end - is_exact.begin()));
  }
}

}  // namespace

Defects::Defects(const SolveOptions& options, const Scalars& source_norms)
    : tolerance_(options.tolerance), judges_slices_(!options.global_residual) {
  for (const double norm : source_norms) {
    sources_.push_back({norm, norm > 0 ? 1.0 : 0.0, norm > 0 ? Need::globally : Need::nothing});
    sources_.back().aim = kMargin * tolerance_ * norm;
  }
}

void Defects::measure(const Field<double>& defect, const Field<double>& x,
                      const Field<double>& quarks) {
  const std::vector<Scalars> r = time_slice_norms(defect);
  const std::vector<Scalars> whole = time_slice_norms(x);
  const std::vector<Scalars> physical = quarks.overlaps(x) ? whole : time_slice_norms(quarks);
  for (std::size_t v = 0; v < sources_.size(); ++v) {
    Source& source = sources_[v];
    if (source.norm == 0) continue;
    const Need needed = source.need;
    const double start = source.start;
    const double norm = norm_of(r[v]);
    if (!std::isfinite(norm)) throw Error("the solution is not a finite number");
    source.residual = norm / source.norm;
    const bool are_slices_right = judge_slices(source, r[v], whole[v], physical[v]);
    if (source.residual > tolerance_) {
      source.need = Need::globally;
      source.start = norm;
      source.aim = kMargin * tolerance_ * source.norm;
      source.is_exact.clear();
    } else {
      source.need = judges_slices_ && !are_slices_right ? Need::on_slices : Need::nothing;
    }
    source.has_gained = source.need > needed || source.start < kLeastGain * start;
  }
}

bool Defects::judge_slices(Source& source, const Scalars& r, const Scalars& x,
                           const Scalars& q) const {
  const double allowed = slice_tolerance(tolerance_, static_cast<int>(r.size()));
  const double exact = std::max(tolerance_, kSliceRounding);
  const double size = norm_of(q);
  const double defect_per_solution = size > 0 ? source.norm / size : 1;
  const std::size_t times = r.size();
  source.slice_residual = source.start = 0;
  source.aim = HUGE_VAL;
  source.is_exact.resize(times);
  for (std::size_t t = 0; t < times; ++t) {
    // A symmetry can make a slice vanish. It is then judged by the terms that cancel in it.
    const double terms = std::max(x[t], std::min(x[(t + 1) % times], x[(t + times - 1) % times]));
    const double rounding = std::max(exact * terms * defect_per_solution, kSmallestDefect);
    const double limit = std::max(allowed * q[t] * defect_per_solution, rounding);
    source.slice_residual =
        std::max(source.slice_residual, std::min(allowed * r[t] / limit, 1e300));
    source.is_exact[t] = r[t] <= rounding;
    source.aim = std::min(source.aim, kSliceMargin * limit);
    if (!source.is_exact[t]) source.start = std::hypot(source.start, r[t]);
  }
  return source.slice_residual <= allowed;
}

bool Defects::is_pending() const {
  return std::any_of(sources_.begin(), sources_.end(), std::mem_fn(&Source::is_pending));
}

bool Defects::have_all_gained() const {
  return std::all_of(sources_.begin(), sources_.end(), [](const Source& source) {
    return source.has_gained || !source.is_pending();
  });
}

void Defects::give_up_where_stuck() {
  for (Source& source : sources_) source.is_given_up = source.is_given_up || !source.has_gained;
}

Scalars Defects::prepare(const Field<double>& defect, double largest_fall) {
  Scalars targets(sources_.size(), 0.0);
  units_.assign(sources_.size(), 1.0);
  loosest_aim_ = 0;
  for (int v = 0; v < defect.vectors(); ++v) {
    const Source& source = sources_[v];
    if (!source.is_pending()) {
      set_zero(defect.vector(v));
      continue;
    }
    drop_exact_slices(defect.vector(v), source.is_exact);
    const double fall =
        std::max(largest_fall, source.need == Need::on_slices ? kLargestSliceFall : 0);
    const double aim = std::max(source.aim, fall * source.start);
    units_[v] = unit_for(source.start);
    scale_vector(defect.vector(v), 1 / units_[v]);
    targets[v] = std::pow(aim / units_[v], 2);
    loosest_aim_ = std::max(loosest_aim_, aim / source.norm);
  }
  return targets;
}

double Defects::residual() const {
  double worst = 0;
  for (const Source& source : sources_) worst = std::max(worst, source.residual);
  return worst;
}

void Defects::report_to(Solution& solution) const {
  for (const Source& source : sources_) {
    solution.true_residuals.push_back(source.residual);
    solution.slice_residuals.push_back(source.slice_residual);
    solution.converged = solution.converged && source.need == Need::nothing;
  }
}

}  // namespace latko::detail
