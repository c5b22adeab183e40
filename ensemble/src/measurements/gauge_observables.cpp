// Measurements on the links alone.

#include <cmath>

#include <latko/operators/gauge/flow.hpp>
#include <latko/operators/gauge/gauge_copy.hpp>
#include <latko/operators/gauge/gauge_loops.hpp>
#include <latko/operators/gauge/wilson_loops.hpp>
#include <latko/operators/measure/hadron_choice.hpp>
#include <latko/operators/observables.hpp>

#include "kinds.hpp"

namespace latko::detail {
namespace {

class GaugeMeans : public Measurement {
 public:
  explicit GaugeMeans(const RunTable& table)
      : stout_{table.count("stout_steps", 0, 10000, 0),
               table.positive("stout_rho", StoutParameters{}.rho)} {
    if (table.has("stout_rho") && stout_.steps == 0)
      table.refuse("stout_rho", "'stout_rho' needs 'stout_steps'");
    if (stout_.steps > 0)
      settings = setting("stout_steps", stout_.steps) + setting("stout_rho", stout_.rho);
  }

  Observables measure(const GaugeField& gauge, std::uint64_t /*seed*/) const override {
    const GaugeField links = stout_.steps > 0 ? copy_of(gauge) : gauge;
    stout_smear(links, stout_);
    const Loops loops = GaugeLoops(links.geometry()).means(links, {1, 1});
    const std::complex<double> polyakov = polyakov_loop(links);
    return {{"plaquette", {{loops.plaquette}}},
            {"rectangle", {{loops.rectangle}}},
            {"polyakov", {{polyakov.real(), polyakov.imag()}, {}, true}},
            {"topological_charge", {{field_strength_sums(links).topological_charge}}}};
  }

  void summarize(Summary& summary, const Samples& samples) const override {
    const auto series = [&](const char* key) { return column_of(samples.reals({key}), 0); };
    add_history(summary, samples, "plaquette", series("plaquette"));
    summary.quantities.push_back({"rectangle", estimate_mean(series("rectangle"))});
    Scalars moduli;
    for (const Observables* sample : samples.observables) {
      const Scalars& loop = sample->at("polyakov").values;
      moduli.push_back(std::hypot(loop.at(0), loop.at(1)));
    }
    // Open boundaries have none.
    if (moduli[0] > 0) add_history(summary, samples, "modulus of the Polyakov loop", moduli);
    // On rough links the charge is only noise.
    if (stout_.steps > 0)
      add_history(summary, samples, "topological charge", series("topological_charge"));
  }

 private:
  StoutParameters stout_;
};

class FlowMeasurement : public Measurement {
 public:
  explicit FlowMeasurement(const RunTable& table) : reference_(table.positive("reference", 0.3)) {
    constexpr double kUsualInterval = 0.05;
    constexpr double kUsualTolerance = 1e-5;
    options_.time = table.positive("time");
    options_.every = table.positive("interval", std::min(kUsualInterval, options_.time));
    options_.step = table.positive("step", options_.step);
    // Steps adapt unless the file sets their length alone.
    if (table.has("tolerance") || !table.has("step"))
      options_.tolerance = table.positive("tolerance", kUsualTolerance);
    table.checked("time", [&] { check_flow(options_); });
    settings = setting("time", options_.time) + setting("interval", options_.every) +
               setting("step", options_.step) + setting("tolerance", options_.tolerance);
  }

  Observables measure(const GaugeField& gauge, std::uint64_t /*seed*/) const override {
    std::map<std::string, Scalars> columns;
    for (const FlowPoint& point : flow_history(copy_of(gauge), options_).points) {
      columns["t"].push_back(point.t);
      columns["t2E"].push_back(point.t2E);
      columns["t2E_plaquette"].push_back(point.t2E_plaquette);
      columns["topological_charge"].push_back(point.topological_charge);
      if (!gauge.is_open()) continue;
      for (const auto& [key, values] :
           {std::pair(kEnergySlices, point.slices.energy_density),
            std::pair("energy_plaquette_slices", point.slices.plaquette_energy),
            std::pair("topological_charge_slices", point.slices.topological_charge)})
        columns[key].insert(columns[key].end(), values.begin(), values.end());
    }
    Observables found;
    const std::uint64_t points = columns["t"].size();
    for (const auto& [key, values] : columns) {
      found[key] = observable_of(values);
      if (values.size() > points) found[key].shape = {points, values.size() / points};
    }
    return found;
  }

  void summarize(Summary& summary, const Samples& samples) const override {
    const Scalars t = samples.reals({"t"})[0];
    Figure energies{"Energy density along the flow", "flow time t / a²", "t² E",
                    Figure::Style::line};
    for (const auto& [key, form] :
         {std::pair("t2E", ""), std::pair("t2E_plaquette", " by plaquettes")}) {
      const std::vector<Scalars> t2e = samples.reals({key});
      const std::vector<Derived> scales = derive(t2e, [&](const Scalars& mean) {
        return Scalars{flow_t0(t, mean, reference_), flow_w0(t, mean, reference_)};
      });
      summary.quantities.push_back({std::string("t0") + form, scales[0].estimate()});
      summary.quantities.push_back({std::string("w0") + form, scales[1].estimate()});
      energies.curves.push_back(curve_of(key, derive(t2e), 0, static_cast<int>(t.size()), t));
    }
    if (std::isnan(summary.quantities[0].estimate.mean + summary.quantities[1].estimate.mean)) {
      summary.notes.push_back(formatted(
          "t0 or w0 does not lie well among the flow's points; raise 'time' beyond {}, or shorten "
          "'interval'",
          options_.time));
    }
    summary.figures.push_back(energies);
    if (samples.observables[0]->count(kEnergySlices) > 0) add_time_profile(summary, samples, t);
    Scalars charges = column_of(samples.reals({"topological_charge"}), t.size() - 1);
    add_history(summary, samples, "topological charge", charges);
    for (double& charge : charges) charge *= charge;
    summary.quantities.push_back({"squared charge", estimate_mean(charges)});
  }

