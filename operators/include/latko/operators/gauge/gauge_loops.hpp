#pragma once

#include <latko/operators/detail/gauge/ghost_padding.hpp>

namespace latko {

/// A number for each kind of Wilson loop.
struct Loops {
  double plaquette = 0;  ///< 6 on a site
  double rectangle = 0;  ///< the 12 of 1×2 steps
  double twisted = 0;  ///< the 16 with the steps μ, ±ν, ±ρ, −μ, ∓ν, ∓ρ, for μ < ν < ρ
};

inline constexpr Loops kLoopsOnSite{6, 12, 16};

/// Sums of Wilson loops and their derivative. It allocates only on its first calls.
///
/// With open boundaries only the loops within the lattice count, and those within an end have the
/// weight c_G / 2.
class GaugeLoops {
 public:
  explicit GaugeLoops(const Geometry& geometry, double c_g = 1)
      : end_weight_(c_g / 2), ghost_padding_(geometry, 2) {}

  /// The number of loops of each kind, with their weights.
  Loops counts(const GaugeField& gauge) const;

  /// The mean of Re tr / N over the loops of each kind whose entry in `wanted` is not zero.
  Loops means(const GaugeField& gauge, const Loops& wanted = kLoopsOnSite);

  /// Adds to the target the derivative of Σ weight × Re tr / N, summed over all loops.
  void add_derivative(const ForceTarget& target, const GaugeField& gauge, const Loops& weights);

 private:
  double end_weight_;
  detail::GhostPadding ghost_padding_;
  std::shared_ptr<detail::Ghosts> ghosts_;
  detail::Scratch<double> staples_;
};

}  // namespace latko
