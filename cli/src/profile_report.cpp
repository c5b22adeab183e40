#include "profile_report.hpp"

#include <utility>

#include <latko/core/error.hpp>

#include "output_files.hpp"

namespace latko::cli {
namespace {

constexpr const char* kKernelTable = "kernels.csv";

Json if_timed(double seconds) { return profile().timed ? Json(seconds) : Json(); }

Json to_json(const CopyProfile& copies) {
  return {{"count", copies.count}, {"bytes", copies.bytes}, {"seconds", if_timed(copies.seconds)}};
}

}  // namespace

ProfileReport::ProfileReport(std::optional<std::filesystem::path> folder, Communicator world)
    : folder_(std::move(folder)), world_(std::move(world)) {
  if (!folder_) return;
  world_.agree([&] {
    std::error_code error;
    if (world_.rank() == 0) std::filesystem::create_directories(*folder_, error);
    detail::require(!error, "cannot make the folder '", folder_->string(), "': ", error.message());
  });
  check_writable(*folder_ / kKernelTable, world_);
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
  if (!folder_) return;
  Json rows = Json::array();
  for (const auto& [label, kernel] : counters.kernels) {
    rows.push_back({{"kernel", label},
                    {"launches", kernel.launches},
                    {"seconds", kernel.seconds},
                    {"gflops", kernel.flops / kernel.seconds / 1e9},
                    {"gbs", kernel.bytes / kernel.seconds / 1e9}});
  }
  write_file(*folder_ / kKernelTable, to_csv(rows), world_);
}

}  // namespace latko::cli
