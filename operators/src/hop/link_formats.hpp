// The ways in which a hop's links are stored, and the formats that its kernels are compiled for.
#pragma once

#include <latko/core/detail/lattice/field_access.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/operators/detail/gauge/representation_map.hpp>

#include "eight_reals.hpp"

namespace latko::detail {

template <class T>
using LinkStorage = std::conditional_t<std::is_same_v<T, Half>, UnitHalf, T>;

enum class LinkCode { none, whole, two_rows, two_rows_and_phase, eight, eight_and_phase, real };

/// Whether the last row is computed as that of an SU(3) matrix.
LATKO_INLINE constexpr bool lacks_last_row(LinkCode code) {
  return code == LinkCode::two_rows || code == LinkCode::eight;
}

LATKO_INLINE constexpr bool has_phase(LinkCode code) {
  return code == LinkCode::two_rows_and_phase || code == LinkCode::eight_and_phase;
}

LATKO_INLINE constexpr bool is_stereographic(LinkCode code) {
  return code == LinkCode::eight || code == LinkCode::eight_and_phase;
}

/// The reals that a link takes in storage of type T. 16-bit numbers come in pairs.
template <class T>
LATKO_INLINE constexpr int stored_reals(LinkCode code, int colors) {
  if (code == LinkCode::two_rows_and_phase) return std::is_floating_point_v<T> ? 13 : 14;
  if (is_stereographic(code)) return has_phase(code) ? 9 : 8;
  if (code == LinkCode::real) return colors * colors;
  return 2 * colors * (code == LinkCode::two_rows ? 2 : colors);
}

struct NoLinks {
  static constexpr LinkCode kCode = LinkCode::none;
};

/// The SU(3) matrix whose first two rows these reals hold.
template <LinkCode Code, class V, int Reals>
LATKO_INLINE ColorMatrix<V, 3> special_unitary_from(const Array<V, Reals>& stored) {
  ColorMatrix<V, 3> u;
  if constexpr (is_stereographic(Code)) {
    const TwoRows<V> rows = rows_from(stored.elements);
    u[0] = rows[0];
    u[1] = rows[1];
  } else {
    LATKO_UNROLL
    for (int i = 0; i < kRealsOf<TwoRows<V>>; ++i) real_at(u, i) = stored[i];
  }
  u[2] = last_row(u);
  return u;
}

/// Complex links of N colours. Those of SU(3) may lack their last row.
template <int N, LinkCode Code = LinkCode::whole>
struct ComplexLinks {
  static constexpr LinkCode kCode = Code;
  static constexpr int kColors = N;
  static constexpr int kProductFlops = N * (8 * N - 2);

  template <class V, class T>
  LATKO_INLINE static ColorMatrix<V, N> load(const FieldAccess<T>& links, const Site& site,
                                             int direction) {
    if constexpr (lacks_last_row(Code)) {
      return special_unitary_from<Code>(
          links.template load<Array<V, stored_reals<T>(Code, N)>, Reuse::none>(site, direction));
    } else {
      return links.template load<ColorMatrix<V, N>, Reuse::none>(site, direction);
    }
  }

  template <class V, class T>
  LATKO_INLINE static ColorVector<V, N> multiply(const FieldAccess<T>& links, const Site& site,
                                                 int direction, const ColorVector<V, N>& x) {
    return load<V>(links, site, direction) * x;
  }
};

template <int N>
struct RealLinks {
  static constexpr LinkCode kCode = LinkCode::real;
  static constexpr int kColors = N;
  static constexpr int kProductFlops = N * (4 * N - 2);

  template <class V, class T>
  LATKO_INLINE static auto load(const FieldAccess<T>& links, const Site& site, int direction) {
    return links.template load<Array<Array<V, N>, N>, Reuse::none>(site, direction);
  }
};

/// The blocks into which the links of a two-index representation are cut, in order of preference. A
/// work item has the sums of one row of blocks in its registers, and loops over the columns.
using BlockKinds = TraitList<RealLinks<5>, RealLinks<4>, RealLinks<3>, RealLinks<1>,
                             ComplexLinks<5>, ComplexLinks<3>>;

/// Calls `function` with the first kind that a matrix of so many colours can be cut into.
template <class Function>
auto with_blocks(int colors, bool is_real, const Function& function) {
  const auto fits = [&](auto kind) {
    using Links = decltype(kind);
    return (Links::kCode == LinkCode::real) == is_real && colors % Links::kColors == 0;
  };
  return with_first(BlockKinds{}, fits, function, "latko has no blocks for links of {} colours",
                    colors);
}

/// Fundamental links are one block.
inline MatrixBlocks blocks_of(Representation rep, Group group) {
  const int colors = dimension_of(rep, group);
  if (rep == Representation::fundamental) return {colors, colors, false};
  const bool real = is_real(rep, group);
  return {colors, with_blocks(colors, real, [](auto kind) { return decltype(kind)::kColors; }),
          real};
}

/// A U(3) link as two rows and t = tan(θ / 4), θ being the phase of its determinant. That is at
/// most 1 in size, and gives exp(iθ) = ((1 + it) / (1 − it))² with no trigonometric function.
template <LinkCode Code>
struct PhaseLinks {
  static constexpr LinkCode kCode = Code;
  static constexpr int kPhaseAt = stored_reals<double>(Code, 3) - 1;
  static constexpr int kColors = 3;

