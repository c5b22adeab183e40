#pragma once

#include <cmath>

#include <latko/core/error.hpp>
#include <latko/operators/hop/hop_options.hpp>

namespace latko {

/// Throws unless each is a phase. A hop takes any factor, but a Dirac operator only these.
inline void check_boundary(const BoundaryPhases& phases) {
  for (int mu = 0; mu < kDimensions; ++mu) {
    detail::require(std::abs(std::abs(phases[mu]) - 1) < 1e-6,
                    "the boundary phase along {} has the modulus {}, not 1; these are factors, not "
                    "flags or angles, so antiperiodic time is 1,1,1,-1",
                    kAxisNames[mu], std::abs(phases[mu]));
  }
}

}  // namespace latko
