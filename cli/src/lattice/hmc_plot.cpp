#include "hmc_plot.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <latko/core/detail/report/text.hpp>

namespace latko::cli {
namespace {

using detail::PlotPoint;

/// Keeps the lowest and the highest point of each stretch, which is all that a plot can show.
std::vector<PlotPoint> thinned(const std::vector<PlotPoint>& points) {
  constexpr std::ptrdiff_t kStretches = 1000;
  const auto count = static_cast<std::ptrdiff_t>(points.size());
  if (count <= 2 * kStretches) return points;
  std::vector<PlotPoint> kept;
  for (std::ptrdiff_t i = 0; i < kStretches; ++i) {
    const auto [low, high] = std::minmax_element(
        points.begin() + i * count / kStretches, points.begin() + (i + 1) * count / kStretches,
        [](const PlotPoint& a, const PlotPoint& b) { return a.y < b.y; });
    kept.insert(kept.end(), {*std::min(low, high), *std::max(low, high)});
  }
  return kept;
}

/// Round numbers from 0 on, which keeps the axis linear.
std::vector<detail::PlotTick> trajectory_ticks(double last) {
  constexpr int kMostTicks = 6;
  std::int64_t step = 1;
  for (int i = 0; static_cast<double>(kMostTicks * step) < last; ++i)
    step = i % 3 == 1 ? step * 5 / 2 : step * 2;
  std::vector<detail::PlotTick> ticks;
  for (std::int64_t at = 0; static_cast<double>(at) <= last; at += step)
    ticks.push_back({static_cast<double>(at), std::to_string(at)});
  return ticks;
}

}  // namespace

detail::LinePlot history_plot(std::string title, std::string y_label,
                              std::vector<detail::PlotSeries> series) {
  double last = 1;
  std::size_t longest = 0;
  for (detail::PlotSeries& one : series) {
    if (!one.points.empty()) last = std::max(last, one.points.back().x);
    longest = std::max(longest, one.points.size());
    one.points = thinned(one.points);
  }
  constexpr std::size_t kMostMarkers = 40;
  return {std::move(title),  "trajectory",           std::move(y_label),
          std::move(series), trajectory_ticks(last), longest <= kMostMarkers};
}

std::vector<detail::LinePlot> history_plots(const RunResult& result) {
  const int left_out = static_cast<int>(result.history.size()) - result.averaged;
  std::vector<PlotPoint> plaquettes;
  std::vector<PlotPoint> deviations;
  std::vector<PlotPoint> tested;
  std::vector<PlotPoint> warm_up;
  for (const Trajectory& entry : result.history) {
    const auto x = static_cast<double>(entry.number);
    plaquettes.push_back({x, entry.plaquette});
    if (entry.number > left_out && !std::isnan(result.plaquette.mean))
      deviations.push_back({x, entry.plaquette - result.plaquette.mean});
    if (!entry.is_heat_bath()) (entry.is_warm_up ? warm_up : tested).push_back({x, entry.dh});
  }
  std::vector<detail::LinePlot> plots;
  const auto add = [&](const std::string& title, const char* name,
                       const std::vector<PlotPoint>& points) {
    if (!points.empty()) plots.push_back(history_plot(title, name, {{name, points}}));
  };
  add("Plaquette", "plaquette", plaquettes);
  // An axis includes zero, beside which the fluctuations would not show.
  add(fmt::format("Averaged plaquettes, about their mean of {:.7g}", result.plaquette.mean),
      "plaquette - mean", deviations);
  // The warm-up's ΔH is far larger.
  add("dH", "dH", tested);
  add("dH of the warm-up", "dH", warm_up);
  return plots;
}

std::string history_page(const GaugeMetadata& metadata,
                         const std::vector<detail::LinePlot>& plots) {
  using detail::escape_markup;
  std::string page = fmt::format(
      "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
      "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
      "style-src 'unsafe-inline'\">\n"
      "<title>History of {0}</title>\n"
      "<style>body {{ font-family: sans-serif; margin: 2em }} td {{ padding-right: 1em }}\n"
      "svg {{ display: block; margin-top: 1em; max-width: 100%; height: auto }}</style></head>\n"
      "<body>\n<h1>History of {0}</h1>\n<table>\n",
      escape_markup(metadata.value_of(kEnsembleLabelKey)));
  for (const auto& [key, value] : metadata.keys)
    page +=
        fmt::format("<tr><td>{}</td><td>{}</td></tr>\n", escape_markup(key), escape_markup(value));
  page += "</table>\n";
  for (const detail::LinePlot& plot : plots) page += detail::to_svg(plot);
  return page + "</body></html>\n";
}

}  // namespace latko::cli
