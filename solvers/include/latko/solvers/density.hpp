// The density matrix P = Σ f c c†, over the solutions of H c = ε S c with c† S c = 1. There is no
// factor for spin. docs/density-matrices.md has the methods and the limits. All is collective.
#pragma once

#include <latko/solvers/matrix_functions.hpp>

namespace latko {

struct DensityOptions : FunctionOptions {
  /// kT, in the units of H. At 0, f is 1 for the lowest states and else 0; otherwise it is Fermi
  /// and Dirac's.
  double temperature = 0;
};

/// `matrix` is P, with the layout of H, and is Hermitian to the last bit. `error` is ‖P S P − P‖ at
/// zero temperature, and else ‖H P S − S P H‖.
template <class T>
struct Density : MatrixFunction<T> {
  int overlap_iterations = 0;  ///< 0 if S^(−1/2) was at hand
  double trace = 0;            ///< of P S
  double energy = 0;           ///< the trace of P H
  /// At zero temperature it is the middle of the gap. There is none if no state is filled, or all.
  std::optional<double> chemical_potential = {};
  /// Estimates of the gap's edges, at zero temperature. They tend to lie a little outside it.
  std::optional<double> homo = {};
  std::optional<double> lumo = {};
  std::optional<BlockMatrix<T>> energy_weighted = {};
};

/// For the steps of a self-consistent loop. It keeps S^(−1/2), and from one Hamiltonian to the next
/// the bounds of the spectrum and of the gap, which save multiplies. An error loses none of that,
/// and copies share it.
template <class T>
class DensitySolver {
 public:
  /// For S = 1.
  explicit DensitySolver(const DensityOptions& options = {});
  /// It keeps a copy of S.
  explicit DensitySolver(const BlockMatrix<T>& overlap, const DensityOptions& options = {});

  /// `occupied` is Σ f, and may be a fraction at a temperature. Throws an InputError if H or S is
  /// not Hermitian, if S is too ill-conditioned for the precision, or if at zero temperature no gap
  /// separates the occupied states from the rest. The Pulay forces need the `energy_weighted`
  /// density W = Σ f ε c c†.
  Density<T> solve(const BlockMatrix<T>& hamiltonian, double occupied,
                   bool energy_weighted = false);

 private:
  class State;
  std::shared_ptr<State> state_;
};

/// One solution at zero temperature.
template <class T>
Density<T> density_matrix(const BlockMatrix<T>& hamiltonian, const BlockMatrix<T>& overlap,
                          std::int64_t occupied, double filter = kUsualDensityFilter) {
  return DensitySolver<T>(overlap, {{filter}}).solve(hamiltonian, static_cast<double>(occupied));
}

/// The same for S = 1.
template <class T>
Density<T> density_matrix(const BlockMatrix<T>& hamiltonian, std::int64_t occupied,
                          double filter = kUsualDensityFilter) {
  return DensitySolver<T>(DensityOptions{{filter}})
      .solve(hamiltonian, static_cast<double>(occupied));
}

}  // namespace latko
