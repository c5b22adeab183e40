// latko multiply.

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "matrix_report.hpp"
#include "options/matrix_options.hpp"

namespace latko::cli {
namespace {

struct ProductOptions : MatrixOptions {
  std::string a;
  std::string b;
  bool transpose_a = false;
  bool transpose_b = false;
  bool conjugate = false;
  double filter = 0;
  int tile = 0;
  BlocksOption row_blocks{"--row-blocks"};
  BlocksOption inner_blocks{"--inner-blocks"};
  BlocksOption column_blocks{"--column-blocks"};

  Transpose op(bool is_transposed) const {
    return !is_transposed ? Transpose::no : conjugate ? Transpose::conjugate : Transpose::yes;
  }

  std::vector<std::string> inputs() const {
    std::vector<std::string> files{a, b};
    for (const BlocksOption* option : {&row_blocks, &inner_blocks, &column_blocks}) {
      if (const auto file = option->file()) files.push_back(*file);
    }
    return files;
  }
};

Report run_multiply(const ProductOptions& options, const Communicator& world) {
  detail::require(!options.conjugate || options.transpose_a || options.transpose_b,
                  "--conjugate applies to what is transposed; add --transpose-a or --transpose-b");
  const BlockGrid grid = options.start(world, options.inputs());
  const MatrixFile a(options.a, world);
  const MatrixFile b(options.b, world);
  const MatrixSide a_inner{a, !options.transpose_a};
  const MatrixSide b_inner{b, options.transpose_b};
  const auto name = [](const MatrixFile& file, bool is_transposed) {
    return fmt::format("{}'{}' ({} x {})", is_transposed ? "the transpose of " : "", file.path,
                       is_transposed ? file.columns : file.rows,
                       is_transposed ? file.rows : file.columns);
  };
  detail::require(a_inner.order() == b_inner.order(),
                  "cannot multiply {} by {}: the inner sizes differ", name(a, options.transpose_a),
                  name(b, options.transpose_b));
  // A square matrix in Matrix Market's format takes the blocks of its partner in HDF5 on both
  // sides.
  const auto outer_axis = [&](const MatrixSide& side, const MatrixSide& partner,
                              const BlocksOption& special) {
    std::vector<MatrixSide> sides{side};
    if (side.order() == partner.order()) sides.push_back(partner);
    return options.axis_for(sides, world, special);
  };
  const BlockAxis rows = outer_axis({a, options.transpose_a}, b_inner, options.row_blocks);
  const BlockAxis inner = options.axis_for({a_inner, b_inner}, world, options.inner_blocks);
  const BlockAxis columns = outer_axis({b, !options.transpose_b}, a_inner, options.column_blocks);
  const BlockLayout a_layout(grid, options.transpose_a ? inner : rows,
                             options.transpose_a ? rows : inner);
  const BlockLayout b_layout(grid, options.transpose_b ? columns : inner,
                             options.transpose_b ? inner : columns);
  const MultiplyOptions how{options.op(options.transpose_a), options.op(options.transpose_b),
                            options.filter, false, options.tile};

  return options.with_type(a.is_complex || b.is_complex, [&](auto zero) {
    using T = decltype(zero);
    std::vector<std::string> warnings;
    const auto left = a.read<T>(a_layout, warnings);
    const auto other = a.path == b.path && a_layout == b_layout
                           ? std::nullopt
                           : std::optional(b.read<T>(b_layout, warnings));
    BlockMatrix<T> c(product_layout(a_layout, b_layout, how));
    const Stopwatch watch;
    const MultiplyReport work = multiply(1, left, other ? *other : left, 0, c, how);
    const double seconds = seconds_of_all(watch, world);
    Report report = describe_matrix("product", c);
    add_inputs(report,
               {{"a", options.a},
                {"b", options.b},
                {"transpose_a", options.transpose_a},
                {"transpose_b", options.transpose_b},
                {"conjugate", options.conjugate},
                {"filter", options.filter}},
               warnings);
    report.json["tile"] = work.tile;
    if (work.tile > 1) report.text += fmt::format("multiplied as   tiles of up to {}\n", work.tile);
    add_work(report, work, grid, seconds);
    write_result(options.out, c);
    return report;
  });
}

}  // namespace

Command define_multiply(CLI::App& app) {
  const auto options = std::make_shared<ProductOptions>();
  app.add_option("A", options->a, "A Matrix Market or HDF5 file")->required();
  app.add_option("B", options->b, "Another, or the same")->required();
  app.add_flag("--transpose-a", options->transpose_a, "Take the transpose of A");
  app.add_flag("--transpose-b", options->transpose_b, "Take the transpose of B");
  app.add_flag("--conjugate", options->conjugate, "Conjugate what is transposed");
  app.add_option("--filter", options->filter, "Drop blocks whose norm is under this")
      ->capture_default_str();
  app.add_option("--tile", options->tile,
                 "Group small blocks into tiles of up to this side, or with 1 never (default: "
                 "where it is faster)")
      ->check(CLI::Range(1, kLargestBlock));
  options->add_to(app);
  options->row_blocks.add_to(app, "In place of --blocks, for the rows of the product");
  options->inner_blocks.add_to(app, "The same for the index that is summed over");
  options->column_blocks.add_to(app, "The same for the columns of the product");
  return [options](const Communicator& world) { return run_multiply(*options, world); };
}

}  // namespace latko::cli
