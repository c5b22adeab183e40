// Norms and scaling for vectors of any size, whose squares may be out of range.
#pragma once

#include <cmath>

#include <latko/core/detail/lattice/scaled_norm.hpp>
#include <latko/core/error.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko::detail {

inline void scale_vector(const Field<double>& y, double factor) {
  if (factor != 1) axpby(y, 0, y, factor);
}

/// |x| of each vector.
inline Scalars norms_of(const Field<double>& x) {
  Scalars norms = norm2(x);
  for (int v = 0; v < x.vectors(); ++v) {
    const double scale = scale_for(norms[v]);
    if (scale != 1) norms[v] = scaled_norm2(x.vector(v), scale);
    norms[v] = std::sqrt(norms[v]) / scale;
  }
  return norms;
}

/// The error calls the vectors `what`.
inline void require_finite(const char* what, const Scalars& norms) {
  for (std::size_t v = 0; v < norms.size(); ++v)
    require(std::isfinite(norms[v]), "{} {} holds a number that is not finite", what, v);
}

}  // namespace latko::detail
