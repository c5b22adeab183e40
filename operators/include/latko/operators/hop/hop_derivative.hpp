// The derivatives of hopping terms with respect to their links; see force_target.hpp. Each
// allocates only on its first calls.
#pragma once

#include <latko/operators/detail/gauge/ghost_padding.hpp>
#include <latko/operators/detail/gauge/representation_map.hpp>
#include <latko/operators/hop/hop_options.hpp>

namespace latko {

class WilsonHopDerivative {
 public:
  WilsonHopDerivative(const Geometry& geometry, const HopOptions& options)
      : options_(options), ghost_padding_(geometry, 1) {}

  /// That of Re y† H x, with H as in wilson_hop.hpp, summed over two sets on all sites.
  void add(const ForceTarget& target, const GaugeField& gauge, const Field<double>& y,
           const Field<double>& x);

  /// The same for a weighted sum of such terms, which the target has whole after flush(). The way
  /// back from a representation with two indices is then taken once.
  void collect(const ForceTarget& target, const GaugeField& gauge, double weight,
               const Field<double>& y, const Field<double>& x);
  void flush(const ForceTarget& target, const GaugeField& gauge);
  /// Forgets what flush() would add.
  void discard() { has_collected_ = false; }

 private:
  HopOptions options_;
  detail::GhostPadding ghost_padding_;
  // For fermions with two indices.
  std::optional<detail::RepresentationMap> map_;
  detail::Scratch<double> represented_bar_;
  detail::Scratch<double> links_bar_;
  bool has_collected_ = false;
};

class StaggeredHopDerivative {
 public:
  StaggeredHopDerivative(const Geometry& geometry, const BoundaryPhases& boundary)
      : boundary_(boundary), ghost_padding_(geometry, 3) {}

  /// That of −x_e† D² x_e, with D as in staggered_hop.hpp, with respect to the links of 1 or 3
  /// steps. x is a set whose odd sites hold D x_e.
  void add(const ForceTarget& target, int steps, const Field<double>& x);

 private:
  BoundaryPhases boundary_;
  detail::GhostPadding ghost_padding_;
};

}  // namespace latko
