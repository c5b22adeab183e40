#pragma once

#include <latko/io/read_gauge.hpp>

namespace latko::detail {

struct LinkSurvey {
  bool is_finite;
  StoredBoundary boundary;
  double links_off_group;  ///< by more than kLargestDistance, apart from those of that boundary
  double link_trace;

  static constexpr double kLargestDistance = 1e-3;  // single precision is unitary to about 1e-6
};

/// Finds what is wrong with a field's links, if anything. Collective.
LinkSurvey survey_of(const GaugeField& gauge);

/// Multiplies the time links of the last slice by −1.
void negate_boundary(const GaugeField& gauge);

}  // namespace latko::detail
