// What stands out in a profile. docs/profiling.md lists the thresholds.

#include <algorithm>

#include <fmt/format.h>

#include <latko/core/config.hpp>
#include <latko/core/detail/report/text.hpp>

#include "profile_report.hpp"

namespace latko::detail {
namespace {

using Findings = std::vector<std::string>;

constexpr std::int64_t kMany = 100;
constexpr double kLargeShare = 0.1;

void find_small_copies(Findings& findings, const ProfileResult& profile) {
  constexpr double kSmallBytes = 16384;
  for (const CopyResult& copies : profile.copies) {
    const std::int64_t count = copies.total.count - copies.sums;
    const double mean =
        static_cast<double>(copies.total.bytes) / static_cast<double>(copies.total.count);
    // A GPU overlaps the copies within itself with its kernels.
    if (kOnGpu && copies.route == CopyRoute::device_to_device) continue;
    if (count < kMany || mean >= kSmallBytes) continue;
    findings.push_back(fmt::format(
        "Many small copies: '{}' makes {} from {}, of {} on average, in {}. On a GPU each costs "
        "microseconds whatever its size, so merge them or keep the data on the device.",
        copies.region, count, name_of(copies.route), bytes_text(mean),
        seconds_text(copies.total.seconds)));
  }
}

void find_short_launches(Findings& findings, const ProfileResult& profile) {
  constexpr double kShortSeconds = 1e-5;
  KernelProfile total;
  const KernelResult* commonest = nullptr;
  for (const KernelResult& kernel : profile.kernels) {
    if (kernel.total.seconds > kShortSeconds * static_cast<double>(kernel.total.launches)) continue;
    total.launches += kernel.total.launches;
    total.seconds += kernel.total.seconds;
    if (commonest == nullptr || kernel.total.launches > commonest->total.launches)
      commonest = &kernel;
  }
  const double kernel_seconds = profile.phases[0].split.kernels;
  if (commonest == nullptr || total.launches < kMany ||
      total.seconds < kLargeShare * kernel_seconds)
    return;
  findings.push_back(fmt::format(
      "Launches too small to fill the device: {} last under {} each, and make up {} of the kernel "
      "time. The commonest is '{}'. Fuse them, or give a rank more work.",
      total.launches, seconds_text(kShortSeconds), percent_text(total.seconds, kernel_seconds),
      commonest->name));
}

void find_slow_kernels(Findings& findings, const ProfileResult& profile) {
  constexpr double kLowFraction = 0.2;
  const double whole = profile.phases[0].seconds;
  for (const KernelResult& kernel : profile.kernels) {
    const double fraction = kernel.roofline_fraction;
    if (kernel.total.seconds < kLargeShare * whole || fraction == 0 || fraction > kLowFraction)
      continue;
    findings.push_back(fmt::format("'{}' takes {} of the time, and reaches {} of the roofline.",
                                   kernel.name, percent_text(kernel.total.seconds, whole),
                                   percent_text(fraction, 1)));
  }
}

void find_large_shares(Findings& findings, const ProfileResult& profile) {
  const PhaseResult& whole = profile.phases[0];
  const auto add = [&](double seconds, const char* subject, const std::string& rest) {
    if (seconds > kLargeShare * whole.seconds)
      findings.push_back(
          fmt::format("{} {} of the time{}.", subject, percent_text(seconds, whole.seconds), rest));
  };
  if (!profile.copies.empty()) {
    const CopyResult& longest = profile.copies[0];
    add(whole.split.copies, "Copies take",
        fmt::format(", most of all from {} in '{}'", name_of(longest.route), longest.region));
  }
  add(whole.split.mpi_wait, "Waiting for MPI takes", "");
  add(whole.split.io, "I/O takes", "");
  const auto least_explained = std::max_element(profile.phases.begin(), profile.phases.end(),
                                                [](const PhaseResult& a, const PhaseResult& b) {
                                                  return a.own_unaccounted < b.own_unaccounted;
                                                });
  add(whole.split.unaccounted, "Host code and gaps between launches take",
      fmt::format(", most of all in '{}' ({})", least_explained->path,
                  seconds_text(least_explained->own_unaccounted)));
}

void find_imbalance(Findings& findings, const ProfileResult& profile) {
  const auto [least, most] = std::minmax_element(
      profile.ranks.begin(), profile.ranks.end(),
      [](const RankResult& a, const RankResult& b) { return a.split.kernels < b.split.kernels; });
  if (most->split.kernels - least->split.kernels <= kLargeShare * most->seconds) return;
  findings.push_back(
      fmt::format("The load is uneven: rank {} spends {} in kernels, and rank {} only {}.",
                  most - profile.ranks.begin(), seconds_text(most->split.kernels),
                  least - profile.ranks.begin(), seconds_text(least->split.kernels)));
}

}  // namespace

std::vector<std::string> findings_of(const ProfileResult& profile) {
  Findings findings;
  find_large_shares(findings, profile);
  find_slow_kernels(findings, profile);
  find_small_copies(findings, profile);
  find_short_launches(findings, profile);
  find_imbalance(findings, profile);
  return findings;
}

}  // namespace latko::detail
