// Functions of Hermitian matrices, and density matrices.

#include <latko/solvers/density.hpp>

#include "matrix.hpp"

namespace latko::python {
namespace {

struct FunctionResult {
  HeldMatrix matrix;
  int iterations;
  double error;
};

struct DensityResult : FunctionResult {
  double trace;
  double energy;
  std::optional<double> chemical_potential;
  std::optional<double> homo;
  std::optional<double> lumo;
  std::optional<HeldMatrix> energy_weighted;
};

/// It takes the type of its first Hamiltonian, or of the overlap if that is wider.
class AnyDensitySolver {
 public:
  AnyDensitySolver(std::optional<HeldMatrix> overlap, DensityOptions options)
      : overlap_(std::move(overlap)), options_(std::move(options)) {
    const DensitySolver<double> checks_the_options(options_);
  }

  DensityResult solve(const HeldMatrix& hamiltonian, double occupied, bool energy_weighted) {
    const ElementType element =
        std::max(element_of(hamiltonian), overlap_ ? element_of(*overlap_) : kSingle);
    return with_element(element, [&](auto zero) {
      using T = decltype(zero);
      Density<T> found = solver_for<T>(element).solve(typed<T>(as_element(hamiltonian, element)),
                                                      occupied, energy_weighted);
      std::optional<HeldMatrix> weighted;
      if (found.energy_weighted) weighted.emplace(std::move(*found.energy_weighted));
      return DensityResult{{HeldMatrix(std::move(found.matrix)), found.iterations, found.error},
                           found.trace,
                           found.energy,
                           found.chemical_potential,
                           found.homo,
                           found.lumo,
                           weighted};
    });
  }

  const DensityOptions& options() const { return options_; }

 private:
  template <class T>
  DensitySolver<T>& solver_for(ElementType element) {
    if (!std::holds_alternative<DensitySolver<T>>(solver_))
      solver_ = overlap_ ? DensitySolver<T>(typed<T>(as_element(*overlap_, element)), options_)
                         : DensitySolver<T>(options_);
    return std::get<DensitySolver<T>>(solver_);
  }

