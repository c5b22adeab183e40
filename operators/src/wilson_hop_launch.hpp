// What WilsonHop hands to its kernel. Each precision and link format is compiled in a file of its
// own, from the list in operators/CMakeLists.txt.
#pragma once

#include "halo_overlap.hpp"
#include "hop_links.hpp"
#include "spinor_output.hpp"

namespace latko::detail {

template <class T>
struct HopArguments {
  using Real = RealOf<T>;

  SiteLayout layout;
  SpinorOutput<T> output;
  FieldAccess<T> in;
  FieldAccess<LinkStorage<T>> links;
  Real forward_sign;  // the forward hop projects with 1 + forward_sign γ
  Array<Complex<Real>, kDirections> missing_factor;
  FieldAccess<Real> clover;  // in chunks; data is null if there is none
  bool clover_on_addend;
};

/// Runs the hop with its halo exchange.
template <class T, class Format>
void launch_wilson_hop(const HopArguments<T>& arguments, const HopTarget& target, Halo& halo);

}  // namespace latko::detail
