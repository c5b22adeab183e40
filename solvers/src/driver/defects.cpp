#include "defects.hpp"

#include <algorithm>

#include <latko/core/lattice/time_slices.hpp>

#include "krylov/norms.hpp"

namespace latko::detail {
namespace {

// Aiming a little low keeps rounding from leaving the true residual just above the tolerance.
constexpr double kMargin = 0.98;
// A pass that does not cut the true residual by this much has hit the limit of rounding.
constexpr double kLeastGain = 0.7;
// A slice residual under the tolerance itself, or under this, may be mere rounding.
constexpr double kSliceRounding = 1e-13;
// Below this a double loses digits.
constexpr double kSmallestDefect = 1e-300;
// A pass on slices asks no more of the iterations than a solve at the default tolerance does.
constexpr double kLargestSliceFall = 1e-10;
// A pass on slices aims at this share of their limit. It is under kLeastGain, so that a pass that
// reaches its aim counts as a gain.
constexpr double kSliceMargin = 0.65;

// Where the slices miss their limit by little, the first pass goes on, up to so many times. It then
// aims at this share of the limit.
constexpr double kLargestContinuedFall = 0.01;
constexpr int kMostContinued = 2;
constexpr double kContinuedMargin = 0.8;

/// The root of the sum of squares, for any size.
double norm_of(const Scalars& parts) {
  double norm = 0;
  for (const double part : parts) norm = std::hypot(norm, part);
  return norm;
}

/// Iterations take squares, so a vector of an extreme norm is divided by this power of two.
double unit_for(double norm) {
  const bool is_ordinary = norm == 0 || (norm > 1e-30 && norm < 1e30);
  return is_ordinary ? 1 : std::ldexp(1.0, std::clamp(std::ilogb(norm), -1000, 1000));
}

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

Defects::Defects(const SolveOptions& options, const Scalars& source_norms) : options_(options) {
  for (const double norm : source_norms) judge(sources_.emplace_back(Source{norm}), norm, {});
}

void Defects::measure(const Field<double>& defect, const Field<double>& x,
                      const Field<double>& quarks) {
  const std::vector<Scalars> r = time_slice_norms(defect);
  const std::vector<Scalars> whole = time_slice_norms(x);
  const std::vector<Scalars> physical = quarks.overlaps(x) ? whole : time_slice_norms(quarks);
  for (std::size_t v = 0; v < sources_.size(); ++v) {
    if (sources_[v].norm == 0) continue;
    const double norm = norm_of(r[v]);
    if (!std::isfinite(norm)) throw Error("the solution is not a finite number");
    judge(sources_[v], norm, judge_slices(sources_[v], r[v], whole[v], physical[v]));
  }
}

void Defects::judge(Source& source, double norm, const Pass& on_slices) const {
  source.residual = source.norm > 0 ? norm / source.norm : 0;
  const Pass global{Need::globally, norm, kMargin * options_.tolerance * source.norm};
  const Pass& next = source.residual > options_.tolerance ? global : on_slices;
  source.has_gained =
      next.need > source.next.need || next.start < kLeastGain * source.next.start || is_continuing_;
  source.next = next;
}

Defects::Pass Defects::judge_slices(Source& source, const Scalars& r, const Scalars& x,
                                    const Scalars& q) const {
  const double allowed = slice_tolerance(options_.tolerance, static_cast<int>(r.size()));
  const double exact = std::max(options_.tolerance, kSliceRounding);
  const double size = norm_of(q);
  const double defect_per_solution = size > 0 ? source.norm / size : 1;
  const std::size_t times = r.size();
  source.slice_residual = 0;
  Pass pass;
  for (std::size_t t = 0; t < times; ++t) {
    // A symmetry can make a slice vanish. It is then judged by the terms that cancel in it.
    const double terms = std::max(x[t], std::min(x[(t + 1) % times], x[(t + times - 1) % times]));
    const double rounding = std::max(exact * terms * defect_per_solution, kSmallestDefect);
    const double limit = std::max(allowed * q[t] * defect_per_solution, rounding);
    source.slice_residual =
        std::max(source.slice_residual, std::min(allowed * r[t] / limit, 1e300));
    pass.is_exact.push_back(r[t] <= rounding);
    pass.aim = std::min(pass.aim, kSliceMargin * limit);
    if (!pass.is_exact[t]) pass.start = std::hypot(pass.start, r[t]);
  }
  pass.fall = kContinuedMargin * allowed / source.slice_residual;
  if (!options_.global_residual && source.slice_residual > allowed) pass.need = Need::on_slices;
  return pass;
}

bool Defects::add_iterations(const std::vector<int>& iterations) {
  bool met_limit = false;
  for (std::size_t v = 0; v < sources_.size(); ++v) {
    Source& source = sources_[v];
    source.iterations += iterations[v];
    if (source.iterations >= options_.max_iterations && !source.is_given_up)
      met_limit = source.is_given_up = true;
  }
  return met_limit;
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

bool Defects::can_continue() const {
  const auto is_near = [](const Source& source) {
    return source.next.need == Need::on_slices && source.next.fall > kLargestContinuedFall &&
           source.next.fall * source.residual > kSliceRounding && source.unit == 1;
  };
  return was_whole_ && continued_ < kMostContinued && options_.masses.empty() &&
         !options_.deflation &&
         std::all_of(sources_.begin(), sources_.end(),
                     [&](const Source& source) { return !source.is_pending() || is_near(source); });
}

KrylovControl Defects::prepare(const Field<double>& defect, double largest_fall) {
  const int done = most_iterations();
  KrylovControl control{Scalars(sources_.size(), 0.0), options_.max_iterations - done,
                        options_.reliable_delta};
  control.guards_low_modes = !options_.deflation;
  control.continues = is_continuing_ = can_continue();
  continued_ += is_continuing_ ? 1 : 0;
  was_whole_ = true;
  double loosest_aim = 0;  // as |r| / |b|
  for (int v = 0; v < defect.vectors(); ++v) {
    Source& source = sources_[v];
    if (!source.is_pending()) {
      set_zero(defect.vector(v));
      continue;
    }
    const Pass& pass = source.next;
    if (!is_continuing_) {
      drop_exact_slices(defect.vector(v), pass.is_exact);
      was_whole_ = was_whole_ && pass.need == Need::globally;
      source.unit = unit_for(pass.start);
    }
    const double fall =
        std::max(largest_fall, pass.need == Need::on_slices ? kLargestSliceFall : 0);
    const double aim = is_continuing_ ? pass.fall * source.residual * source.norm
                                      : std::max(pass.aim, fall * pass.start);
    scale_vector(defect.vector(v), 1 / source.unit);
    control.targets[v] = std::pow(aim / source.unit, 2);
    loosest_aim = std::max(loosest_aim, aim / source.norm);
  }
  if (!options_.on_progress) return control;
  control.on_iteration = [this, done, loosest_aim](int iteration, double excess) {
    options_.on_progress({done + iteration, excess * loosest_aim});
  };
  return control;
}

double Defects::worst_residual() const {
  double worst = 0;
  for (const Source& source : sources_) worst = std::max(worst, source.residual);
  return worst;
}

int Defects::most_iterations() const {
  int most = 0;
  for (const Source& source : sources_)
    most = std::max(most, source.is_pending() ? source.iterations : 0);
  return most;
}

void Defects::report_to(Solution& solution) const {
  for (const Source& source : sources_) {
    solution.iterations.push_back(source.iterations);
    solution.true_residuals.push_back(source.residual);
    solution.slice_residuals.push_back(source.slice_residual);
    solution.converged = solution.converged && source.next.need == Need::nothing;
  }
}

}  // namespace latko::detail