  std::optional<HeldMatrix> overlap_;
  DensityOptions options_;
  std::variant<std::monostate, DensitySolver<float>, DensitySolver<double>,
               DensitySolver<std::complex<double>>>
      solver_;
};
using HeldDensitySolver = Held<AnyDensitySolver>;

template <class Function>
FunctionResult evaluated(const HeldMatrix& matrix, const Function& function) {
  return std::visit(
      [&](const auto& a) {
        auto found = function(a);
        return FunctionResult{HeldMatrix(std::move(found.matrix)), found.iterations, found.error};
      },
      *matrix);
}

auto filter_argument() { return "filter"_a = FunctionOptions{}.filter; }
auto tolerance_argument() { return "tolerance"_a = FunctionOptions{}.tolerance; }

template <class Function>
void bind_function(nb::module_& module, const char* name, Function function, const char* doc) {
  module.def(
      name,
      [function](const HeldMatrix& matrix, double threshold, double tolerance) {
        return evaluated(matrix, [&](const auto& a) {
          return function(a, FunctionOptions{threshold, tolerance});
        });
      },
      "matrix"_a, nb::kw_only(), filter_argument(), tolerance_argument(), Guarded(), doc);
}

void bind_densities(nb::module_& module) {
  record<DensityResult>(module, "Density",
                        "The density matrix P = Σ f c c†, without a factor for spin.")
      .def_ro("matrix", &DensityResult::matrix)
      .def_ro("energy", &DensityResult::energy, "The trace of P H.")
      .def_ro("trace", &DensityResult::trace, "That of P S.")
      .def_ro("chemical_potential", &DensityResult::chemical_potential)
      .def_ro("homo", &DensityResult::homo, "An estimate, at zero temperature.")
      .def_ro("lumo", &DensityResult::lumo)
      .def_ro("energy_weighted", &DensityResult::energy_weighted,
              "W = Σ f ε c c†, if it was asked for.")
      .def_ro("iterations", &DensityResult::iterations)
      .def_ro("error", &DensityResult::error, "‖P S P − P‖, or at a temperature ‖H P S − S P H‖.");
  const auto temperature = "temperature"_a = DensityOptions{}.temperature;
  record<HeldDensitySolver>(module, "DensitySolver",
                            "For a self-consistent loop. It keeps S^(−1/2) and the bounds of the "
                            "spectrum from one Hamiltonian to the next.")
      .def(
          "__init__",
          [](HeldDensitySolver* self, const std::optional<HeldMatrix>& overlap, double kt,
             double threshold, double tolerance) {
            new (self) HeldDensitySolver({overlap, {{threshold, tolerance}, kt}});
          },
          "overlap"_a = nb::none(), nb::kw_only(), temperature, filter_argument(),
          tolerance_argument(), Guarded(), "The temperature is kT, in the units of H.")
      .def_prop_ro("temperature",
                   [](const HeldDensitySolver& self) { return self->options().temperature; })
      .def_prop_ro("filter", [](const HeldDensitySolver& self) { return self->options().filter; })
      .def(
          "solve",
          [](const HeldDensitySolver& self, const HeldMatrix& hamiltonian, double occupied,
             bool energy_weighted) { return self->solve(hamiltonian, occupied, energy_weighted); },
          "hamiltonian"_a, "occupied"_a, nb::kw_only(), "energy_weighted"_a = false, Guarded(),
          "`occupied` is Σ f, and may be a fraction at a temperature.");
  module.def(
      "density_matrix",
      [](const HeldMatrix& hamiltonian, double occupied, const std::optional<HeldMatrix>& overlap,
         double kt, double threshold, double tolerance, bool energy_weighted) {
        return AnyDensitySolver(overlap, {{threshold, tolerance}, kt})
            .solve(hamiltonian, occupied, energy_weighted);
      },
      "hamiltonian"_a, "occupied"_a, nb::kw_only(), "overlap"_a = nb::none(), temperature,
      filter_argument(), tolerance_argument(), "energy_weighted"_a = false, Guarded(),
      "One solve of a DensitySolver.");
}

}  // namespace

void bind_matrix_functions(nb::module_& module) {
  record<FunctionResult>(
      module, "MatrixFunction",
      "A function of a Hermitian matrix. A series has no residual, so its error is 0.")
      .def_ro("matrix", &FunctionResult::matrix)
      .def_ro("iterations", &FunctionResult::iterations)
      .def_ro("error", &FunctionResult::error);
  bind_function(
      module, "inverse", [](const auto& a, const auto& how) { return inverse(a, how); },
      "A⁻¹ of a Hermitian matrix. The error is ‖1 − A⁻¹ A‖.");
  bind_function(
      module, "square_root", [](const auto& a, const auto& how) { return square_root(a, how); },
      "A^(1/2) of a positive definite matrix.");
  bind_function(
      module, "inverse_square_root",
      [](const auto& a, const auto& how) { return inverse_square_root(a, how); },
      "A^(−1/2) of a positive definite matrix.");
  bind_function(
      module, "sign", [](const auto& a, const auto& how) { return sign(a, how); },
      "sign(A) of a Hermitian matrix. The error is ‖1 − sign(A)²‖.");
  bind_function(
      module, "exponential", [](const auto& a, const auto& how) { return exponential(a, how); },
      "exp(A) of a Hermitian matrix.");
  module.def(
      "chebyshev_expansion",
      [](const HeldMatrix& matrix, const std::function<double(double)>& function, double threshold,
         double tolerance) {
        const std::optional given(function);
        return evaluated(matrix, [&](const auto& a) {
          return chebyshev_expansion(a, callback(given), {threshold, tolerance});
        });
      },
      "matrix"_a, "function"_a, nb::kw_only(), filter_argument(), tolerance_argument(), Guarded(),
      "f(A) of a Hermitian matrix. The function must be smooth over its spectrum, and the same on "
      "all ranks.");
  module.def(
      "chebyshev_series",
      [](const HeldMatrix& matrix, const std::vector<double>& coefficients,
         const std::pair<double, double>& bounds, double threshold, double tolerance) {
        return evaluated(matrix, [&](const auto& a) {
          return chebyshev_series(a, coefficients, {bounds.first, bounds.second},
                                  {threshold, tolerance});
        });
      },
      "matrix"_a, "coefficients"_a, "bounds"_a, nb::kw_only(), filter_argument(),
      tolerance_argument(), Guarded(),
      "Σ c[k] T_k(X), where X is the matrix with `bounds` mapped to [−1, 1].");
  bind_densities(module);
}

}  // namespace latko::python
