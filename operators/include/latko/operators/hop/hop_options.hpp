#pragma once

#include <array>
#include <complex>

#include <latko/core/lattice/coordinate.hpp>
#include <latko/core/lattice/groups.hpp>

namespace latko {

/// A fermion that crosses the lattice's boundary forward along mu is multiplied by entry mu.
using BoundaryPhases = std::array<std::complex<double>, kDimensions>;

inline constexpr BoundaryPhases kAntiperiodicTime{1.0, 1.0, 1.0, -1.0};

/// How an operator stores its links.
enum class Recon {
  /// On a GPU, the compression that the links allow to the precision in use; else `whole`.
  automatic,
  whole,     ///< 18 reals for SU(3)
  two_rows,  ///< 12 reals, for Wilson-type fermions of fundamental SU(3): the kernel rebuilds a row
  /// 13 reals, for staggered fermions: two rows and the determinant's phase. It is used for the
  /// long links if there are any, and else for the one-hop links. They must be a multiple of U(3).
  two_rows_and_phase,
  /// 8 reals in place of 12, and 9 in place of 13, in single and double precision. They need
  /// periodic time and boundary phases of size 1.
  eight,
  eight_and_phase,
};

struct HopOptions {
  BoundaryPhases boundary = kAntiperiodicTime;
  Recon recon = Recon::automatic;
  Representation rep = Representation::fundamental;
};

}  // namespace latko
