#pragma once

#include <array>
#include <complex>

#include <latko/core/coordinate.hpp>
#include <latko/operators/representation.hpp>

namespace latko {

/// A fermion that crosses the lattice's boundary forward along mu is multiplied by entry mu.
using BoundaryPhases = std::array<std::complex<double>, kDimensions>;

inline constexpr BoundaryPhases kAntiperiodicTime{1.0, 1.0, 1.0, -1.0};

/// How an operator stores its links.
enum class Recon {
  /// `two_rows` on a GPU if the links are SU(3) to the precision in use, else `whole`.
  automatic,
  whole,     ///< 18 reals for SU(3)
  two_rows,  ///< 12 reals, for fundamental SU(3) only: the third row is rebuilt in the kernel
};

struct HopOptions {
  BoundaryPhases boundary = kAntiperiodicTime;
  Recon recon = Recon::automatic;
  Representation rep = Representation::fundamental;
};

}  // namespace latko
