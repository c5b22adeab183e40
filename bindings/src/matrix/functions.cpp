// Functions of Hermitian matrices, and density matrices.

#include <latko/solvers/density.hpp>

#include "matrix_handles.hpp"

using namespace latko;
using namespace latko::detail;

struct latko_density : Handle {
  static constexpr const char* kType = "latko_density";
  DensityOptions options;
  /// Without an overlap, the first Hamiltonian gives the type.
  std::optional<OfAnyElement<DensitySolver>> solver = {};
};

namespace {

DensityOptions options_of(const latko_function_options& given) {
  DensityOptions options{{or_default(given.filter, kUsualDensityFilter), given.tolerance},
                         given.temperature};
  if (given.progress != nullptr) {
    options.progress = [given](const FunctionProgress& at) {
      given.progress(at.stage, at.iteration, at.error, given.data);
    };
  }
  return options;
}

/// Sets the result to `evaluate(a, options, given)`.
template <class Evaluate>
latko_status apply_function(const char* function, latko_matrix* result,
                            latko_function_report* report, const latko_matrix* a,
                            const latko_function_options* options, const Evaluate& evaluate) {
  return with_matrix(function, result, [&](auto& target, auto element) {
    const ReportWriter writer(report);
    const latko_function_options given = read_options(options);
    require(given.temperature == 0, "only a density matrix takes a temperature");
    auto done = evaluate(operand<decltype(element)>(a, "a"), options_of(given), given);
    target = fitted_to(target, std::move(done.matrix));
    writer.write({0, done.iterations, 0, done.error, done.work.flops, NAN, NAN, NAN, NAN, NAN});
  });
}

}  // namespace

latko_status latko_matrix_function(latko_matrix* result, latko_function_report* report,
                                   int function, const latko_matrix* a,
                                   const latko_function_options* options) {
  return apply_function(
      __func__, result, report, a, options,
      [&](const auto& matrix, const FunctionOptions& how, const latko_function_options& given) {
        if (function == LATKO_INVERSE) return inverse(matrix, how);
        if (function == LATKO_SQRT) return square_root(matrix, how);
        if (function == LATKO_INVERSE_SQRT) return inverse_square_root(matrix, how);
        if (function == LATKO_SIGN) return sign(matrix, how);
        if (function == LATKO_EXP) return exponential(matrix, how);
        require(function == LATKO_EXPANSION, "'function' cannot be {}", function);
        require(given.function != nullptr, "an expansion needs the options' 'function'");
        return chebyshev_expansion(
            matrix, [&](double x) { return given.function(x, given.data); }, how);
      });
}

latko_status latko_matrix_chebyshev(latko_matrix* result, latko_function_report* report, int count,
                                    const double coefficients[], const double bounds[2],
                                    const latko_matrix* a, const latko_function_options* options) {
  return apply_function(
      __func__, result, report, a, options,
      [&](const auto& matrix, const FunctionOptions& how, const latko_function_options& /*given*/) {
        return chebyshev_series(matrix, values_from<double>(coefficients, count, LATKO_DOUBLE),
                                {not_null(bounds, "bounds")[0], bounds[1]}, how);
      });
}

latko_status latko_density_create(latko_density** solver, const latko_matrix* overlap,
                                  const latko_function_options* options) {
  return created(__func__, solver, [&] {
    auto made = std::make_unique<latko_density>(
        latko_density{{latko_density::kType}, options_of(read_options(options))});
    if (overlap == nullptr) {
      // This checks the options.
      const DensitySolver<double> trial(made->options);
    } else {
      visit_matrix(overlap, "overlap", [&](const auto& held, auto element) {
        made->solver = DensitySolver<decltype(element)>(held.finalized("'overlap'"), made->options);
      });
    }
    return made.release();
  });
}

latko_status latko_density_solve(latko_matrix* p, latko_matrix* w, latko_function_report* report,
                                 latko_density* solver, const latko_matrix* h, double occupied) {
  return with_matrix(__func__, p, [&](auto& target, auto element) {
    using T = decltype(element);
    const ReportWriter writer(report);
    require(p != w, "'p' and 'w' must be two matrices");
    const BlockMatrix<T>& hamiltonian = operand<T>(h, "h");
    BlockMatrix<T>* weighted = w == nullptr ? nullptr : &operand<T>(w, "w");
    latko_density& kept = object_of(solver, "solver");
    if (!kept.solver) kept.solver = DensitySolver<T>(kept.options);
    auto* own = std::get_if<DensitySolver<T>>(&*kept.solver);
    if (own == nullptr)
      throw InputError("the solver works with another type of element than 'h' has");
    Density<T> density = own->solve(hamiltonian, occupied, weighted != nullptr);
    BlockMatrix<T> result = fitted_to(target, std::move(density.matrix));
    if (weighted != nullptr && density.energy_weighted)
      *weighted = fitted_to(*weighted, std::move(*density.energy_weighted));
    target = std::move(result);
    writer.write({0, density.iterations, density.overlap_iterations, density.error,
                  density.work.flops, density.trace, density.energy,
                  density.chemical_potential.value_or(NAN), density.homo.value_or(NAN),
                  density.lumo.value_or(NAN)});
  });
}

void latko_density_destroy(latko_density* solver) { delete solver; }
