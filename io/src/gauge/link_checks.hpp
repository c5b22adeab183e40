#pragma once

#include <latko/io/read_gauge.hpp>

namespace latko::detail {

/// What is wrong with a field's links, if anything. Collective.
class LinkSurvey {
 public:
  explicit LinkSurvey(const GaugeField& gauge);

  StoredBoundary boundary() const { return boundary_; }
  /// Throws unless all links that are not of that boundary are in SU(N), to well within single
  /// precision.
  void check() const;

 private:
  int colors_;
  bool is_finite_;
  StoredBoundary boundary_ = StoredBoundary::periodic;
  double links_off_group_;
};

/// Multiplies the time links of the last slice by −1.
void negate_boundary(const GaugeField& gauge);

}  // namespace latko::detail
