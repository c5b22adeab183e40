#include "matrix_options.hpp"

#include <sstream>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/io/block_sizes.hpp>

#include "halo_path_option.hpp"
#include "option_values.hpp"

namespace latko::cli {

void BlocksOption::add_to(CLI::App& app, const std::string& help) {
  app.add_option(name, value, help)->type_name("LIST|@FILE");
}

std::vector<int> BlocksOption::pattern(const Communicator& world) const {
  if (value.empty()) return {};
  if (const auto path = file()) return read_block_sizes(*path, world);
  try {
    std::istringstream text(value);
    return detail::parse_block_sizes(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}{}", name, error.what(),
                                 std::isalpha(static_cast<unsigned char>(value.back())) != 0
                                     ? "; a file is named as @FILE"
                                     : ""));
  }
}

void MatrixOptions::add_to(CLI::App& app) {
  blocks.add_to(app,
                "A repeating pattern of block sizes, as in 13,5,5, or a file that lists them "
                "(default: those of an "
                "HDF5 input, or tiles of 16)");
  app.add_option(
         "--out", out,
         "Write the result: as HDF5 if the name ends in .h5 or .hdf5, else as Matrix Market")
      ->type_name("FILE");
  app.add_option("--precision", precision, "Of the elements")
      ->transform(one_of({"double", "single"}))
      ->capture_default_str();
  app.add_option("--grid-rows", grid.rows,
                 "Rows of the grid of ranks (default: as near to a square as can be)")
      ->check(CLI::Range(1, 1 << 30));
  add_halo_path_option(app, grid.path);
}

BlockGrid MatrixOptions::start(const Communicator& world, const std::vector<std::string>& inputs,
                               const std::string& second_output) const {
  for (const std::string& output : {out, second_output}) {
    if (output.empty()) continue;
    world.agree([&] {
      for (const std::string& input : inputs) detail::require_apart(output, input, "input");
      if (!out.empty() && !second_output.empty())
        detail::require_apart(second_output, out, "output");
      if (const auto list = blocks.file()) detail::require_apart(output, *list, "input");
    });
    const detail::StagedFile trial(output, world,
                                   names_hdf5(output) ? detail::matrix_hdf5_output()
                                                      : detail::Output{detail::FileKind::matrix});
  }
  return BlockGrid(world, grid);
}

BlockAxis MatrixOptions::axis_for(const std::vector<MatrixSide>& sides, const Communicator& world,
                                  const BlocksOption& special) const {
  const std::vector<int> pattern = (special.value.empty() ? blocks : special).pattern(world);
  for (const auto& [file, is_columns] : sides) {
    if (pattern.empty() && file.is_hdf5) return {is_columns ? file.column_sizes : file.row_sizes};
  }
  const MatrixFile& file = sides.front().file;
  try {
    return {cut_into_blocks(pattern, sides.front().order())};
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot cut the {} x {} matrix of '{}' into blocks: {}", file.rows,
                                 file.columns, file.path, error.what()));
  }
}

void add_accuracy_options(CLI::App& app, FunctionOptions& options) {
  app.add_option("--filter", options.filter, "Drop blocks whose norm is under this")
      ->capture_default_str();
  app.add_option("--tolerance,--tol", options.tolerance,
                 "The relative error that is enough (default: as small as the filter allows)");
}

std::function<void(const FunctionProgress&)> shown_on(ProgressLine& line) {
  return [&line](const FunctionProgress& progress) {
    if (!line.is_due()) return;
    line.show(fmt::format("{}: iteration {}{}", progress.stage, progress.iteration,
                          progress.error > 0 ? fmt::format(", error {:.2g}", progress.error) : ""));
  };
}

}  // namespace latko::cli
