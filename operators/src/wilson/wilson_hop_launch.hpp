// What WilsonHop hands to its kernel. Each precision and link format is compiled in a file of its
// own, from the list in operators/CMakeLists.txt.
#pragma once

#include <string_view>

#include "hop/halo_overlap.hpp"
#include "hop/spinor_output.hpp"
#include "hop_links.hpp"

namespace latko::detail {

/// More slices than this leave a GPU no room for two groups, and are faster in two kernels.
inline constexpr int kMostFusedSlices = 12;

/// Whether a SliceMatrix can join the hop's kernel. Each case doubles the time to compile it. In
/// double precision, or on an MI50, shared memory would hold only one group.
template <class T>
constexpr bool can_fuse_slices(int link_reals) {
  return !std::is_same_v<T, double> && link_reals == Su3TwoRows::kReals &&
         std::string_view(kBackend) != "hip";
}

template <class T>
struct HopArguments {
  using Real = RealOf<T>;

  SiteLayout layout;
  SpinorOutput<T> output;
  FieldAccess<T> in;
  FieldAccess<LinkStorage<T>> links;
  Real forward_sign;  // the forward hop projects with 1 + forward_sign γ
  Array<Complex<Real>, kDirections> missing_factor;
  FieldAccess<Real> clover = {};  // in chunks; data is null if there is none
  bool clover_on_addend = false;
  const Real* slice_table = nullptr;  // of a SliceMatrix that follows the hop, or null
  int slices = 0;
  FieldAccess<T> before_clover = {};  // where the link format has parts
};

/// Runs the hop with its halo exchange.
template <class T, class Format>
void launch_wilson_hop(const HopArguments<T>& arguments, const HopTarget& target, Halo& halo);

}  // namespace latko::detail
