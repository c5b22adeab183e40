#pragma once

#include <latko/operators/hop/hop_options.hpp>
#include <latko/operators/stout.hpp>

namespace latko {

/// `steps` times the factor 1 + width² / (4 steps) Δ, where Δ is the covariant Laplacian in space.
struct GaussianSmearing {
  double width = 0;
  int steps = 0;
};

/// Throws an InputError, also if the steps are so few that they would amplify the shortest waves.
void check_smearing(const GaussianSmearing& smearing);

/// Smears quark fields on its own copy of the spatial links.
class QuarkSmearing {
 public:
  /// `quarks` gives the representation and the boundary phases. `stout` first smears the copy in
  /// space.
  explicit QuarkSmearing(const GaugeField& gauge, const HopOptions& quarks = {},
                         const StoutParameters& stout = {});

  /// In place, on a set of spinors. It overwrites `work`, which has the same
  /// shape, or else allocates such a field.
  void apply(const Field<double>& quarks, const GaussianSmearing& smearing,
             Field<double> work = {}) const;

 private:
  int colors_;
  bool is_real_;
  Field<double> links_;
};

}  // namespace latko
