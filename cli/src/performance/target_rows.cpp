#include "target_rows.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include <latko/core/config.hpp>
#include <latko/core/error.hpp>

namespace latko::cli {
namespace {

using detail::concat;
using Rows = std::vector<TargetRow>;
using Measure = decltype(TargetRow::measure);

constexpr std::array kPrecisions{"double", "single", "half"};
constexpr std::array kBlocks{5, 13, 23, 32};

/// One result of a benchmark.
struct Case {
  TargetRun run;
  std::string name;
  Json parameters = Json::object();

  Case with(const char* key, const Json& value) const {
    Case narrower = *this;
    narrower.parameters[key] = value;
    return narrower;
  }

  double value(TargetRuns& runs, const char* key) const {
    for (const Json& result : runs.json(run).at("results")) {
      Json wanted = result.at("parameters");
      wanted.update(parameters);
      if (result.at("case") == name && wanted == result.at("parameters")) return result.at(key);
    }
    throw Error(concat("'", run.arguments, "' gave no ", name, " for ", parameters.dump()));
  }

  Measure figure(const char* key, double factor = 1) const {
    return [*this, key, factor](TargetRuns& runs) { return factor * value(runs, key); };
  }

  /// The bytes that the machine could have streamed in the time for a site.
  double cost(TargetRuns& runs) const {
    return value(runs, "ns_per_site") * runs.json(run).at("triad_gbs").get<double>();
  }
};

Case bench(const std::string& name, const std::string& options = {}, int threads = 0) {
  return {{concat("bench ", name, " ", options), threads}, name};
}

// The analyser loses sight of a std::function's memory within a braced TargetRow.
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)

/// A row in microseconds for each precision in which QUDA has a figure.
void add_times(Rows& rows, const std::string& name, const Case& timed,
               const std::array<double, 3>& quda, double must, const std::array<double, 3>& aims) {
  for (std::size_t i = 0; i < kPrecisions.size(); ++i) {
    if (quda[i] == 0) continue;
    rows.push_back({concat(name, ", ", kPrecisions[i]), "us",
                    timed.with("precision", kPrecisions[i]).figure("seconds", 1e6), must * quda[i],
                    aims[i], quda[i]});
  }
}

void add_times(Rows& rows, const std::string& name, const Case& timed,
               const std::array<double, 3>& quda, double must, double aim) {
  add_times(rows, name, timed, quda, must, {aim * quda[0], aim * quda[1], aim * quda[2]});
}

void add_wilson_rows(Rows& rows) {
  const Case hop = bench("wilson");
  add_times(rows, "wilson, recon 18", hop.with("recon", 18), {312, 150}, 1, {280, 138});
  add_times(rows, "wilson, recon 12", hop.with("recon", 12), {248, 117, 68}, 1, {212, 105, 58});
  add_times(rows, "wilson 16^4",
            bench("wilson", "--size 16,16,16,16 --precision single --recon 12"), {0, 9.6}, 1.25,
            {0, 9});
  add_times(rows, "wilson, 12 sources", bench("wilson", "--rhs 12 --recon 12"), {1804, 805, 655}, 1,
            0.8);
  add_times(rows, "clover-schur", bench("clover-schur"), {692, 351}, 1, 0.95);
  add_times(rows, "mobius", bench("mobius"), {584, 266, 213}, 1, 0.85);
  add_times(rows, "mobius-schur", bench("mobius-schur"), {3484, 1538, 1280}, 1, 0.67);
  add_times(rows, "mobius-cg", bench("mobius-cg", "--precision single,half"), {0, 2513, 2029}, 0.9,
            0.6);
  add_times(rows, "mobius-cg 16^3x12",
            bench("mobius-cg", "--precision single,half --size 16,16,16,12"), {0, 419, 358}, 1,
            0.67);
  rows.push_back({"halo in z and t", "hops", bench("halo").figure("slowdown"), 1.25});
  for (const auto& [group, options] : {std::pair{"SU(2)", "--colors 2"},
                                       {"SU(2) adjoint", "--colors 2 --rep adjoint"},
                                       {"SU(3) adjoint", "--rep adjoint"}}) {
    const TargetRun run{concat("bench wilson fermion-force --precision double ", options)};
    for (const auto& [name, must] : {std::pair{"wilson", 80.0}, {"fermion-force", 60.0}}) {
      rows.push_back({concat(name, ", ", group),
                      "% of triad",
                      Case{run, name}.figure("roofline_fraction", 100),
                      must,
                      {},
                      {},
                      true});
    }
  }
}

void add_hisq_rows(Rows& rows) {
  // On a smooth field CG converges so fast that reliable updates would take most of its time.
  const TargetRun run{"bench hisq hisq-cg hisq-multishift --gauge random"};
  const Case hop{run, "hisq"};
  add_times(rows, "hisq, recon 18", hop.with("recon", 18), {430, 215, 118}, 1.03, {425, 212, 110});
  add_times(rows, "hisq, recon 13", hop.with("recon", 13), {380, 188, 107}, 1.03, 0.87);
  add_times(rows, "hisq-cg", {run, "hisq-cg"}, {886, 466, 288}, 1, 0.9);
  add_times(rows, "hisq-multishift", {run, "hisq-multishift"}, {1231, 723}, 1.1, 0.9);
}

void add_link_rows(Rows& rows) {
  const TargetRun run{"bench fat-link unitarize gauge-force hisq-force hmc"};
  const auto add = [&](const char* name, const Case& timed, double must, double aim, double quda) {
    rows.push_back({name, "us", timed.figure("seconds", 1e6), must, aim, quda});
  };
  const Case force{run, "gauge-force"};
  add("fat-link, level 1", Case{run, "fat-link"}.with("level", 1), 3400, 2400, 5740);
  add("fat-link, level 2", Case{run, "fat-link"}.with("level", 2), 3400, 2400, 5740);
  add("unitarize", {run, "unitarize"}, 197, 150, 197);
  add("gauge-force, Symanzik", force.with("gauge_action", "symanzik"), 2440, 1200, 2440);
  add("gauge-force, one-loop", force.with("gauge_action", "one-loop-symanzik"), 5062, 2500, 5062);
  add("hisq-force", {run, "hisq-force"}, 45000, 20000, 173000);

  const Case hmc{run, "hmc"};
  rows.push_back({"hmc, time in kernels", "%", hmc.figure("kernel_share", 100), 90, {}, {}, true});
  const auto speed = [hmc](TargetRuns& runs) {
    return 100 * hmc.value(runs, "kernel_gbs") / runs.json(hmc.run).at("triad_gbs").get<double>();
  };
  rows.push_back({"hmc, speed of kernels", "% of triad", speed, 60, {}, {}, true});
  // The limit is the least field: one checkerboard of spinors in single precision.
  const auto crossing = [hmc](TargetRuns& runs) {
    return (hmc.value(runs, "host_to_device_bytes") + hmc.value(runs, "device_to_host_bytes")) /
           1e3;
  };
  rows.push_back({"hmc, copies over the bus", "kB", crossing, 24.0 * 24 * 24 * 12 * 96 / 1e3});
}

void add_block_rows(Rows& rows) {
  const Case random = bench("block-multiply", "--no-baseline");
  const Case banded =
      bench("block-multiply", "--no-baseline --banded --filter 1e-6 --block 13,23,32");
  constexpr std::array<std::array<double, 3>, 4> kRates{
      {{2000, 3500, 374}, {4500, 8000, 4038}, {9000, 15000, 8936}, {10000, 20000, 12344}}};
  for (std::size_t i = 0; i < kBlocks.size(); ++i) {
    rows.push_back({concat("block-multiply ", kBlocks[i], ", numeric"), "GFLOP/s",
                    random.with("block", kBlocks[i]).figure("numeric_gflops"), kRates[i][0],
                    kRates[i][1], kRates[i][2], true});
  }
  for (const bool is_banded : {false, true}) {
    for (const int size : {13, 23, 32}) {
      const auto share = [timed =
                              (is_banded ? banded : random).with("block", size)](TargetRuns& runs) {
        return 100 * timed.value(runs, "gflops") / timed.value(runs, "numeric_gflops");
      };
      rows.push_back({concat("block-multiply ", size, is_banded ? ", banded whole" : ", whole"),
                      "% of numeric",
                      share,
                      is_banded ? 50.0 : 70.0,
                      {},
                      {},
                      true});
    }
  }
  rows.push_back(
      {"block-multiply, copies", "copies", banded.with("block", 32).figure("copies"), 8});
}

void add_cpu_rows(Rows& rows) {
  const TargetRun run{"bench wilson mobius mobius-schur --precision single,double --recon 18", 1};
  const auto add = [&](const std::string& name, const std::vector<Case>& parts, double peer,
                       double must, std::optional<double> aim) {
    const auto cost = [parts](TargetRuns& runs) {
      double sum = 0;
      for (const Case& part : parts) sum += part.cost(runs);
      return sum;
    };
    rows.push_back({name, "cost", cost, must * peer, aim ? *aim * peer : aim, peer});
  };
  const auto add_both = [&](const char* name, double single, double in_double, double must,
                            double aim) {
    add(concat(name, ", single"), {Case{run, name}.with("precision", "single")}, single, must, aim);
    add(concat(name, ", double"), {Case{run, name}.with("precision", "double")}, in_double, must,
        aim);
  };
  add_both("wilson", 1420, 3370, 1.25, 0.8);
  add_both("mobius", 900, 2140, 1.25, 0.9);
  add_both("mobius-schur", 6800, 14900, 1, 0.67);

  const TargetRun links{"bench fat-link unitarize gauge-force hisq-force", 1};
  const Case force{links, "gauge-force"};
  const Case fat{links, "fat-link"};
  add("gauge-force, Wilson", {force.with("gauge_action", "wilson")}, 94700, 0.5, 0.25);
  add("gauge-force, one-loop", {force.with("gauge_action", "one-loop-symanzik")}, 1180000, 1.0 / 3,
      {});
  add("hisq links, both levels", {fat.with("level", 1), {links, "unitarize"}, fat.with("level", 2)},
      840000, 1.0 / 3, {});
  add("hisq-force", {{links, "hisq-force"}}, 18000000, 0.1, {});

  // Where the triad gains less than 1.6, the hop need gain no more than it.
  const auto gain = [one = Case{run, "wilson"}.with("precision", "single"),
                     two = bench("wilson", "--precision single --recon 18", 2)](TargetRuns& runs) {
    const double triad = runs.json(two.run).at("triad_gbs").get<double>() /
                         runs.json(one.run).at("triad_gbs").get<double>();
    return one.value(runs, "seconds") / two.value(runs, "seconds") * std::max(1.0, 1.6 / triad);
  };
  rows.push_back({"wilson, two threads", "x one", gain, 1.6, {}, {}, true});
}

void add_dbcsr_rows(Rows& rows) {
  for (const int percent : {10, 50}) {
    for (const int size : kBlocks) {
      const auto ratio = [percent, size](TargetRuns& runs) -> std::optional<double> {
        std::istringstream lines(runs.beside_dbcsr().value_or(""));
        for (std::string line; std::getline(lines, line);) {
          std::istringstream words(line);
          int occupancy = 0;
          char sign = 0;
          std::array<double, 4> numbers{};  // the block size, the two rates and their ratio
          words >> occupancy >> sign >> numbers[0] >> numbers[1] >> numbers[2] >> numbers[3];
          if (words && occupancy == percent && numbers[0] == size) return numbers[3];
        }
        return std::nullopt;
      };
      rows.push_back({concat("block-multiply ", size, " at ", percent, "%"),
                      "x DBCSR",
                      ratio,
                      percent == 10 ? 1.5 : 1,
                      {},
                      {},
                      true});
    }
  }
}

double peak_bytes(TargetRuns& runs, const TargetRun& run) {
  return runs.json(run).at("profile").at("peak_device_bytes");
}

void add_scale_rows(Rows& rows, const std::string& name, const Case& small, const Case& large) {
  const auto time = [=](TargetRuns& runs) {
    return large.value(runs, "seconds") / small.value(runs, "seconds");
  };
  const auto memory = [=](TargetRuns& runs) {
    return peak_bytes(runs, large.run) / peak_bytes(runs, small.run);
  };
  rows.push_back({concat("10 x the ", name, ", time"), "x", time, 12});
  rows.push_back({concat("10 x the ", name, ", memory"), "x", memory, 12});
}

void add_common_rows(Rows& rows) {
  // On a site: the links in both precisions, and for each of 12 sources itself, its solution, and
  // on one checkerboard four vectors in double precision and six in single.
  constexpr double kNeededBytes = 576 + 288 + 12 * (2 * 192 + 4 * 96 + 6 * 48);
  const auto memory = [](TargetRuns& runs) {
    return peak_bytes(runs, {"solve --gauge random --size 16,16,16,16 --mass 1"}) /
           (kNeededBytes * 65536);
  };
  rows.push_back({"memory of a solve", "x needed", memory, 1.3});

  const auto lattice = [](int time) {
    return bench("mobius-cg",
                 concat("--precision single --size ", kOnGpu ? "16,16,16," : "8,8,8,", time));
  };
  add_scale_rows(rows, "volume", lattice(kOnGpu ? 24 : 16), lattice(kOnGpu ? 240 : 160));
  // The smaller factors must not fit in cache, nor the larger product overflow the memory.
  const auto matrix = [](int count) {
    const double blocks_a_row = kOnGpu ? 20 : 8;
    return bench("block-multiply", concat("--no-baseline --block 13 --rows ", count,
                                          " --occupancy ", blocks_a_row / count));
  };
  add_scale_rows(rows, "blocks", matrix(kOnGpu ? 10000 : 5000), matrix(kOnGpu ? 100000 : 50000));

  const Case split{{"bench split-grid", 0, 2}, "split-grid"};
  rows.push_back({"split-grid, moving fields", "% of solve",
                  split.with("split", {1, 1, 1, 2}).figure("move_share", 100), 5});
  rows.push_back({"profiler off", "%", bench("profiler").figure("overhead_off", 100), 1});
  rows.push_back({"profiler on", "%", bench("profiler").figure("overhead_on", 100), 5});
}

// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

}  // namespace

std::vector<TargetRow> target_rows() {
  Rows rows;
  if (kOnGpu) {
    add_wilson_rows(rows);
    add_hisq_rows(rows);
    add_link_rows(rows);
    add_block_rows(rows);
  } else {
    add_cpu_rows(rows);
    add_dbcsr_rows(rows);
  }
  add_common_rows(rows);
  return rows;
}

}  // namespace latko::cli
