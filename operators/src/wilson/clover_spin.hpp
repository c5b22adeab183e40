// The spin structure of the clover term.
#pragma once

#include <latko/operators/detail/gauge/clover_leaves.hpp>

#include "spin_projection.hpp"

namespace latko::detail {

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

}  // namespace latko::detail
