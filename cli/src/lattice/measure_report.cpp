#include "measure_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <latko/operators/gauge/gauge_loops.hpp>
#include <latko/operators/observables.hpp>

namespace latko::cli {
namespace {

void report_flow_steps(Report& report, const FlowOptions& options, const FlowHistory& history) {
  report.json["flow_step"] = history.step;
  report.json["flow_steps"] = history.steps;
  if (options.tolerance > 0) {
    report.json["flow_tolerance"] = options.tolerance;
    report.json["flow_rejected"] = history.rejected;
    report.text += fmt::format("adaptive steps      {} of up to {:.3g}, and {} rejected\n",
                               history.steps, history.step, history.rejected);
  } else if (!history.points.empty() &&
             2 * history.step < std::min(options.step, history.points[0].t)) {
    report.notes.push_back(
        fmt::format("so long a flow step is unstable, so it is {:g}", history.step));
  }
}

Json json_of(const GaugeSlices& slices) {
  return {{"energy", slices.energy_density},
          {"energy_plaquette", slices.plaquette_energy},
          {"topological_charge", slices.topological_charge}};
}

void report_flow_points(Report& report, const std::vector<FlowPoint>& points) {
  report.json["flow"] = Json::array();
  std::string table = fmt::format("\n{:>12}{:>20}{:>20}{:>20}\n", "t", "t^2 E", "t^2 E, plaquette",
                                  "topological charge");
  for (const FlowPoint& point : points) {
    report.json["flow"].push_back({{"t", point.t},
                                   {"t2E", point.t2E},
                                   {"t2E_plaquette", point.t2E_plaquette},
                                   {"topological_charge", point.topological_charge}});
    if (report.json.contains("slices"))
      report.json["flow"].back()["slices"] = json_of(point.slices);
    table += fmt::format("{:12g}{:20.12f}{:20.12f}{:20.12f}\n", point.t, point.t2E,
                         point.t2E_plaquette, point.topological_charge);
  }
  if (points.size() > 1) report.text += table;
}

void report_flow_scales(Report& report, const std::vector<FlowPoint>& points) {
  Scalars t;
  Scalars t2e;
  for (const FlowPoint& point : points) {
    t.push_back(point.t);
    t2e.push_back(point.t2E);
  }
  for (const auto& [name, scale] : {std::pair{"t0", flow_t0(t, t2e)}, {"w0", flow_w0(t, t2e)}}) {
    if (std::isnan(scale)) continue;
    report.json[name] = scale;
    report.text += fmt::format("{:20}{:.6f}, of this one field\n", name, scale);
  }
  if (!report.json.contains("t0") && !t2e.empty() && t2e.back() >= kFlowReference) {
    report.notes.push_back(fmt::format(
        "t^2 E passes {}, but the points are too far apart to give t0; shorten --flow-every",
        kFlowReference));
  }
}

}  // namespace

void report_observables(Report& report, const GaugeField& gauge, bool by_slice) {
  const Loops loops = GaugeLoops(gauge.geometry()).means(gauge, {1, 1});
  const std::complex<double> polyakov = polyakov_loop(gauge);
  const FieldStrengthSums sums = field_strength_sums(gauge);
  const double charge = sums.topological_charge;
  report.json.update({{"plaquette", loops.plaquette},
                      {"rectangle", loops.rectangle},
                      {"polyakov", {polyakov.real(), polyakov.imag()}},
                      {"topological_charge", charge}});
  report.text += fmt::format(
      "plaquette           {:.15f}\nrectangle           {:.15f}\nPolyakov loop       {:.15f} "
      "{:+.15f} i\ntopological charge  {:.15f}\n",
      loops.plaquette, loops.rectangle, polyakov.real(), polyakov.imag(), charge);
  if (!by_slice) return;
  const GaugeSlices& slices = sums.slices;
  report.json["slices"] = json_of(slices);
  report.text += fmt::format("\n{:>12}{:>20}{:>20}{:>20}\n", "time slice", "E", "E, plaquette",
                             "topological charge");
  for (std::size_t t = 0; t < slices.energy_density.size(); ++t) {
    report.text += fmt::format("{:12}{:20.12f}{:20.12f}{:20.12f}\n", t, slices.energy_density[t],
                               slices.plaquette_energy[t], slices.topological_charge[t]);
  }
  report.text += '\n';
}

void report_flow(Report& report, const FlowOptions& options, const FlowHistory& history) {
  const double t2e = history.points.empty() ? 0 : history.points.back().t2E;
  report.json["flow_time"] = options.time;
  report.json["t2E"] = t2e;
  report.text +=
      fmt::format("flow time           {}\nt^2 E               {:.15f}\n", options.time, t2e);
  report_flow_steps(report, options, history);
  report_flow_scales(report, history.points);
  report_flow_points(report, history.points);
}

void report_gauge_fixing(Report& report, GaugeCondition condition, const GaugeFixResult& result) {
  report.json["fix_functional"] = result.functional;
  report.json["fix_theta"] = result.theta;
  report.json["fix_iterations"] = result.iterations;
  report.text += fmt::format(
      "\n{} gauge, after {} iterations\nfunctional          {:.15f}\ntheta               {:.3e}\n",
      name_of(condition), result.iterations, result.functional, result.theta);
}

void report_wilson_loops(Report& report, const std::vector<Scalars>& loops) {
  report.json["wilson_loops"] = loops;
  report.text += fmt::format("\n{:>4}{:>4}{:>24}\n", "r", "t", "Wilson loop");
  for (std::size_t r = 0; r < loops.size(); ++r) {
    for (std::size_t t = 0; t < loops[r].size(); ++t)
      report.text += fmt::format("{:4}{:4}{:24.15e}\n", r + 1, t + 1, loops[r][t]);
  }
}

}  // namespace latko::cli
