// What the commands on block-sparse matrices share.
#pragma once

#include <latko/core/error.hpp>
#include <latko/io/matrix_file.hpp>
#include <latko/solvers/matrix_functions.hpp>

#include "command.hpp"
#include "progress_line.hpp"

namespace latko::cli {

/// The rows or the columns of a file's matrix.
struct MatrixSide {
  const MatrixFile& file;
  bool is_columns;

  std::int64_t order() const { return is_columns ? file.columns : file.rows; }
};

/// An option that takes a repeating pattern of block sizes, or @FILE.
struct BlocksOption {
  std::string name;
  std::string value = {};

  void add_to(CLI::App& app, const std::string& help);
  std::optional<std::string> file() const {
    return value.rfind('@', 0) == 0 ? std::optional(value.substr(1)) : std::nullopt;
  }
  /// Empty if it is not given.
  std::vector<int> pattern(const Communicator& world) const;
};

struct MatrixOptions {
  BlocksOption blocks{"--blocks"};
  std::string out;
  std::string precision = "double";
  BlockGridOptions grid;

  /// --blocks, --out, --precision, --grid-rows and --halo-path.
  void add_to(CLI::App& app);

  /// Fails early if an output cannot be written, or is one of the inputs or another output.
  BlockGrid start(const Communicator& world, const std::vector<std::string>& inputs,
                  const std::string& second_output = {}) const;

  /// The blocks of sides that must be cut alike: those of the `special` option, or else those of
  /// --blocks, or else those that one of the files has, or else tiles.
  BlockAxis axis_for(const std::vector<MatrixSide>& sides, const Communicator& world,
                     const BlocksOption& special = {}) const;

  /// Calls `run(T{})` for the type of the elements.
  template <class Run>
  Report with_type(bool is_complex, const Run& run) const {
    detail::require(!is_complex || precision == "double",
                    "a complex matrix needs --precision double");
    if (is_complex) return run(std::complex<double>{});
    return precision == "double" ? run(double{}) : run(float{});
  }
};

/// In the format that the name asks for. Without a name it does nothing.
template <class T>
void write_result(const std::string& path, const BlockMatrix<T>& matrix) {
  if (!path.empty()) write_matrix_file(path, matrix);
}

/// --filter and --tolerance of an iteration.
void add_accuracy_options(CLI::App& app, FunctionOptions& options);

/// For FunctionOptions::progress.
std::function<void(const FunctionProgress&)> shown_on(ProgressLine& line);

}  // namespace latko::cli
