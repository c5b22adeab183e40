// latko function.

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "matrix_report.hpp"
#include "options/matrix_options.hpp"
#include "options/option_values.hpp"

namespace latko::cli {
namespace {

struct FunctionCommand : MatrixOptions {
  std::string name;
  std::string matrix;
  std::vector<double> coefficients;
  std::vector<double> bounds;
  FunctionOptions how;
};

template <class T>
MatrixFunction<T> evaluate(const FunctionCommand& options, const BlockMatrix<T>& matrix,
                           const Communicator& world) {
  ProgressLine line(world);
  FunctionOptions how = options.how;
  how.progress = shown_on(line);
  if (options.name == "inverse") return inverse(matrix, how);
  if (options.name == "sqrt") return square_root(matrix, how);
  if (options.name == "inverse-sqrt") return inverse_square_root(matrix, how);
  if (options.name == "sign") return sign(matrix, how);
  if (options.name == "exp") return exponential(matrix, how);
  return chebyshev_series(matrix, options.coefficients, {options.bounds[0], options.bounds[1]},
                          how);
}

Report run_function(const FunctionCommand& options, const Communicator& world) {
  const bool is_chebyshev = options.name == "chebyshev";
  detail::require(!is_chebyshev || (!options.coefficients.empty() && options.bounds.size() == 2),
                  "chebyshev needs --coefficients C0,C1,... and --bounds LOW,HIGH");
  detail::require(is_chebyshev || (options.coefficients.empty() && options.bounds.empty()),
                  "--coefficients and --bounds are for chebyshev, not for {}", options.name);
  const BlockGrid grid = options.start(world, {options.matrix});
  const MatrixFile file(options.matrix, world);
  detail::require(file.rows == file.columns, "the matrix must be square, but '{}' is {} x {}",
                  file.path, file.rows, file.columns);
  const BlockAxis axis = options.axis_for({{file, false}}, world);
  const BlockLayout layout(grid, axis, axis);

  return options.with_type(file.is_complex, [&](auto zero) {
    using T = decltype(zero);
    std::vector<std::string> warnings;
    const auto matrix = file.read<T>(layout, warnings);
    const Stopwatch watch;
    const MatrixFunction<T> result = evaluate(options, matrix, world);
    const double seconds = seconds_of_all(watch, world);
    Report report = describe_matrix("result", result.matrix);
    const bool has_residual = !is_chebyshev && options.name != "exp";
    report.json.update({{"iterations", result.iterations},
                        {"residual", has_residual ? Json(result.error) : Json()}});
    if (has_residual)
      report.text += fmt::format("iterations      {}\nresidual        {:.2g}\n", result.iterations,
                                 result.error);
    add_inputs(report,
               {{"function", options.name},
                {"matrix", options.matrix},
                {"filter", options.how.filter},
                {"tolerance", options.how.tolerance}},
               warnings);
    if (is_chebyshev)
      report.json["inputs"].update(
          {{"coefficients", options.coefficients}, {"bounds", options.bounds}});
    add_work(report, result.work, grid, seconds);
    write_result(options.out, result.matrix);
    return report;
  });
}

}  // namespace

Command define_function(CLI::App& app) {
  const auto options = std::make_shared<FunctionCommand>();
  app.add_option("NAME", options->name, "The function")
      ->required()
      ->transform(one_of({"inverse", "sqrt", "inverse-sqrt", "sign", "exp", "chebyshev"}));
  app.add_option("A", options->matrix, "A Hermitian matrix, as a Matrix Market or HDF5 file")
      ->required();
  app.add_option("--coefficients", options->coefficients, "Of chebyshev's T0, T1 and so on")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--bounds", options->bounds, "The interval that chebyshev maps to [-1, 1]")
      ->type_name("LOW,HIGH")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_accuracy_options(app, options->how);
  options->add_to(app);
  return [options](const Communicator& world) { return run_function(*options, world); };
}

}  // namespace latko::cli
