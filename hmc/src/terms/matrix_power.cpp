#include <latko/hmc/detail/matrix_power.hpp>

#include <algorithm>
#include <utility>

namespace latko::detail {
namespace {

// The range is this much wider than the envelope. The low end fluctuates far more.
constexpr double kLowMargin = 10;
constexpr double kHighMargin = 1.5;
// With each warm-up trajectory the envelope shrinks by this much, so that it forgets the start.
constexpr double kLowDecay = 1.1;
constexpr double kHighDecay = 1.02;
// A change of the range by less than this is not worth a new fit.
constexpr double kLowSlack = 1.5;
constexpr double kHighSlack = 1.1;

constexpr double kLeastError = 1e-12;
constexpr double kMeasuringTolerance = 1e-8;

Spectrum united(const Spectrum& a, const Spectrum& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

bool differ(double a, double b, double slack) { return a > slack * b || b > slack * a; }

}  // namespace

MatrixPower::MatrixPower(const PowerBase& base, double power, double refresh_power,
                         const Action& fermion)
    : base_(base),
      power_(power),
      refresh_power_(refresh_power),
      force_tolerance_(fermion.real("force_tol")),
      action_tolerance_(fermion.real("action_tol")) {
  if (!is_exact()) return;
  const Rational inverse{0, {1.0}, {0.0}};
  rationals_.fill(base.gap == 0 ? inverse : inverse.of_ratio(base.gap));
}

void MatrixPower::solve(const Field<double>& in, Scalars shifts, double tolerance) {
  while (solutions_.size() < shifts.size()) solutions_.push_back(base_.matrix->make_vector());
  for (double& shift : shifts) shift += base_.shift;
  if (is_exact() && shifts[0] == 0) return base_.matrix->invert(solutions_[0], in, tolerance);
  base_.matrix->solve(
      {solutions_.begin(), solutions_.begin() + static_cast<std::ptrdiff_t>(shifts.size())}, in,
      shifts, tolerance);
}

Spectrum MatrixPower::last_spectrum() const {
  const Spectrum of_k = base_.matrix->spectrum();
  // Rounding can push a tiny eigenvalue below zero, once the shift is taken off it.
  return {std::max(of_k.low + base_.shift, 1e-12 * of_k.high), of_k.high + base_.shift};
}

void MatrixPower::solve_poles(Use use, const Field<double>& work, const Field<double>& in) {
  if (!is_exact() && range_.high == 0) {
    draw_noise(work, {});
    solve(work, {0.0}, kMeasuringTolerance);
    envelope_ = last_spectrum();
    fit();
  }
  solve(in, rational(use).shifts, use == Use::force ? force_tolerance_ : action_tolerance_);
  // Only the action and the refresh need the range to hold, and a zero source gives no spectrum.
  if (!is_exact() && use != Use::force && last_spectrum().high > base_.shift)
    seen_ = united(seen_, last_spectrum());
}

void MatrixPower::apply(Use use, const Field<double>& out, const Field<double>& in) {
  solve_poles(use, out, in);
  const Rational& r = rational(use);
  copy(out, in);
  for (std::size_t i = 0; i < r.shifts.size(); ++i)
    axpby(out, r.residues[i], solutions_[i], i == 0 ? r.constant : 1);
}

void MatrixPower::fit() {
  range_ = {envelope_.low / kLowMargin, envelope_.high * kHighMargin};
  const double gap = base_.gap;
  const auto of_base = [&](double x) { return gap == 0 ? x : x / (x + gap); };
  const auto approximate = [&](double power, double tolerance) {
    const Rational r = approximate_power(power, of_base(range_.low), of_base(range_.high),
                                         std::max(tolerance, kLeastError));
    return gap == 0 ? r : r.of_ratio(gap);
  };
  rationals_ = {approximate(power_, action_tolerance_), approximate(power_, force_tolerance_),
                approximate(refresh_power_, action_tolerance_)};
}

std::string MatrixPower::review() {
  reviewed_ = std::exchange(seen_, {HUGE_VAL, 0});
  if (reviewed_.low >= range_.low && reviewed_.high <= range_.high) return {};
  const Spectrum old = range_;
  envelope_ = united(envelope_, reviewed_);
  fit();
  return formatted(
      "the spectrum [{:.3g}, {:.3g}] left the range [{:.3g}, {:.3g}] of a rational approximation, "
      "which is now [{:.3g}, {:.3g}]",
      reviewed_.low, reviewed_.high, old.low, old.high, range_.low, range_.high);
}

void MatrixPower::adapt() {
  if (reviewed_.high == 0) return;
  envelope_ = united({envelope_.low * kLowDecay, envelope_.high / kHighDecay}, reviewed_);
  if (differ(envelope_.low, kLowMargin * range_.low, kLowSlack) ||
      differ(kHighMargin * envelope_.high, range_.high, kHighSlack))
    fit();
}

void MatrixPower::save(Scalars& state) const {
  if (is_exact()) return;
  state.insert(state.end(), {range_.low, range_.high, envelope_.low, envelope_.high});
  for (const Rational& r : rationals_) {
    state.insert(state.end(), {static_cast<double>(r.shifts.size()), r.constant});
    for (std::size_t i = 0; i < r.shifts.size(); ++i)
      state.insert(state.end(), {r.residues[i], r.shifts[i]});
  }
}

void MatrixPower::restore(Scalars::const_iterator& next, Scalars::const_iterator end) {
  if (is_exact()) return;
  const auto take = [&] {
    require(next != end, "the stored rational approximations are not those of this action");
    return *next++;
  };
  range_ = {take(), take()};
  envelope_ = {take(), take()};
  seen_ = {HUGE_VAL, 0};
  for (Rational& r : rationals_) {
    const double poles = take();
    r = {take()};
    while (static_cast<double>(r.shifts.size()) < poles) {
      r.residues.push_back(take());
      r.shifts.push_back(take());
    }
  }
}

}  // namespace latko::detail
