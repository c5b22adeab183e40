#pragma once

#include <latko/operators/detail/gauge/ghost_padding.hpp>
#include <latko/operators/detail/gauge/representation_map.hpp>

namespace latko::detail {

inline constexpr int kPlanes = 6;

/// The sums C_μν of the four plaquettes around each site, for μ < ν and in a representation, and
/// their backward function. They are zero on open ends. It allocates only on its first calls.
class CloverLeaves {
 public:
  CloverLeaves(const Geometry& geometry, Group group, Representation rep);

  /// How the sums are stored: each as one block.
  const MatrixBlocks& blocks() const { return blocks_; }

  /// They are good until the next call.
  Field<double> sums(const GaugeField& gauge);

  /// `sums_bar` must be zero on open ends.
  void backward(const ForceTarget& target, const GaugeField& gauge, const Field<double>& sums_bar);

 private:
  /// In the group's own matrices: the four leaves of each plane, or without a map their sum.
  Field<double> leaves(const GaugeField& gauge, const Field<double>& padded);

  MatrixBlocks blocks_;
  std::optional<RepresentationMap> map_;
  GhostPadding ghost_padding_;
  Scratch<double> leaves_;
  Scratch<double> leaves_bar_;
  Scratch<double> sums_;
};

}  // namespace latko::detail
