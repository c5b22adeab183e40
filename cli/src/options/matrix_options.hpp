// What the commands on block-sparse matrices share.
#pragma once

#include <latko/core/error.hpp>
#include <latko/io/matrix_market.hpp>
#include <latko/operators/block_multiply.hpp>

#include "command.hpp"

namespace latko::cli {

struct MatrixOptions {
  std::vector<int> blocks;
  std::string out;
  std::string precision = "double";
  BlockGridOptions grid;

  /// --blocks, --out, --precision, --grid-rows and --halo-path.
  void add_to(CLI::App& app);

  /// Fails early if --out cannot be written, or is one of the inputs.
  BlockGrid start(const Communicator& world, const std::vector<std::string>& inputs) const;
  BlockLayout layout_for(const std::string& path, const MatrixShape& shape,
                         const BlockGrid& ranks) const;

  /// Calls `run(T{})` for the type of the elements.
  template <class Run>
  Report with_type(bool is_complex, const Run& run) const {
    detail::require(!is_complex || precision == "double",
                    "a complex matrix needs --precision double");
    if (is_complex) return run(std::complex<double>{});
    return precision == "double" ? run(double{}) : run(float{});
  }
};

/// Where the multiplies ran, their flops by shape, and their copies.
void add_work(Report& report, const MultiplyReport& work, const BlockGrid& grid, double seconds);

}  // namespace latko::cli
