// The spin structure of the clover term, and whole chiral blocks in the order of clover_term.hpp.
#pragma once

#include "clover_site.hpp"
#include "spin_projection.hpp"

namespace latko::detail {

inline constexpr int kPlanes = 6;

using SpinBlock = Matrix<Complex<double>, 2>;

/// For each chirality and each plane μ < ν, the block of factor × γ_μ γ_ν: σ_μ σ_ν† above and σ_μ†
/// σ_ν below, where σ_μ is the upper right quarter of γ_μ.
inline Array<Array<SpinBlock, kPlanes>, 2> gamma_products(double factor) {
  const auto sigma = [](int axis) {
    SpinBlock quarter{};
    for (int a = 0; a < 2; ++a)
      quarter[a][partner_spin(axis, a) - 2] =
          add_turned<double>({}, 1, quarter_turns(axis, a), {1, 0});
    return quarter;
  };
  Array<Array<SpinBlock, kPlanes>, 2> products{};
  for (int mu = 0, plane = 0; mu < kDimensions; ++mu) {
    for (int nu = mu + 1; nu < kDimensions; ++nu, ++plane) {
      products[0][plane] = factor * (sigma(mu) * adjoint(sigma(nu)));
      products[1][plane] = factor * (adjoint(sigma(mu)) * sigma(nu));
    }
  }
  return products;
}

template <int N>
using CloverBlock = Array<Lanes<double>, 4 * N * N>;

template <int N>
LATKO_INLINE CloverBlock<N> load_block(const FieldAccess<double>& chunks, const Site& site,
                                       int chirality) {
  constexpr int kReals = kRealsOf<CloverBlock<N>>;
  CloverBlock<N> block;
  for (int k = 0; k < kReals; k += kCloverChunk) {
    const auto chunk = chunks.load<Array<Lanes<double>, kCloverChunk>>(
        site, (chirality * kReals + k) / kCloverChunk);
    for (int i = 0; i < kCloverChunk; ++i) block[k + i] = chunk[i];
  }
  return block;
}

template <int Reals>
LATKO_INLINE void store_block(const FieldAccess<double>& chunks, const Site& site, int chirality,
                              const Array<Lanes<double>, Reals>& block) {
  for (int k = 0; k < Reals; k += kCloverChunk) {
    chunks.store(
        site, (chirality * Reals + k) / kCloverChunk,
        Array<Lanes<double>, kCloverChunk>{block[k], block[k + 1], block[k + 2], block[k + 3]});
  }
}

}  // namespace latko::detail
