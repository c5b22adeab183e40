#pragma once

#include <latko/core/field.hpp>
#include <latko/core/lattice/groups.hpp>

namespace latko {

/// The links U_μ(x) of a gauge field, in double precision. U_μ(x) joins x to x+μ.
/// A handle, like Field.
class GaugeField {
 public:
  /// The unit field. A number N stands for SU(N).
  GaugeField(const Geometry& geometry, Group group);

  Group group() const { return group_; }
  int colors() const { return group_.colors(); }
  const Geometry& geometry() const { return links_.geometry(); }

  /// Of `link_shape`.
  const Field<double>& links() const { return links_; }

 private:
  Group group_;
  Field<double> links_;
};

/// The root mean square over links of |U U† − 1|² + |last row − that of an SU(N) matrix|², which
/// is zero for an SU(N) field, and not finite if any link is not.
double distance_from_group(const GaugeField& gauge);

/// Takes links that rounding has moved back to SU(N), by Gram-Schmidt on their rows.
void reunitarize(const GaugeField& gauge);

/// The mean of tr(X† X) / N over the links of any field of `link_shape`.
double mean_link_norm(const Field<double>& links);

namespace detail {

/// Adds `diagonal` times the identity to each link, and then reunitarizes it.
void orthonormalize(const GaugeField& gauge, double diagonal);

/// The N of a field whose members are N × N matrices. Throws an InputError for any other field.
int colors_of(const Field<double>& matrices);

}  // namespace detail
}  // namespace latko
