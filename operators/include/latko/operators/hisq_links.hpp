#pragma once

#include <latko/core/gauge_field.hpp>
#include <latko/operators/link_smearing.hpp>
#include <latko/operators/smearing/unitarizer.hpp>

namespace latko {

/// The links of the HISQ action, without staggered phases or boundary signs: V = kFat7 of U, W its
/// projection to U(3), and F and L = `hisq_second_level` of W. With its work fields it takes ten
/// times the memory of the gauge field.
class HisqLinks {
 public:
  explicit HisqLinks(const GaugeField& gauge, double naik_epsilon = 0);

  /// Computes them anew, in place, from a gauge field of the same geometry.
  void update(const GaugeField& gauge);

  /// Adds to the target the derivative with respect to the gauge field of the last `update`. On
  /// entry `unitarized_bar` holds what depends on W directly, or zeros; it is overwritten.
  void backward(const ForceTarget& target, const Field<double>& fat_bar,
                const Field<double>& long_bar, const Field<double>& unitarized_bar,
                const GaugeField& gauge, double filter = kUsualForceFilter);

  const Field<double>& level1() const { return level1_; }
  const Field<double>& unitarized() const { return unitarized_; }
  const Field<double>& fat() const { return fat_; }
  const Field<double>& long_links() const { return long_; }

  /// See Unitarizer. Collective.
  std::int64_t svd_fallbacks() const { return unitarizer_.svd_fallbacks(); }

 private:
  PathCoefficients second_level_;
  LinkSmearing smearing_;
  Unitarizer unitarizer_;
  Field<double> level1_;
  Field<double> unitarized_;
  Field<double> fat_;
  Field<double> long_;
};

}  // namespace latko
