// A fermion with two indices is an N × N matrix Ψ = Σ ψ_a e_a, where tr(e_a† e_b) = δ_ab. A link
// takes it to U Ψ U† or to U Ψ Uᵀ, so that R(U)_ab = tr(e_a† U e_b U†), or the same with Uᵀ.
#pragma once

#include <complex>
#include <vector>

#include <latko/core/lattice/groups.hpp>

namespace latko::detail {

struct RepresentationBasis {
  using Matrix = std::vector<std::complex<double>>;  ///< by rows

  std::vector<Matrix> e;
  bool conjugates;  ///< whether the second factor is U†
};

/// For any but the fundamental. R(U) is real in it wherever `is_real` says so.
RepresentationBasis basis_of(Representation rep, Group group);

}  // namespace latko::detail
