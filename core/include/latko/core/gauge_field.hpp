#pragma once

#include <latko/core/field.hpp>
#include <latko/core/lattice/gauge_kind.hpp>

namespace latko {

/// The links U_μ(x) of a gauge field, in double precision. U_μ(x) joins x to x+μ.
/// A handle, like Field.
class GaugeField {
 public:
  /// The unit field. A number N stands for SU(N).
  GaugeField(const Geometry& geometry, GaugeKind kind);

  GaugeKind kind() const { return kind_; }
  Group group() const { return kind_.group; }
  int colors() const { return kind_.group.colors(); }
  TimeBoundary boundary() const { return kind_.boundary; }
  bool is_open() const { return kind_.is_open(); }
  const Geometry& geometry() const { return links_.geometry(); }

  /// Of `link_shape`.
  const Field<double>& links() const { return links_; }

  /// The same links, taken as those of another kind with as many colours. It does not check them.
  GaugeField taken_as(GaugeKind kind) const;

 private:
  GaugeKind kind_;
  Field<double> links_;
};

/// The root mean square over links of |U U† − 1|² + |the rows that follow from the others − what
/// the group makes them|². It is zero for a field in its group, and not finite if any link is not.
/// A link that does not exist must be zero.
double distance_from_group(const GaugeField& gauge);

/// Takes links that rounding has moved back to the group, by Gram-Schmidt on their rows.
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
