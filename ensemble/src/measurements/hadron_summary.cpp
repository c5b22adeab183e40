// Masses from the mean correlators. docs/ensemble.md has the formulas.

#include "hadron_settings.hpp"

namespace latko::detail {
namespace {

/// Two correlators that `Samples::reals` has put end to end.
std::pair<Scalars, Scalars> halves(const Scalars& both) {
  const auto middle = both.begin() + static_cast<std::ptrdiff_t>(both.size() / 2);
  return {{both.begin(), middle}, {middle, both.end()}};
}

/// The times of a correlator that can be used. On a periodic lattice, it is folded.
struct TimeRange {
  std::optional<int> slices_ahead;  ///< up to an open boundary

  /// The last time, which is the middle, or else the one before the boundary.
  std::size_t last(const Scalars& c) const {
    return slices_ahead ? *slices_ahead - 1 : c.size() / 2;
  }
  Scalars prepared(const Scalars& c, int sign = 1) const {
    return slices_ahead ? c : folded(c, sign);
  }
  /// The boundary bends a correlator down, so a plateau is looked for only well before it.
  int clear_of_boundary(int time) const {
    return slices_ahead ? std::min(time, 2 * *slices_ahead / 3) : time;
  }
};

/// [ ∂A / 2 + c_A ∂*∂ P ] / (2 P), where ∂A is A(t + 1) − A(t − 1).
Scalars pcac_masses(const Scalars& axial, const Scalars& pion, double c_a, const TimeRange& range) {
  const Scalars a = range.prepared(axial, -1);
  const Scalars p = range.prepared(pion);
  const std::size_t last = range.last(p) - (range.slices_ahead > 1 ? 1 : 0);
  Scalars masses(1, NAN);
  for (std::size_t t = 1; t <= last && t + 1 < p.size(); ++t)
    masses.push_back(((a[t + 1] - a[t - 1]) / 2 + c_a * (p[t + 1] - 2 * p[t] + p[t - 1])) /
                     (2 * p[t]));
  return masses;
}

Scalars residual_masses(const Scalars& midpoint, const Scalars& pion, const TimeRange& range) {
  const Scalars j = range.prepared(midpoint);
  const Scalars p = range.prepared(pion);
  Scalars masses;
  for (std::size_t t = 0; t <= range.last(p); ++t) masses.push_back(j[t] / p[t]);
  return masses;
}

class HadronSummary {
 public:
  HadronSummary(Summary& summary, const Samples& samples, const HadronSettings& settings)
      : summary_(summary), samples_(samples), settings_(settings) {
    const Observables& first = *samples.observables[0];
    if (first.count(kSlicesAhead) > 0)
      range_.slices_ahead = static_cast<int>(first.at(kSlicesAhead).values[0]);
  }

  void complete() {
    const std::size_t masses = settings_.quarks.actions.size();
    for (std::size_t i = 0; i < masses; ++i) {
      for (std::size_t j = i; j < masses; ++j) {
        for (const Momentum& p : settings_.choice.momenta) add_hadrons(i, j, p);
      }
      const auto& momenta = settings_.choice.momenta;
      if (std::count(momenta.begin(), momenta.end(), Momentum{}) == 0) add_baryons_alone(i);
    }
    for (std::size_t i = 0; i < masses; ++i) add_quark_mass(i);
    if (!quark_masses_.curves.empty()) summary_.figures.push_back(quark_masses_);
    if (masses > 1 && !spectrum_.curves.empty())
      summary_.figures.insert(summary_.figures.begin(), spectrum_);
    summary_.figures.insert(summary_.figures.end(), correlators_.begin(), correlators_.end());
  }

 private:
  void begin_figures(const std::string& suffix) {
    const std::string ending = suffix.empty() ? "" : "," + suffix;
    summary_.figures.push_back({"Effective masses" + ending, "time t from the source", "a m"});
    correlators_.push_back(
        {"Correlators" + ending, "time t from the source", "|C(t)|", Figure::Style::logarithmic});
  }

