#pragma once

#include <latko/core/error.hpp>
#include <latko/core/gauge_field.hpp>

namespace latko::detail {

/// Throws an InputError unless links from an application's array are in their group. It takes those
/// of single precision back to the group.
inline void accept_loaded_links(const GaugeField& gauge, bool were_single) {
  // Rounding to single precision stays far under this, and a sign or a phase does not.
  constexpr double kLargestDistance = 1e-4;
  const double distance = distance_from_group(gauge);
  require(distance < kLargestDistance,
          "the links are not {}, but off by {}; take out staggered phases and boundary "
          "signs, and check the layout",
          gauge.kind().name(), distance);
  if (were_single) reunitarize(gauge);
}

}  // namespace latko::detail
