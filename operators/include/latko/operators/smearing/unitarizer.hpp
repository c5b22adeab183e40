#pragma once

#include <cstdint>

#include <latko/core/field.hpp>

namespace latko {

/// Projects fields of `link_shape(3)` to U(3): W = V (V†V)^(−1/2), whose determinant keeps its
/// phase.
///
/// A link is ill-conditioned if |det V|² < 1e-8 max(1, tr V†V / 3)³. The closed form skips those,
/// and a second kernel gives them W = A B† from the singular value decomposition V = A Σ B†. For a
/// singular V that is one of many right answers. Every finite V gives a unitary W.
class Unitarizer {
 public:
  explicit Unitarizer(const Geometry& geometry);

  /// `w` may be `v`.
  void apply(const Field<double>& w, const Field<double>& v);

  /// The ill-conditioned links of the last `apply`, on all ranks. Collective.
  std::int64_t svd_fallbacks() const;

 private:
  Geometry geometry_;
  detail::Buffer skipped_;  // their number, and then the links
};

/// MILC's filter, which keeps links with a small singular value from making spikes in a force.
inline constexpr double kUsualForceFilter = 5e-5;

/// Turns the derivative with respect to W into that with respect to V, in place. Where the least
/// eigenvalue of V†V is under `filter`, it takes that of V (V†V + filter)^(−1/2) instead.
void unitarize_backward(const Field<double>& bar, const Field<double>& v, double filter);

}  // namespace latko
