#pragma once

#include <type_traits>

#include <latko/core/field.hpp>

namespace latko {

/// The links U_μ(x) of an SU(2) or SU(3) gauge field, in double precision. U_μ(x) joins x to x+μ.
/// A handle, like Field.
class GaugeField {
 public:
  /// The unit field.
  GaugeField(const Geometry& geometry, int colors);

  int colors() const { return colors_; }
  const Geometry& geometry() const { return links_.geometry(); }

  /// Of `link_shape`.
  const Field<double>& links() const { return links_; }

 private:
  int colors_;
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

/// The N of a field whose members are N × N matrices.
inline int colors_of(const Field<double>& matrices) {
  return matrices.shape().reals == link_shape(2).reals ? 2 : 3;
}

/// Maps the run-time number of colours to a compile-time one.
template <class Function>
auto with_colors(int colors, const Function& function) {
  return colors == 2 ? function(std::integral_constant<int, 2>{})
                     : function(std::integral_constant<int, 3>{});
}

}  // namespace detail
}  // namespace latko
