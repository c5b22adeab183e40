// What StaggeredHop hands to its kernel. Each precision and link format is compiled in a file of
// its own, from the list in operators/CMakeLists.txt.
#pragma once

#include "hop/halo_overlap.hpp"
#include "hop/spinor_output.hpp"
#include "staggered_links.hpp"

namespace latko::detail {

template <class T>
struct StaggeredArguments {
  SiteLayout layout;
  SpinorOutput<T> output;  // its scale includes that of the near links
  FieldAccess<T> in;
  FieldAccess<LinkStorage<T>> near;
  FieldAccess<LinkStorage<T>> far;
  RealOf<T> far_scale;  // over that of the near links
  bool sums_dot;        // with the addend, instead of the norm
};

/// Runs the hop with its halo exchange.
template <class T, class Format>
void launch_staggered_hop(const StaggeredArguments<T>& arguments, const HopTarget& target,
                          Halo& halo);

}  // namespace latko::detail