  template <class V, class T>
  LATKO_INLINE static ColorVector<V, 3> multiply(const FieldAccess<T>& links, const Site& site,
                                                 int direction, const ColorVector<V, 3>& x) {
    const auto stored =
        links.template load<Array<V, stored_reals<T>(kCode, 3)>, Reuse::none>(site, direction);
    ColorVector<V, 3> y = special_unitary_from<Code>(stored) * x;
    y[2] = phase_from(stored[kPhaseAt]) * y[2];
    return y;
  }

  template <class V>
  LATKO_INLINE static Complex<V> phase_from(const V& t) {
    const V twice_inverse = 2 * quick_reciprocal<V>(1 + t * t);
    const Complex<V> root{twice_inverse - 1, twice_inverse * t};
    return root * root;
  }
};

using ThirteenReals = PhaseLinks<LinkCode::two_rows_and_phase>;
using NineReals = PhaseLinks<LinkCode::eight_and_phase>;

enum class StencilKind { wilson, staggered };

/// All that the choice of a hop's kernel depends on, the precision aside.
struct HopFormat {
  StencilKind stencil;
  int colors;                     ///< of a link, or of a block of it
  LinkCode near;                  ///< the links of one step
  LinkCode far = LinkCode::none;  ///< those of three
  bool is_in_blocks = false;

  bool operator==(const HopFormat& other) const {
    return stencil == other.stencil && colors == other.colors && near == other.near &&
           far == other.far && is_in_blocks == other.is_in_blocks;
  }
};

/// The same at compile time.
template <StencilKind Kind, class NearLinks, class FarLinks = NoLinks, bool IsInBlocks = false>
struct KernelFormat : NearLinks {
  using Near = NearLinks;
  using Far = FarLinks;
  static constexpr bool kIsInBlocks = IsInBlocks;
  static constexpr HopFormat kFormat{Kind, Near::kColors, Near::kCode, Far::kCode, IsInBlocks};
  static constexpr int kReach = Far::kCode == LinkCode::none ? 1 : 3;
  static constexpr int kReals = stored_reals<double>(Near::kCode, Near::kColors);
};

template <class Links>
using WholeFormat = KernelFormat<StencilKind::wilson, Links>;
template <class Links>
using BlockFormat = KernelFormat<StencilKind::wilson, Links, NoLinks, true>;

// operators/CMakeLists.txt says in which precisions each is compiled.
using Su2Whole = WholeFormat<ComplexLinks<2>>;
using Su3Whole = WholeFormat<ComplexLinks<3>>;
using Su4Whole = WholeFormat<ComplexLinks<4>>;
using Su3TwoRows = WholeFormat<ComplexLinks<3, LinkCode::two_rows>>;
using Su3Eight = WholeFormat<ComplexLinks<3, LinkCode::eight>>;
using Su2Adjoint = WholeFormat<RealLinks<3>>;
using Real5Blocks = BlockFormat<RealLinks<5>>;
using Real4Blocks = BlockFormat<RealLinks<4>>;
using Real3Blocks = BlockFormat<RealLinks<3>>;
using Real1Blocks = BlockFormat<RealLinks<1>>;
using Complex5Blocks = BlockFormat<ComplexLinks<5>>;
using Complex3Blocks = BlockFormat<ComplexLinks<3>>;
using NaiveWhole = KernelFormat<StencilKind::staggered, ComplexLinks<3>>;
using NaivePhase = KernelFormat<StencilKind::staggered, ThirteenReals>;
using NaiveNine = KernelFormat<StencilKind::staggered, NineReals>;
using HisqWhole = KernelFormat<StencilKind::staggered, ComplexLinks<3>, ComplexLinks<3>>;
using HisqPhase = KernelFormat<StencilKind::staggered, ComplexLinks<3>, ThirteenReals>;
using HisqNine = KernelFormat<StencilKind::staggered, ComplexLinks<3>, NineReals>;

}  // namespace latko::detail
