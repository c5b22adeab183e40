#include "hmc_plot.hpp"

#include <algorithm>

#include <latko/core/detail/report/html_page.hpp>
#include <latko/core/detail/report/svg_plot.hpp>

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

std::string history_svg(const char* title, const char* name, const std::vector<PlotPoint>& points) {
  constexpr std::size_t kMostMarkers = 40;
  if (points.empty()) return "";
  detail::LinePlot plot{title, "trajectory", name, {{name, thinned(points)}}};
  plot.has_markers = points.size() <= kMostMarkers;
  plot.is_linear = true;
  return to_svg(plot);
}

}  // namespace

std::string history_page(const RunResult& result) {
  const int left_out = static_cast<int>(result.history.size()) - result.averaged;
  std::vector<PlotPoint> plaquettes;
  std::vector<PlotPoint> averaged;
  std::vector<PlotPoint> tested;
  std::vector<PlotPoint> warm_up;
  for (const Trajectory& entry : result.history) {
    const auto x = static_cast<double>(entry.number);
    plaquettes.push_back({x, entry.plaquette});
    if (entry.number > left_out) averaged.push_back({x, entry.plaquette});
    if (!entry.is_heat_bath()) (entry.is_warm_up ? warm_up : tested).push_back({x, entry.dh});
  }
  std::string body = "<dl>\n";
  for (const auto& [key, value] : result.metadata.keys)
    body += detail::element("dt", key) + detail::element("dd", value) + "\n";
  // Beside the warm-up's, the later fluctuations would not show.
  body += "</dl>\n" + history_svg("Plaquette", "plaquette", plaquettes) +
          history_svg("Averaged plaquettes", "plaquette", averaged) +
          history_svg("dH", "dH", tested) + history_svg("dH of the warm-up", "dH", warm_up);
  return detail::html_page("History of " + result.metadata.value_of(kEnsembleLabelKey),
                           body + summaries_html(result.summaries));
}

}  // namespace latko::cli
