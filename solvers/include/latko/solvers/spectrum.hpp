#pragma once

#include <latko/operators/block_algebra.hpp>

namespace latko {

/// Bounds of the spectrum of a Hermitian block-sparse matrix, from some 30 Lanczos steps. They lie
/// 2% of the width beyond the extreme Ritz values, but never beyond Gershgorin's bounds. Unlike
/// those they are not proven, as a random start may have next to nothing of an extreme state.
/// Collective.
template <class T>
SpectralBounds lanczos_bounds(const BlockMatrix<T>& matrix);

}  // namespace latko
