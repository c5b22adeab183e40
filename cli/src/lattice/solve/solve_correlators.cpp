#include "solve_correlators.hpp"

#include <fmt/format.h>

#include <latko/ensemble/statistics.hpp>
#include <latko/solvers/detail/charge.hpp>

namespace latko::cli {
namespace {

void timed(const char* name, Phase& phase, const std::function<void()>& work) {
  detail::charge(name, phase, work);
  ++phase.calls;
}

/// Adds the correlators to the JSON object, and returns a table of their real parts.
template <class Hadron>
std::string add_hadrons(Json& json, const char* key, const std::string& title,
                        const std::vector<Hadron>& hadrons,
                        const std::vector<ComplexScalars>& correlators) {
  constexpr std::size_t kColumns = 5;
  std::string text;
  for (std::size_t i = 0; i < hadrons.size(); ++i) {
    Json& list = json[key][hadrons[i].name] = Json::array();
    for (const std::complex<double> value : correlators[i])
      list.push_back({value.real(), value.imag()});
    if (i % kColumns != 0) continue;
    const std::size_t end = std::min(i + kColumns, hadrons.size());
    text += fmt::format("\n{}: real parts, with t counted from the source\n   t", title);
    for (std::size_t j = i; j < end; ++j) text += fmt::format("{:>19}", hadrons[j].name);
    for (std::size_t t = 0; t < correlators[i].size(); ++t) {
      text += fmt::format("\n{:4}", t);
      for (std::size_t j = i; j < end; ++j)
        text += fmt::format("{:19.10e}", correlators[j][t].real());
    }
    text += "\n";
  }
  return text;
}

}  // namespace

SolveCorrelators::SolveCorrelators(HadronChoice choice, const Action& action,
                                   const SourceOptions& sources, const GaugeField& gauge,
                                   int masses)
    : choice_(std::move(choice)),
      action_(action),
      is_noise_(sources.kind == "noise"),
      position_(sources.position.value_or(Coordinate{})),
      by_mass_(masses) {
  check_hadrons(choice_, action, gauge.group());
  if (choice_.source != SourceKind::point) position_ = {0, 0, 0, position_[kTime]};
  if (choice_.smears())
    timed("smearing", smearing_, [&] { links_.emplace(gauge, action.hop(), choice_.smear_links); });
}

void SolveCorrelators::prepare(Sources& sources, const EvenOddOperator& dirac,
                               SolveOptions& settings) {
  if (choice_.smear_source.width > 0)
    timed("smearing", smearing_, [&] { sources.smear(*links_, choice_.smear_source); });
  if (has_midpoint(action_) && !is_noise_) {
    midpoint_.assign(dirac.geometry().size()[kTime], 0);
    settings.on_batch = [this](const Field<double>& x) {
      timed("contractions", contractions_, [&] {
        const Scalars part = midpoint_correlator(x);
        for (std::size_t t = 0; t < part.size(); ++t) midpoint_[t] += part[t];
      });
    };
  }
  if (choice_.mesons.empty() && choice_.baryons.empty()) return;
  const int columns = dirac.shape(1).reals / 2;
  detail::require(sources.count() == columns,
                  "mesons and baryons need {} sources, one for each spin and colour, not {}",
                  columns, sources.count());
  for (OfMass& found : by_mass_)
    found.propagator = Field<double>(dirac.geometry(), dirac.physical_shape(columns), "propagator");
}

void SolveCorrelators::add(const std::vector<Solution>& solutions, const Field<double>& sources,
                           int first) {
  for (std::size_t i = 0; i < solutions.size(); ++i) {
    const Field<double>& x = solutions[i].x;
    OfMass& found = by_mass_[i];
    if (is_noise_) {
      for (const double sample : condensate_samples(sources, x)) found.condensate.push_back(sample);
    }
    if (choice_.smear_sink.width > 0)
      timed("smearing", smearing_, [&] { links_->apply(x, choice_.smear_sink, sources); });
    if (!found.propagator.empty()) copy(found.propagator.subset(first, x.vectors()), x);
  }
}

void SolveCorrelators::contract() {
  for (OfMass& found : by_mass_) {
    const Field<double>& s = found.propagator;
    if (s.empty()) continue;
    timed("contractions", contractions_, [&] {
      for (const Meson& meson : choice_.mesons)
        found.mesons.push_back(meson_correlators(s, s, meson, choice_.momenta, position_)[0]);
      for (const Baryon& baryon : choice_.baryons)
        found.baryons.push_back(baryon_correlator(s, baryon, position_, action_.hop().boundary));
    });
  }
}

std::string SolveCorrelators::add_mass(Json& json, const OfMass& found) const {
  if (is_noise_) {
    const Estimate mean = estimate_independent_mean(found.condensate);
    json["condensate"] = {
        {"mean", mean.mean}, {"error", mean.error}, {"samples", found.condensate}};
    return fmt::format("condensate, tr S / volume  {:.10g}{}\n", mean.mean,
                       std::isnan(mean.error) ? "" : fmt::format(" +- {:.2g}", mean.error));
  }
  const Momentum& p = choice_.momenta[0];
  const std::string title =
      p == Momentum{} ? "mesons" : fmt::format("mesons of momentum {}", fmt::join(p, ","));
  const std::string text = add_hadrons(json, "mesons", title, choice_.mesons, found.mesons);
  return text + add_hadrons(json, "baryons", "baryons", choice_.baryons, found.baryons);
}

void SolveCorrelators::add_to(Report& report, const Scalars& masses) const {
  if (!midpoint_.empty()) {
    report.json["midpoint"] = midpoint_;
    report.text += "\n   t  midpoint\n";
    for (std::size_t t = 0; t < midpoint_.size(); ++t)
      report.text += fmt::format("{:4}  {:.10e}\n", t, midpoint_[t]);
  }
  if (!choice_.mesons.empty()) report.json["momentum"] = choice_.momenta[0];
  if (choice_.smear_sink.width > 0)
    report.json["smear_sink"] = {{"width", choice_.smear_sink.width},
                                 {"steps", choice_.smear_sink.steps}};
  const std::string of_first = add_mass(report.json, by_mass_[0]);
  if (masses.empty()) report.text += of_first;
  for (std::size_t i = 0; i < masses.size() && !of_first.empty(); ++i)
    report.text +=
        fmt::format("\nmass {}\n{}", masses[i], add_mass(report.json["masses"][i], by_mass_[i]));
}

}  // namespace latko::cli