 private:
  static constexpr const char* kEnergySlices = "energy_slices";

  /// It shows how far the open boundaries reach.
  static void add_time_profile(Summary& summary, const Samples& samples, const Scalars& t) {
    const std::vector<Derived> last =
        derive(samples.reals({kEnergySlices}), [&](const Scalars& all) {
          Scalars row(all.end() - static_cast<std::ptrdiff_t>(all.size() / t.size()), all.end());
          for (double& energy : row) energy *= t.back() * t.back();
          return row;
        });
    summary.figures.push_back({formatted("Energy density at the flow time {}", t.back()),
                               "time slice",
                               "t² E",
                               Figure::Style::points,
                               {curve_of("t2E", last, 1, static_cast<int>(last.size()) - 2)}});
  }

  FlowOptions options_;
  double reference_;
};

class WilsonLoopMeasurement : public Measurement {
 public:
  explicit WilsonLoopMeasurement(const RunTable& table)
      : table_(table),
        most_r_(table.count("r", 1, 1024)),
        most_t_(table.count("t", 1, 1024)),
        fit_(read_fit_range(table)) {
    settings = setting("r", most_r_) + setting("t", most_t_);
    if (!table.has("smear_links")) return;
    const Scalars values = table.reals("smear_links");
    table.checked([&] { stout_ = link_smearing_from("smear_links", values); });
    settings += setting("smear_links", fmt::format("{}, {}", stout_.rho, stout_.steps));
  }

  void check(const Coordinate& size, GaugeKind kind) const override {
    if (most_r_ > std::min({size[0], size[1], size[2]}))
      table_.refuse("r", formatted("'r' is larger than the lattice {}", size));
    if (most_t_ > size[kTime] - (kind.is_open() ? 1 : 0))
      table_.refuse("t", formatted("'t' is larger than the lattice {}", size));
  }

  Observables measure(const GaugeField& gauge, std::uint64_t /*seed*/) const override {
    const GaugeField links = stout_.steps > 0 ? copy_of(gauge) : gauge;
    stout_smear_in_space(links, stout_);
    Observable loops{{},
                     {static_cast<std::uint64_t>(most_r_), static_cast<std::uint64_t>(most_t_)}};
    for (const Scalars& row : wilson_loops(links, most_r_, most_t_))
      loops.values.insert(loops.values.end(), row.begin(), row.end());
    return {{"wilson_loops", loops}};
  }

  void summarize(Summary& summary, const Samples& samples) const override {
    const std::vector<Scalars> loops = samples.reals({"wilson_loops"});
    Figure effective{"Effective potentials", "time t", "log W(r, t) / W(r, t + 1)"};
    Figure means{"Wilson loops", "time t", "W(r, t)", Figure::Style::logarithmic};
    Curve potential{"V(r)"};
    for (int r = 1; r <= most_r_; ++r) {
      // A loop of no extent in time is 1.
      const auto loops_at_r = [&](const Scalars& all) {
        const auto row = all.begin() + std::ptrdiff_t{r - 1} * most_t_;
        Scalars w(row, row + most_t_);
        w.insert(w.begin(), 1);
        return w;
      };
      means.curves.push_back(
          curve_of(formatted("r = {}", r), derive(loops, loops_at_r), 1, most_t_));
      const std::vector<Derived> energies =
          derive(loops, [&](const Scalars& all) { return log_masses(loops_at_r(all), most_t_); });
      const Plateau fit = add_fit(summary, effective, formatted("V({})", r), "", energies, 1,
                                  last_clear_time(energies, 1), fit_);
      potential.x.push_back(r);
      potential.y.push_back(fit.constant.mean);
      potential.errors.push_back(fit.constant.error);
    }
    summary.figures = {
        {"Static potential", "distance r / a", "a V", Figure::Style::points, {potential}},
        effective,
        means};
  }

 private:
  RunTable table_;
  int most_r_;
  int most_t_;
  std::optional<std::pair<int, int>> fit_;
  StoutParameters stout_;
};

}  // namespace

MeasurementKind gauge_kind() { return {{"stout_steps", "stout_rho"}, read_as<GaugeMeans>}; }

MeasurementKind flow_kind() {
  return {{"time", "interval", "step", "tolerance", "reference"}, read_as<FlowMeasurement>};
}

MeasurementKind wilson_loops_kind() {
  return {{"r", "t", "smear_links", "fit"}, read_as<WilsonLoopMeasurement>};
}

}  // namespace latko::detail
