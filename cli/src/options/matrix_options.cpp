#include "matrix_options.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/io/detail/staged_file.hpp>

#include "halo_path_option.hpp"
#include "option_values.hpp"

namespace latko::cli {
namespace {

constexpr int kUsualBlock = 16;
constexpr std::size_t kMostShapesShown = 12;

std::vector<int> cut(const std::vector<int>& pattern, std::int64_t order) {
  if (!pattern.empty()) return repeat_blocks(pattern, order);
  std::vector<int> sizes = repeat_blocks({kUsualBlock}, order - order % kUsualBlock);
  if (order % kUsualBlock != 0) sizes.push_back(static_cast<int>(order % kUsualBlock));
  return sizes;
}

}  // namespace

void MatrixOptions::add_to(CLI::App& app) {
  app.add_option("--blocks", blocks,
                 "A repeating pattern of block sizes, as in 13,5,5 (default: tiles of 16)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(0, kLargestBlock));
  app.add_option("--out", out, "Write the result as a Matrix Market file")->type_name("FILE");
  app.add_option("--precision", precision, "Of the elements")
      ->transform(one_of({"double", "single"}))
      ->capture_default_str();
  app.add_option("--grid-rows", grid.rows,
                 "Rows of the grid of ranks (default: as near to a square as can be)")
      ->check(CLI::Range(1, 1 << 30));
  add_halo_path_option(app, grid.path);
}

BlockGrid MatrixOptions::start(const Communicator& world,
                               const std::vector<std::string>& inputs) const {
  if (!out.empty()) {
    world.agree([&] {
      for (const std::string& input : inputs) detail::require_apart(out, input, "input");
    });
    const detail::StagedFile trial(out, world, {detail::FileKind::matrix});
  }
  return BlockGrid(world, grid);
}

BlockLayout MatrixOptions::layout_for(const std::string& path, const MatrixShape& shape,
                                      const BlockGrid& ranks) const {
  try {
    return {ranks, {cut(blocks, shape.rows)}, {cut(blocks, shape.columns)}};
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot cut the {} x {} matrix of '{}' into blocks: {}",
                                 shape.rows, shape.columns, path, error.what()));
  }
}

void add_work(Report& report, const MultiplyReport& work, const BlockGrid& grid, double seconds) {
  const auto copies = [](const CopyProfile& copy) {
    return Json{{"count", copy.count}, {"bytes", copy.bytes}};
  };
  report.json.update({{"flops", work.flops},
                      {"seconds", seconds},
                      {"ran_on", work.ran_on_gpu ? "gpu" : "host"},
                      {"ranks", {grid.rows(), grid.columns()}},
                      {"copies",
                       {{"host_to_device", copies(work.host_to_device)},
                        {"device_to_host", copies(work.device_to_host)}}},
                      {"shapes", Json::array()}});
  report.text += fmt::format(
      "\n{:.4g} flops in {:.3g} s, or {:.1f} GFLOP/s, on the {}{} of {} x {} ranks\n"
      "the multiplies made {} copies to the device ({} bytes) and {} to the host ({} bytes)\n\n    "
      "m     n     k       flops   share\n",
      work.flops, seconds, work.flops / seconds / 1e9, work.ran_on_gpu ? "GPU" : "host",
      grid.multiplies_on_host() ? " (LATKO_BLOCK_ON_HOST=1)" : "", grid.rows(), grid.columns(),
      work.host_to_device.count, work.host_to_device.bytes, work.device_to_host.count,
      work.device_to_host.bytes);
  std::vector<ShapeFlops> shapes = work.shapes;
  std::stable_sort(shapes.begin(), shapes.end(),
                   [](const ShapeFlops& a, const ShapeFlops& b) { return a.flops > b.flops; });
  for (const auto& [m, n, k, flops] : shapes) {
    if (report.json["shapes"].size() < kMostShapesShown)
      report.text +=
          fmt::format("{:5}{:6}{:6}{:12.4g}{:7.1f}%\n", m, n, k, flops, 100 * flops / work.flops);
    report.json["shapes"].push_back({{"m", m}, {"n", n}, {"k", k}, {"flops", flops}});
  }
  if (shapes.size() > kMostShapesShown)
    report.text += fmt::format("--json lists all {} shapes\n", shapes.size());
}

}  // namespace latko::cli