  void add_hadrons(std::size_t quark, std::size_t antiquark, const Momentum& p) {
    const std::string suffix = settings_.quarks.suffix(quark, antiquark) + momentum_suffix(p);
    const bool is_simplest = quark == antiquark && p == Momentum{};
    // A staggered meson has a partner whose sign alternates in time.
    const int step = settings_.quarks.actions[0].is_staggered() ? 2 : 1;
    begin_figures(suffix);
    for (const Meson& meson : settings_.choice.mesons) {
      add_correlator(meson.name, suffix);
      if (!meson.is_diagonal()) continue;
      add_mass(meson.name, suffix, is_simplest ? std::optional(quark) : std::nullopt,
               [&](const Scalars& c) {
                 return range_.slices_ahead ? log_masses(c, range_.last(c))
                                            : cosh_masses(folded(c), step);
               });
    }
    if (is_simplest) add_baryons(quark);
    if (summary_.figures.back().curves.empty()) summary_.figures.pop_back();
  }

  void add_baryons_alone(std::size_t quark) {
    if (settings_.choice.baryons.empty()) return;
    begin_figures(settings_.quarks.suffix(quark, quark));
    add_baryons(quark);
  }

  /// The state of the other parity runs backward from the source, and spoils the times near T / 2.
  void add_baryons(std::size_t quark) {
    const std::string suffix = settings_.quarks.suffix(quark, quark);
    for (const Baryon& baryon : settings_.choice.baryons) {
      add_correlator(baryon.name, suffix);
      add_mass(baryon.name, suffix, quark, [&](const Scalars& c) {
        return log_masses(c, range_.last(c) - (range_.slices_ahead ? 0 : 1));
      });
    }
  }

  void add_correlator(const std::string& name, const std::string& suffix) {
    const std::vector<Derived> means = derive(samples_.reals({name + suffix}));
    correlators_.back().curves.push_back(curve_of(name, means, 0, static_cast<int>(means.size())));
  }

  /// With a quark, it also enters the spectrum.
  void add_mass(const std::string& name, const std::string& suffix,
                std::optional<std::size_t> quark, const OfMeans& effective_masses) {
    const std::vector<Derived> masses = derive(samples_.reals({name + suffix}), effective_masses);
    const Plateau fit =
        add_fit(summary_, summary_.figures.back(), name, suffix, masses, 1,
                range_.clear_of_boundary(last_clear_time(masses, 1)), settings_.fit);
    if (!quark) return;
    std::vector<Curve>& curves = spectrum_.curves;
    auto curve = std::find_if(curves.begin(), curves.end(),
                              [&](const Curve& other) { return other.name == name; });
    if (curve == curves.end()) curve = curves.insert(curve, {name});
    curve->x.push_back(settings_.quarks.actions[*quark].real("mass"));
    curve->y.push_back(fit.constant.mean);
    curve->errors.push_back(fit.constant.error);
  }

  void add_quark_mass(std::size_t quark) {
    const bool is_pcac = settings_.has_pcac();
    if (!is_pcac && !has_midpoint(settings_.quarks.actions[0])) return;
    const std::string suffix = settings_.quarks.suffix(quark, quark);
    const std::vector<Derived> masses =
        derive(samples_.reals({(is_pcac ? kLocalAxial : kMidpoint) + suffix, kLocalPion + suffix}),
               [&](const Scalars& both) {
                 const auto [current, pion] = halves(both);
                 return is_pcac ? pcac_masses(current, pion, settings_.c_a, range_)
                                : residual_masses(current, pion, range_);
               });
    quark_masses_.title = is_pcac ? "PCAC masses" : "Residual masses";
    // The derivative at t = 1 would reach the source.
    add_fit(summary_, quark_masses_, (is_pcac ? "pcac" : "mres") + suffix, "", masses,
            is_pcac ? 2 : 1, range_.clear_of_boundary(static_cast<int>(masses.size()) - 1),
            settings_.fit);
  }

  Summary& summary_;
  const Samples& samples_;
  const HadronSettings& settings_;
  TimeRange range_;
  Figure spectrum_{"Spectrum", "bare quark mass a m", "a m"};
  Figure quark_masses_{"", "time t from the source", "a m"};
  std::vector<Figure> correlators_;
};

}  // namespace

void summarize_hadrons(Summary& summary, const Samples& samples, const HadronSettings& settings) {
  HadronSummary(summary, samples, settings).complete();
}

}  // namespace latko::detail
