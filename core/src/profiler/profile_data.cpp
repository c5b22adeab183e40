// The profile for scripts: kernels.csv and profile.json.

#include <algorithm>

#include <nlohmann/json.hpp>

#include <latko/core/detail/device/system_report.hpp>
#include <latko/core/detail/report/csv.hpp>

#include "profile_report.hpp"

namespace latko::detail {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

Json if_known(double value) { return value > 0 ? Json(value) : Json(); }

Json with_split(Json object, const TimeSplit& split) {
  object.update({{"kernel_seconds", split.kernels},
                 {"copy_seconds", split.copies},
                 {"mpi_wait_seconds", split.mpi_wait},
                 {"io_seconds", split.io},
                 {"unaccounted_seconds", split.unaccounted}});
  return object;
}

Json kernel_json(const KernelResult& kernel) {
  const KernelProfile& total = kernel.total;
  const double giga_seconds = 1e9 * total.seconds;
  return {{"kernel", kernel.name},
          {"launches", total.launches},
          {"seconds", total.seconds},
          {"gflops", if_known(giga_seconds > 0 ? total.flops / giga_seconds : 0)},
          {"gbs", if_known(giga_seconds > 0 ? total.bytes / giga_seconds : 0)},
          {"roofline_fraction", if_known(kernel.roofline_fraction)},
          {"least_seconds", kernel.spread.least},
          {"most_seconds", kernel.spread.most},
          {"source", kernel.is_application ? "application" : "latko"},
          {"tunable", kernel.is_tunable}};
}

Json kernels_json(const ProfileResult& profile) {
  Json rows = Json::array();
  for (const KernelResult& kernel : profile.kernels) rows.push_back(kernel_json(kernel));
  return rows;
}

}  // namespace

std::string kernels_csv(const ProfileResult& profile) {
  // A profile without kernels has the head too.
  const Json blank = kernel_json({});
  std::vector<std::string> columns;
  for (const auto& column : blank.items()) columns.push_back(column.key());
  return to_csv(kernels_json(profile), columns);
}

std::string profile_json(const ProfileResult& profile) {
  Json all{{"format_version", kFormatVersion},
           {"title", profile.title},
           {"system", system_json<Json>(profile.system, static_cast<int>(profile.ranks.size()))},
           {"triad_gbs", if_known(profile.ceilings.bytes / 1e9)},
           {"double_gflops", if_known(profile.ceilings.double_flops / 1e9)},
           {"findings", profile.findings}};
  for (const char* list : {"phases", "kernels", "copies", "ranks"}) all[list] = Json::array();
  for (const PhaseResult& phase : profile.phases) {
    all["phases"].push_back(with_split({{"path", phase.path},
                                        {"depth", phase.depth},
                                        {"calls", phase.calls},
                                        {"seconds", phase.seconds},
                                        {"least_seconds", phase.spread.least},
                                        {"most_seconds", phase.spread.most}},
                                       phase.split));
  }
  all["kernels"] = kernels_json(profile);
  for (const CopyResult& copies : profile.copies) {
    std::string route = name_of(copies.route);
    std::replace(route.begin(), route.end(), ' ', '_');
    all["copies"].push_back({{"region", copies.region},
                             {"route", route},
                             {"count", copies.total.count},
                             {"sums", copies.sums},
                             {"bytes", copies.total.bytes},
                             {"seconds", copies.total.seconds}});
  }
  for (const RankResult& rank : profile.ranks) {
    all["ranks"].push_back(with_split({{"seconds", rank.seconds},
                                       {"peak_device_bytes", rank.peak_device_bytes},
                                       {"peak_resident_bytes", rank.peak_resident_bytes}},
                                      rank.split));
  }
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace latko::detail
