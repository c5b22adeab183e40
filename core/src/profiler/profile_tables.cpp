// The tables that the summary and the HTML report share, and the summary.

#include <algorithm>
#include <array>
#include <functional>

#include <fmt/format.h>

#include <latko/core/detail/device/system_report.hpp>
#include <latko/core/detail/report/text.hpp>

#include "profile_report.hpp"

namespace latko {
namespace detail {
namespace {

using Row = std::vector<std::string>;

std::string rate_text(double amount, double seconds) {
  return amount > 0 && seconds > 0 ? fmt::format("{:.1f}", amount / seconds / 1e9) : "-";
}

std::string spread_text(const Spread& spread) {
  return seconds_text(spread.least) + " to " + seconds_text(spread.most);
}

/// Drops the last column, which is the spread, if there is none.
Table for_ranks(Table table, const ProfileResult& profile) {
  for (Row& row : table.rows) row.resize(row.size() - (profile.ranks.size() > 1 ? 0 : 1));
  return table;
}

std::string cut_title(const char* title, std::size_t rows, std::size_t most_rows) {
  return rows <= most_rows ? title
                           : fmt::format("{}: the longest {} of {}", title, most_rows, rows);
}

Table phase_table(const ProfileResult& profile) {
  Table table{"Phases",
              {{"phase", "time", "share", "calls", "kernels", "copies", "MPI wait", "I/O",
                "unaccounted", "over ranks"}}};
  for (const PhaseResult& phase : profile.phases) {
    const TimeSplit& split = phase.split;
    table.rows.push_back(
        {std::string(2 * static_cast<std::size_t>(phase.depth), ' ') + phase.name,
         seconds_text(phase.seconds), percent_text(phase.seconds, profile.phases[0].seconds),
         std::to_string(phase.calls), seconds_text(split.kernels), seconds_text(split.copies),
         seconds_text(split.mpi_wait), seconds_text(split.io), seconds_text(split.unaccounted),
         spread_text(phase.spread)});
  }
  return for_ranks(table, profile);
}

Table kernel_table(const ProfileResult& profile, std::size_t most_rows) {
  Table table{cut_title("Kernels", profile.kernels.size(), most_rows),
              {{"kernel", "time", "share", "launches", "each", "GB/s", "GFLOP/s", "of roofline",
                "over ranks"}}};
  for (const KernelResult& kernel : profile.kernels) {
    if (table.rows.size() > most_rows) break;
    const KernelProfile& total = kernel.total;
    table.rows.push_back(
        {kernel.name, seconds_text(total.seconds),
         percent_text(total.seconds, profile.phases[0].seconds), std::to_string(total.launches),
         seconds_text(total.seconds / static_cast<double>(total.launches)),
         rate_text(total.bytes, total.seconds), rate_text(total.flops, total.seconds),
         kernel.roofline_fraction > 0 ? percent_text(kernel.roofline_fraction, 1) : "-",
         spread_text(kernel.spread)});
  }
  return for_ranks(table, profile);
}

Table copy_table(const ProfileResult& profile, std::size_t most_rows) {
  Table table{cut_title("Copies", profile.copies.size(), most_rows),
              {{"route", "region", "count", "of them sums", "bytes", "time"}},
              2};
  const auto add = [&](const CopyResult& copies) {
    table.rows.push_back({name_of(copies.route), copies.region, std::to_string(copies.total.count),
                          std::to_string(copies.sums),
                          bytes_text(static_cast<double>(copies.total.bytes)),
                          seconds_text(copies.total.seconds)});
  };
  for (const CopyRoute route : {CopyRoute::host_to_device, CopyRoute::device_to_host,
                                CopyRoute::device_to_device, CopyRoute::host_to_host})
    add(copies_along(profile, route));
  for (std::size_t i = 0; i < std::min(most_rows, profile.copies.size()); ++i)
    add(profile.copies[i]);
  return table;
}

Table rank_table(const ProfileResult& profile) {
  const bool are_several = profile.ranks.size() > 1;
  Table table{"Totals", {are_several ? Row{"", "least", "mean", "most", "on rank"} : Row{"", ""}}};
  const auto add = [&](const char* name, std::string (*text)(double),
                       const std::function<double(const RankResult&)>& value_of) {
    std::vector<double> values;
    double sum = 0;
    for (const RankResult& rank : profile.ranks) sum += values.emplace_back(value_of(rank));
    const auto most = std::max_element(values.begin(), values.end());
    Row row{name, text(*std::min_element(values.begin(), values.end())),
            text(sum / static_cast<double>(values.size())), text(*most),
            std::to_string(most - values.begin())};
    row.resize(table.rows[0].size());
    table.rows.push_back(row);
  };
  add("kernels", seconds_text, [](const RankResult& rank) { return rank.split.kernels; });
  add("copies", seconds_text, [](const RankResult& rank) { return rank.split.copies; });
  add("MPI wait", seconds_text, [](const RankResult& rank) { return rank.split.mpi_wait; });
  add("I/O", seconds_text, [](const RankResult& rank) { return rank.split.io; });
  add("unaccounted", seconds_text, [](const RankResult& rank) { return rank.split.unaccounted; });
  add("peak device memory", bytes_text, &RankResult::peak_device_bytes);
  add("peak host memory", bytes_text, &RankResult::peak_resident_bytes);
  return table;
}

}  // namespace

const char* name_of(CopyRoute route) {
  constexpr std::array<const char*, 4> kNames{"host to device", "device to host",
                                              "device to device", "host to host"};
  return kNames[static_cast<int>(route)];
}

std::string percent_text(double part, double whole) {
  return fmt::format("{:.1f}%", whole > 0 ? 100 * part / whole : 0);
}

std::vector<Row> setting_of(const ProfileResult& profile) {
  const Ceilings& ceilings = profile.ceilings;
  std::vector<Row> rows = system_rows(profile.system, static_cast<int>(profile.ranks.size()));
  rows.push_back(
      {"ceilings", ceilings.bytes > 0
                       ? fmt::format("{:.1f} GB/s, and {:.0f} GFLOP/s in double, for a rank",
                                     ceilings.bytes / 1e9, ceilings.double_flops / 1e9)
                       : "not measured"});
  return rows;
}

std::vector<Table> tables_of(const ProfileResult& profile, std::size_t most_rows) {
  return {phase_table(profile), kernel_table(profile, most_rows), copy_table(profile, most_rows),
          rank_table(profile)};
}

}  // namespace detail

CopyResult copies_along(const ProfileResult& profile, CopyRoute route) {
  CopyResult all{"(all)", route};
  for (const CopyResult& copies : profile.copies) {
    if (copies.route != route) continue;
    all.total.count += copies.total.count;
    all.total.bytes += copies.total.bytes;
    all.total.seconds += copies.total.seconds;
    all.sums += copies.sums;
  }
  return all;
}

std::string summary_of(const ProfileResult& profile) {
  constexpr std::size_t kMostRows = 12;
  std::string text = "Profile of " + detail::printable(profile.title) + "\n";
  text += detail::aligned(detail::setting_of(profile), 2);
  for (const detail::Table& table : detail::tables_of(profile, kMostRows))
    text += "\n" + table.title + "\n" + detail::aligned(table.rows, table.text_columns);
  text += profile.findings.empty() ? "\nNothing stands out.\n" : "\nFindings\n";
  for (const std::string& finding : profile.findings) text += "  - " + finding + "\n";
  return text;
}

}  // namespace latko
