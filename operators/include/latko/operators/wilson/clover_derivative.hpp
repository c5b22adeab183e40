#pragma once

#include <latko/operators/detail/gauge/clover_leaves.hpp>
#include <latko/operators/wilson/site_factor.hpp>

namespace latko {

/// Collects functions of the clover term A, as the Hermitian field Ā for which δS = Σ tr(Ā δA), and
/// takes them all back to the links at once; see force_target.hpp.
class CloverDerivative {
 public:
  CloverDerivative(const Geometry& geometry, Group group, double csw, Representation rep);

  /// Adds weight × Re y† A x, for two single spinors on all sites.
  void add_product(double weight, const Field<double>& y, const Field<double>& x);

  /// Adds weight × Σ log |det(A + i μ γ5)| over the even sites. `inverse` is that of this matrix.
  void add_log_determinant(double weight, const SiteFactor<double>& inverse);

  /// Hands what was collected to the target, and starts afresh.
  void flush(const ForceTarget& target, const GaugeField& gauge);

  /// Forgets what flush() would add.
  void discard();

 private:
  double csw_;
  detail::CloverLeaves leaves_;
  Field<double> clover_bar_;
  Field<double> sums_bar_;
};

}  // namespace latko
