#include "gram_schmidt.hpp"

#include <cmath>

#include <latko/core/detail/lattice/basis_kernels.hpp>

namespace latko::detail {

void gram_schmidt(const Field<float>& set) {
  // Where less than this is left of |v|², rounding has spoilt the rest, and a second pass follows.
  constexpr double kLeastLeft = 1e-3;
  ComplexScalars overlaps;
  Scalars square;
  for (int i = 0; i < set.vectors(); ++i) {
    const Field<float> v = set.vector(i);
    const Basis<float> earlier{set, 1, i};
    for (int pass = 0; pass < 2; ++pass) {
      double removed = 0;
      with_chunk_size<float, float>("Gram-Schmidt", set.shape().reals, [&](auto reals) {
        if (i == 0) return;
        project_set<float, decltype(reals)::value>(overlaps, earlier, v);
        for (std::complex<double>& overlap : overlaps) removed += std::norm(overlap = -overlap);
        combine_set<float, float, decltype(reals)::value, false>(v, overlaps.data(), earlier, v);
      });
      norm2(square, v);
      if (square[0] >= kLeastLeft * removed) break;
    }
    if (square[0] > 0) axpby(v, 0, v, 1 / std::sqrt(square[0]));
  }
}

}  // namespace latko::detail
