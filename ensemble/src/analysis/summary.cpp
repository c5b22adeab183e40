#include <latko/ensemble/summary.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <latko/core/detail/report/html_page.hpp>
#include <latko/core/detail/report/svg_plot.hpp>

namespace latko {
namespace {

using detail::element;

std::string figure_svg(const Figure& figure) {
  detail::LinePlot plot{figure.title, figure.x_label, figure.y_label};
  plot.has_markers = figure.style != Figure::Style::line;
  plot.is_linear = figure.style != Figure::Style::logarithmic;
  for (const Curve& curve : figure.curves) {
    detail::PlotSeries& series = plot.series.emplace_back(detail::PlotSeries{curve.name, {}});
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
      const double y = plot.is_linear ? curve.y[i] : std::abs(curve.y[i]);
      if (plot.is_linear || y > 0)
        series.points.push_back({curve.x[i], y, curve.errors.empty() ? 0 : curve.errors[i]});
    }
    if (!curve.fit) continue;
    const Estimate& constant = curve.fit->constant;
    series.fit = {{1.0 * curve.fit->first, constant.mean, constant.error},
                  {1.0 * curve.fit->last, constant.mean, constant.error}};
    series.name += ": " + with_error(constant) + (curve.fit->is_flat ? "" : ", no plateau");
  }
  return to_svg(plot);
}

std::string quantities_html(const Summary& summary) {
  std::string html = "<div class='wide'><table>\n";
  const char* cell = "th";
  for (const std::vector<std::string>& row : table_of(summary)) {
    html += "<tr>";
    for (const std::string& text : row) html += element(cell, text, " class='text'");
    html += "</tr>\n";
    cell = "td";
  }
  return html + "</table></div>\n";
}

}  // namespace

std::string with_error(const Estimate& estimate) {
  const auto [mean, error, time] = estimate;
  if (!std::isfinite(mean)) return "none";
  if (!std::isfinite(error) || error <= 1e-12 * std::abs(mean) || error == 0)
    return fmt::format("{:.7g}", mean);
  // Two digits of the error, once that is rounded.
  const int decimals = 1 - static_cast<int>(std::floor(std::log10(error / 0.995)));
  if (decimals > 9 || decimals < 0) return fmt::format("{:.6g} +- {:.2g}", mean, error);
  if (decimals == 1) return fmt::format("{:.1f}({:.1f})", mean, error);
  return fmt::format("{:.{}f}({:.0f})", mean, decimals, error * std::pow(10.0, decimals));
}

std::vector<std::vector<std::string>> table_of(const Summary& summary) {
  std::vector<std::vector<std::string>> rows{{"quantity", "value", "autocorrelation time", "fit"}};
  for (const Quantity& quantity : summary.quantities) {
    const double time = quantity.estimate.autocorrelation_time;
    std::string fit;
    if (quantity.fit && std::isfinite(quantity.estimate.mean)) {
      fit = fmt::format("t = {} to {}{}", quantity.fit->first, quantity.fit->last,
                        quantity.fit->is_flat ? "" : ", no plateau");
    }
    rows.push_back({quantity.name, with_error(quantity.estimate),
                    std::isfinite(time) ? fmt::format("{:.1f}", time) : "", fit});
  }
  return rows;
}

std::string summaries_html(const std::vector<Summary>& summaries) {
  std::string html;
  for (const Summary& summary : summaries) {
    html += element(
        "h2", fmt::format("{}, on {} configuration(s)", summary.name, summary.configurations));
    html += "\n<details><summary>Settings</summary>" + element("pre", summary.settings) +
            "</details>\n";
    for (const std::string& note : summary.notes)
      html += element("p", "Note: " + note + ".") + "\n";
    if (!summary.quantities.empty()) html += quantities_html(summary);
    for (const Figure& figure : summary.figures) html += figure_svg(figure);
  }
  return html;
}

}  // namespace latko
