#include "summary_report.hpp"

#include <fmt/format.h>

#include <latko/core/detail/report/text.hpp>

namespace latko::cli {
namespace {

Json quantity_json(const Quantity& quantity) {
  Json json{{"mean", quantity.estimate.mean},
            {"error", quantity.estimate.error},
            {"autocorrelation_time", quantity.estimate.autocorrelation_time}};
  if (quantity.fit) {
    json["fit"] = {quantity.fit->first, quantity.fit->last};
    json["plateau"] = quantity.fit->is_flat;
  }
  return json;
}

}  // namespace

void add_summaries(Report& report, const std::vector<Summary>& summaries) {
  for (const Summary& summary : summaries) {
    Json& json = report.json["measurements"][summary.name];
    json = {{"configurations", summary.configurations},
            {"settings", summary.settings},
            {"quantities", Json::object()},
            {"figures", Json::object()},
            {"notes", summary.notes}};
    for (const Quantity& quantity : summary.quantities)
      json["quantities"][quantity.name] = quantity_json(quantity);
    for (const Figure& figure : summary.figures) {
      for (const Curve& curve : figure.curves)
        json["figures"][figure.title][curve.name] = {
            {"x", curve.x}, {"y", curve.y}, {"error", curve.errors}};
    }
    report.text += fmt::format("\n{}, on {} configuration(s)\n", detail::printable(summary.name),
                               summary.configurations);
    if (!summary.quantities.empty()) report.text += detail::aligned(table_of(summary), 4);
    for (const std::string& note : summary.notes) report.text += "  note: " + note + "\n";
  }
}

std::string as_duration(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace latko::cli
