// report.html, which has no script and loads nothing.

#include <algorithm>

#include <fmt/format.h>

#include <latko/core/detail/report/svg_plot.hpp>
#include <latko/core/detail/report/text.hpp>

#include "profile_report.hpp"

namespace latko::detail {
namespace {

constexpr std::size_t kMostRows = 100;
constexpr std::size_t kMostBars = 16;

constexpr const char* kStyle = R"(
body { font: 15px/1.45 sans-serif; color: #222; background: #fff; max-width: 960px;
       margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ccc; }
svg { max-width: 100%; height: auto; display: block; margin: 1em 0; }
dl { display: grid; grid-template-columns: max-content auto; gap: 0 1.5em; }
dt { color: #555; } dd { margin: 0; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 9px; text-align: right; white-space: pre; }
.text { text-align: left; }
tbody tr:nth-child(odd) { background: #f3f3f3; }
)";

std::string element(const char* tag, const std::string& text, const char* attributes = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, attributes, escape_markup(text));
}

std::string table_html(const Table& table) {
  std::string html = "<div class='wide'><table><thead>\n";
  for (const auto& row : table.rows) {
    const bool is_head = &row == table.rows.data();
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i)
      html += element(is_head ? "th" : "td", row[i], i < table.text_columns ? " class='text'" : "");
    html += is_head ? "</tr>\n</thead><tbody>\n" : "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

BarPlot split_plot(const char* title) {
  return {title, {"kernels", "copies", "MPI wait", "I/O", "unaccounted"}};
}

PlotBar split_bar(std::string name, const TimeSplit& split, double seconds) {
  return {std::move(name),
          {split.kernels, split.copies, split.mpi_wait, split.io, split.unaccounted},
          seconds_text(seconds)};
}

std::string phase_plot(const ProfileResult& profile) {
  BarPlot plot = split_plot("Phases of at least 1% of the time");
  for (const PhaseResult& phase : profile.phases) {
    if (phase.seconds >= 0.01 * profile.phases[0].seconds && plot.bars.size() < 2 * kMostBars)
      plot.bars.push_back(split_bar(phase.path, phase.split, phase.seconds));
  }
  return to_svg(plot);
}

std::string kernel_plot(const ProfileResult& profile) {
  BarPlot plot{"The longest kernels", {}};
  for (const KernelResult& kernel : profile.kernels) {
    const double seconds = kernel.total.seconds;
    if (plot.bars.size() == kMostBars) break;
    plot.bars.push_back(
        {kernel.name,
         {seconds},
         seconds_text(seconds) + ", " + percent_text(seconds, profile.phases[0].seconds)});
  }
  return plot.bars.empty() ? "" : to_svg(plot);
}

std::string roofline_plot(const ProfileResult& profile) {
  const Ceilings& ceilings = profile.ceilings;
  if (ceilings.bytes == 0) return {};
  LinePlot plot{"Roofline (a kernel whose data stay in cache can lie above it)", "flops a byte",
                "GFLOP/s"};
  const double ridge = ceilings.double_flops / ceilings.bytes;
  double least = ridge / 4;
  double most = ridge * 4;
  for (const KernelResult& kernel : profile.kernels) {
    const KernelProfile& total = kernel.total;
    if (total.flops == 0 || total.bytes == 0 || plot.series.size() == 12) continue;
    const double intensity = total.flops / total.bytes;
    plot.series.push_back({kernel.name, {{intensity, total.flops / total.seconds / 1e9}}});
    least = std::min(least, intensity / 2);
    most = std::max(most, intensity * 2);
  }
  if (plot.series.empty()) return {};
  PlotSeries roof{"ceilings, in double precision", {}, true};
  for (const double intensity : {least, ridge, most})
    roof.points.push_back({intensity, std::min(intensity, ridge) * ceilings.bytes / 1e9});
  plot.series.push_back(roof);
  return to_svg(plot);
}

std::string rank_plot(const ProfileResult& profile) {
  const std::size_t ranks = profile.ranks.size();
  if (ranks == 1) return {};
  const std::size_t stride = (ranks + kMostBars - 1) / kMostBars;
  BarPlot plot = split_plot(stride == 1 ? "Each rank" : "A sample of the ranks");
  for (std::size_t i = 0; i < ranks; i += stride) {
    const RankResult& rank = profile.ranks[i];
    plot.bars.push_back(split_bar(fmt::format("rank {}", i), rank.split, rank.seconds));
  }
  return to_svg(plot);
}

}  // namespace

std::string report_html(const ProfileResult& profile) {
  const std::string title = "Profile of " + profile.title;
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
      "{}\n<style>{}</style></head>\n<body>\n{}\n<dl>\n",
      element("title", title), kStyle, element("h1", title));
  for (const auto& row : setting_of(profile))
    html += element("dt", row[0]) + element("dd", row[1]) + "\n";
  html += "</dl>\n<h2>Findings</h2>\n<ul>\n";
  for (const std::string& finding : profile.findings) html += element("li", finding) + "\n";
  html += profile.findings.empty() ? "<li>Nothing stands out.</li></ul>\n" : "</ul>\n";

  const std::vector<Table> tables = tables_of(profile, kMostRows);
  const std::vector<std::string> plots{
      phase_plot(profile), kernel_plot(profile) + roofline_plot(profile), "", rank_plot(profile)};
  for (std::size_t i = 0; i < tables.size(); ++i)
    html += element("h2", tables[i].title) + "\n" + plots.at(i) + table_html(tables[i]);
  return html + "</body></html>\n";
}

}  // namespace latko::detail
