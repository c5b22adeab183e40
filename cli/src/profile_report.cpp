#include "profile_report.hpp"

#include <latko/core/error.hpp>

#include "csv.hpp"

namespace latko::cli {
namespace {

constexpr const char* kKernelTable = "kernels.csv";

Json if_timed(double seconds) { return profile().timed ? Json(seconds) : Json(); }

Json to_json(const CopyProfile& copies) {
  return {{"count", copies.count}, {"bytes", copies.bytes}, {"seconds", if_timed(copies.seconds)}};
}

}  // namespace

ProfileReport::ProfileReport(const std::optional<std::filesystem::path>& folder,
                             const Communicator& world) {
  if (!folder) return;
  world.agree([&] {
    std::error_code error;
    if (world.rank() == 0) std::filesystem::create_directories(*folder, error);
    detail::require(!error, "cannot make the folder '", folder->string(), "': ", error.message());
  });
  table_.emplace(*folder / kKernelTable, world);
  set_profile_timing(true);
}

void ProfileReport::finish(Report& report) const {
  synchronize();
  const Profile counters = profile();
  report.json["profile"] = {{"seconds", watch_.seconds()},
                            {"kernel_seconds", if_timed(counters.all_kernels.seconds)},
                            {"launches", counters.all_kernels.launches},
                            {"host_to_device", to_json(counters.host_to_device)},
                            {"device_to_host", to_json(counters.device_to_host)},
                            {"device_to_device", to_json(counters.device_to_device)},
                            {"messages", to_json(counters.messages)},
                            {"peak_device_bytes", counters.peak_device_bytes}};
  if (!table_) return;
  Json rows = Json::array();
  for (const auto& [label, kernel] : counters.kernels) {
    rows.push_back({{"kernel", label},
                    {"launches", kernel.launches},
                    {"seconds", kernel.seconds},
                    {"gflops", kernel.flops / kernel.seconds / 1e9},
                    {"gbs", kernel.bytes / kernel.seconds / 1e9}});
  }
  table_->commit(to_csv(rows));
}

}  // namespace latko::cli
