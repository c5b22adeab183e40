// The occupation of the states of a Hamiltonian in an orthogonal basis. All matrices are Hermitian
// triangles, and all is collective.
#pragma once

#include "matrix_function.hpp"

namespace latko::detail {

struct Gap {
  double homo;
  double lumo;
};

/// Some states are occupied, but not all.
struct OccupationProblem {
  SpectralBounds bounds;
  double occupied;
  double filter;
  /// The error of a projector at which it may stop.
  double enough;
  /// Of the energies, for messages.
  double unit;
};

template <class T>
struct Occupation {
  BlockMatrix<T> matrix;
  int iterations = 0;
  std::optional<double> chemical_potential = {};
  std::optional<Gap> gap = {};
};

/// The projector on the lowest states. `known` speeds it up; its `homo` must be under the true
/// LUMO, and its `lumo` over the true HOMO. Throws an InputError if the filter resolves no gap.
template <class T>
Occupation<T> project_on_lowest(const BlockMatrix<T>& h, const OccupationProblem& problem,
                                const std::optional<Gap>& known, Iteration& iteration);

/// 1 / (1 + exp((H − μ) / temperature))
template <class T>
Occupation<T> fermi_dirac(const BlockMatrix<T>& h, const OccupationProblem& problem,
                          double temperature, Iteration& iteration);

}  // namespace latko::detail
