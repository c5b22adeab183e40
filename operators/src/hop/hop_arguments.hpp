// What a hop hands to its kernel. Each precision and link format is compiled in a file of its
// own, from the list in operators/CMakeLists.txt.
#pragma once

#include "halo_overlap.hpp"
#include "link_formats.hpp"
#include "spinor_output.hpp"
#include "wilson/clover_site.hpp"

namespace latko::detail {

/// Ends a step of a stencil's sum: see compute_here.
template <class Value>
LATKO_INLINE void complete_here(Value& sum) {
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<Value>; ++i) compute_here(real_at(sum, i));
}

/// More slices than this leave a GPU no room for two groups, and are faster in two kernels.
inline constexpr int kMostFusedSlices = 12;

/// Whether a SliceMatrix can join the hop's kernel. Each case doubles the time to compile it. In
/// double precision, or on an MI50, shared memory would hold only one group.
template <class T>
constexpr bool can_fuse_slices(LinkCode links) {
  const bool is_usual = links == LinkCode::two_rows ||
                        (links == LinkCode::whole && std::is_same_v<T, Half> && kTiled);
  return !std::is_same_v<T, double> && is_usual && kHasMuchSharedMemory;
}

template <class T>
struct WilsonArguments {
  using Real = RealOf<T>;
  static constexpr StencilKind kStencil = StencilKind::wilson;

  SiteLayout layout;
  SpinorOutput<T> output;
  FieldAccess<T> in;
  FieldAccess<LinkStorage<T>> links;
  Real forward_sign;  // the forward hop projects with 1 + forward_sign γ
  /// What the stored links lack on a step that leaves this rank's block. A link of two indices
  /// lacks its phase φ. A link φ U rebuilt from two rows gets conj(φ)² times the last row of U, so
  /// that row lacks φ / conj(φ)².
  Array<Complex<Real>, kDirections> missing_factor = {};
  bool misses_in_space = false;    // whether one of those along x, y or z is not 1
  FactorAccess<Real> factor = {};  // not for links in blocks
  bool factor_on_addend = false;
  const Real* slice_table = nullptr;  // of a SliceMatrix that follows the hop, or null
  int slices = 0;
  int parts = 1;                    // the blocks in a row of a link
  unsigned skipped_directions = 0;  // a bit for each
};

template <class T>
struct StaggeredArguments {
  static constexpr StencilKind kStencil = StencilKind::staggered;

  SiteLayout layout;
  SpinorOutput<T> output;  // its scale includes that of the near links
  FieldAccess<T> in;
  FieldAccess<LinkStorage<T>> near;
  FieldAccess<LinkStorage<T>> far;
  RealOf<T> far_scale;  // over that of the near links
  bool sums_dot;        // with the addend, instead of the norm
};

// These run a hop with its halo exchange.
template <class T, class Format>
void launch_hop(const WilsonArguments<T>& arguments, const HopTarget& target, Halo& halo);
template <class T, class Format>
void launch_hop(const StaggeredArguments<T>& arguments, const HopTarget& target, Halo& halo);

}  // namespace latko::detail
