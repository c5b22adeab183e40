#include "sweep_plots.hpp"

#include <algorithm>
#include <sstream>

#include <latko/core/detail/report/svg_plot.hpp>

namespace latko::cli {
namespace {

struct PlotKind {
  const char* file;
  const char* title;
  const char* column;
  const char* unit;
  std::vector<std::string> groups;
};

/// A number, or the volume of a size such as 8x8x8x16. Negative for other text.
double amount_of(const std::string& value) {
  std::istringstream text(value);
  text.imbue(std::locale::classic());
  double product = 1;
  for (double factor = 0; text >> factor;) {
    product *= factor;
    if (text.eof()) return product;
    if (text.get() != 'x') break;
  }
  return -1;
}

/// At their amounts if all have one, and else in their order.
std::vector<detail::PlotTick> ticks_of(const SweepVariable& variable) {
  const auto& values = variable.values;
  const bool are_amounts = std::all_of(
      values.begin(), values.end(), [](const std::string& value) { return amount_of(value) >= 0; });
  std::vector<detail::PlotTick> ticks;
  ticks.reserve(values.size());
  for (const std::string& value : values) {
    ticks.push_back({are_amounts ? amount_of(value) : static_cast<double>(ticks.size()),
                     value.empty() ? "(none)" : value});
  }
  return ticks;
}

std::string plot_of(const SweepPlan& plan, const Json& rows, const PlotKind& kind) {
  const SweepVariable& first = plan.variables[0];
  detail::LinePlot plot{kind.title, first.name, kind.unit, {}, ticks_of(first)};
  std::map<std::string, std::size_t> places;
  for (const Json& row : rows) {
    const double figure = row.value(kind.column, 0.0);
    const std::string group = row["group"];
    if (figure <= 0 || std::count(kind.groups.begin(), kind.groups.end(), group) == 0) continue;
    const auto [place, is_new] = places.try_emplace(series_of(plan, row), plot.series.size());
    if (is_new) plot.series.push_back({place->first, {}});
    const std::size_t tick = (row["run"].get<std::size_t>() - 1) % first.values.size();
    plot.series[place->second].points.push_back({plot.x_ticks[tick].position, figure});
  }
  for (detail::PlotSeries& series : plot.series) {
    std::sort(series.points.begin(), series.points.end(),
              [](const detail::PlotPoint& a, const detail::PlotPoint& b) { return a.x < b.x; });
  }
  return plot.series.empty() ? "" : to_svg(plot);
}

}  // namespace

std::string series_of(const SweepPlan& plan, const Json& row) {
  std::string series = row["name"];
  for (std::size_t i = 1; i < plan.variables.size(); ++i) {
    const std::string& name = plan.variables[i].name;
    series += ", " + name + "=" + plan.points[row["run"].get<std::size_t>() - 1].values[i];
  }
  return series;
}

std::map<std::string, std::string> sweep_plots(const SweepPlan& plan, const Json& rows) {
  const bool has_cases =
      std::any_of(rows.begin(), rows.end(), [](const Json& row) { return row["group"] == "case"; });
  const std::string main = has_cases ? "case" : "run";
  std::map<std::string, std::string> plots;
  for (const PlotKind& kind : std::vector<PlotKind>{
           {"seconds.svg", "Time", "seconds", "seconds", {main}},
           {"speedup.svg", "Speed against that at the first value", "speedup", "ratio", {main}},
           {"gflops.svg", "Rate of arithmetic", "gflops", "GFLOP/s", {"case"}},
           {"gbs.svg", "Bandwidth", "gbs", "GB/s", {"case"}},
           {"activities.svg", "Time by activity", "seconds", "seconds", {"activity"}},
           {"phases.svg", "Time by phase", "seconds", "seconds", {"phase"}}})
    plots[kind.file] = plot_of(plan, rows, kind);
  return plots;
}

}  // namespace latko::cli
