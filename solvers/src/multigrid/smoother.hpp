// The smoother approximates (1 − K)⁻¹ by a polynomial p(K). In Horner's form each step is one
// application of K with an epilogue, so it needs no vector operation and no global sum.
#pragma once

#include <latko/operators/wilson/stencil_operator.hpp>

namespace latko::detail {

class Smoother {
 public:
  /// Finds the p that leaves the least residual of one vector, as GMRES would. That is the first of
  /// `powers`, and the others are work fields, one for each term that p may have. It takes more
  /// than `least_terms` only where those leave too much, which is at light masses.
  void fit(StencilOperator<float>& d, const Field<float>& powers, int least_terms);
  int terms() const { return static_cast<int>(coefficients_.size()); }

  /// out = p(K) in, for separate fields.
  void apply(StencilOperator<float>& d, const Field<float>& out, const Field<float>& in);

  void release_work_fields() { spare_ = {}; }

 private:
  Scalars coefficients_;
  Scratch<float> spare_;
};

}  // namespace latko::detail
