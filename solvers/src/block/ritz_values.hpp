// The Lanczos method for Hermitian block-sparse matrices that are known to be that. All is
// collective.
#pragma once

#include <latko/solvers/spectrum.hpp>

namespace latko::detail {

struct Spectrum {
  SpectralBounds ritz;    ///< the extreme Ritz values, which lie within it
  SpectralBounds bounds;  ///< those of `lanczos_bounds`
};

template <class T>
Spectrum spectrum_of(const BlockMatrix<T>& matrix);

/// Estimates the largest |λ (1 − λ)| among the eigenvalues of X. Unlike a Frobenius norm, this
/// tells a few half-filled states from the noise of many blocks. And unlike a filtered product, it
/// sees states that are spread thinly over the whole system.
template <class T>
double largest_defect(const BlockMatrix<T>& x);

}  // namespace latko::detail
