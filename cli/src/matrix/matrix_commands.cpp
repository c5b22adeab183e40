// latko multiply and latko density.

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/operators/block_algebra.hpp>
#include <latko/solvers/density.hpp>

#include "options/matrix_options.hpp"

namespace latko::cli {
namespace {

using detail::require;

struct ProductOptions : MatrixOptions {
  std::string a;
  std::string b;
  bool transpose_a = false;
  bool transpose_b = false;
  bool conjugate = false;
  double filter = 0;

  Transpose op(bool is_transposed) const {
    return !is_transposed ? Transpose::no : conjugate ? Transpose::conjugate : Transpose::yes;
  }
};

struct DensityOptions : MatrixOptions {
  std::string hamiltonian;
  std::optional<std::string> overlap;
  std::int64_t occupied = 0;
  double filter = kUsualDensityFilter;
};

void add_inputs(Report& report, const Json& inputs, const std::vector<std::string>& warnings) {
  report.json["inputs"] = inputs;
  report.json["notes"] = report.notes = warnings;
}

template <class T>
Report describe_product(const BlockMatrix<T>& c) {
  const double norm = frobenius_norm(c);
  require(std::isfinite(norm), "the product is too large for this precision; scale the matrices");
  const std::int64_t blocks = c.blocks();
  Report report;
  report.json = {{"frobenius_norm", norm},
                 {"trace", nullptr},
                 {"blocks", blocks},
                 {"size", {c.layout().rows(), c.layout().columns()}}};
  report.text = fmt::format("product         {}, of which {} are stored\nFrobenius norm  {:.15g}\n",
                            detail::describe(c.layout()), blocks, norm);
  if (c.layout().rows() != c.layout().columns()) return report;
  const std::complex<double> sum = trace(c);
  report.json["trace"] = detail::kIsComplex<T> ? Json{sum.real(), sum.imag()} : Json(sum.real());
  report.text += fmt::format("trace           {:.15g}{}\n", sum.real(),
                             detail::kIsComplex<T> ? fmt::format(" {:+.15g} i", sum.imag()) : "");
  return report;
}

Report run_multiply(const ProductOptions& options, const Communicator& world) {
  require(!options.conjugate || options.transpose_a || options.transpose_b,
          "--conjugate applies to what is transposed; add --transpose-a or --transpose-b");
  const BlockGrid grid = options.start(world, {options.a, options.b});
  const MatrixShape a = read_matrix_shape(options.a, world);
  const MatrixShape b = read_matrix_shape(options.b, world);
  const auto name = [](const std::string& path, const MatrixShape& shape, bool is_transposed) {
    return fmt::format("{}'{}' ({} x {})", is_transposed ? "the transpose of " : "", path,
                       is_transposed ? shape.columns : shape.rows,
                       is_transposed ? shape.rows : shape.columns);
  };
  require((options.transpose_a ? a.rows : a.columns) == (options.transpose_b ? b.columns : b.rows),
          "cannot multiply {} by {}: the inner sizes differ",
          name(options.a, a, options.transpose_a), name(options.b, b, options.transpose_b));
  const BlockLayout a_layout = options.layout_for(options.a, a, grid);
  const BlockLayout b_layout = options.layout_for(options.b, b, grid);
  const MultiplyOptions how{options.op(options.transpose_a), options.op(options.transpose_b),
                            options.filter};

  return options.with_type(a.is_complex || b.is_complex, [&](auto zero) {
    using T = decltype(zero);
    std::vector<std::string> warnings;
    const auto left = read_matrix<T>(options.a, a_layout, &warnings);
    const auto right =
        options.b == options.a ? left.clone() : read_matrix<T>(options.b, b_layout, &warnings);
    BlockMatrix<T> c(product_layout(a_layout, b_layout, how));
    const Stopwatch watch;
    const MultiplyReport work = multiply(1, left, right, 0, c, how);
    synchronize();
    const double seconds = world.max(watch.seconds());
    Report report = describe_product(c);
    add_inputs(report,
               {{"a", options.a},
                {"b", options.b},
                {"transpose_a", options.transpose_a},
                {"transpose_b", options.transpose_b},
                {"conjugate", options.conjugate},
                {"filter", options.filter}},
               warnings);
    add_work(report, work, grid, seconds);
    if (!options.out.empty()) write_matrix(options.out, c);
    return report;
  });
}

template <class T>
Report describe_density(const Density<T>& density, bool has_overlap) {
  const std::int64_t blocks = density.matrix.blocks();
  Report report;
  report.json = {{"trace", density.trace},
                 {"energy", density.energy},
                 {"iterations", density.iterations},
                 {"overlap_iterations", density.overlap_iterations},
                 {"idempotency_error", density.error},
                 {"trace_of_p_alone", std::real(trace(density.matrix))},
                 {"blocks", blocks}};
  report.text = fmt::format(
      "density matrix  {}, of which {} are stored\ntrace           {:.15g}\nenergy          "
      "{:.15g}\n"
      "iterations      {}{}\n|PSP - P|       {:.2g}\n",
      detail::describe(density.matrix.layout()), blocks, density.trace, density.energy,
      density.iterations,
      has_overlap ? fmt::format(", and {} for the overlap", density.overlap_iterations) : "",
      density.error);
  return report;
}

Report run_density(const DensityOptions& options, const Communicator& world) {
  const BlockGrid grid =
      options.start(world, {options.hamiltonian, options.overlap.value_or(options.hamiltonian)});
  const MatrixShape h = read_matrix_shape(options.hamiltonian, world);
  const MatrixShape s = options.overlap ? read_matrix_shape(*options.overlap, world) : h;
  require(h.rows == h.columns, "the Hamiltonian must be square, but '{}' is {} x {}",
          options.hamiltonian, h.rows, h.columns);
  require(s.rows == h.rows && s.columns == h.columns,
          "the Hamiltonian is {} x {}, but the overlap matrix is {} x {}", h.rows, h.columns,
          s.rows, s.columns);
  const BlockLayout layout = options.layout_for(options.hamiltonian, h, grid);

  return options.with_type(h.is_complex || s.is_complex, [&](auto zero) {
    using T = decltype(zero);
    std::vector<std::string> warnings;
    const auto hamiltonian = read_matrix<T>(options.hamiltonian, layout, &warnings);
    const auto overlap = options.overlap ? read_matrix<T>(*options.overlap, layout, &warnings)
                                         : BlockMatrix<T>(layout);
    const Stopwatch watch;
    const Density<T> density =
        options.overlap ? density_matrix(hamiltonian, overlap, options.occupied, options.filter)
                        : density_matrix(hamiltonian, options.occupied, options.filter);
    const double seconds = world.max(watch.seconds());
    Report report = describe_density(density, options.overlap.has_value());
    add_inputs(report,
               {{"hamiltonian", options.hamiltonian},
                {"overlap", options.overlap ? Json(*options.overlap) : Json()},
                {"occupied", options.occupied},
                {"filter", options.filter}},
               warnings);
    add_work(report, density.work, grid, seconds);
    if (!options.out.empty()) write_matrix(options.out, density.matrix);
    return report;
  });
}

}  // namespace

Command define_multiply(CLI::App& app) {
  const auto options = std::make_shared<ProductOptions>();
  app.add_option("A", options->a, "A Matrix Market file")->required();
  app.add_option("B", options->b, "Another, or the same")->required();
  app.add_flag("--transpose-a", options->transpose_a, "Take the transpose of A");
  app.add_flag("--transpose-b", options->transpose_b, "Take the transpose of B");
  app.add_flag("--conjugate", options->conjugate, "Conjugate what is transposed");
  app.add_option("--filter", options->filter, "Drop blocks whose norm is under this")
      ->capture_default_str();
  options->add_to(app);
  return [options](const Communicator& world) { return run_multiply(*options, world); };
}

Command define_density(CLI::App& app) {
  const auto options = std::make_shared<DensityOptions>();
  app.add_option("H", options->hamiltonian, "The Hamiltonian, as a Matrix Market file")->required();
  app.add_option("--occupied", options->occupied,
                 "The number of occupied states, with no factor for spin")
      ->required();
  app.add_option("--overlap", options->overlap, "The overlap matrix")->type_name("FILE");
  app.add_option("--filter", options->filter, "Drop blocks whose norm is under this")
      ->capture_default_str();
  options->add_to(app);
  return [options](const Communicator& world) { return run_density(*options, world); };
}

}  // namespace latko::cli
