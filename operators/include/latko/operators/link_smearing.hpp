// Fat and long links. A path of the link (x, μ) steps out, takes one step along μ, and steps back
// the way it came. Each step out has both signs.
#pragma once

#include <latko/operators/detail/gauge/ghost_padding.hpp>

namespace latko {

/// The coefficient of each path. None holds a staggered phase, so those of staples are positive.
struct PathCoefficients {
  double one_link = 1;
  double three_link = 0;  ///< steps out along ν: 6 paths
  double five_link = 0;   ///< along ν and ρ: 24 paths
  double seven_link = 0;  ///< along ν, ρ and σ: 48 paths
  double lepage = 0;      ///< along ν twice: 6 paths. It needs unitary links, and a `seven_link`
  double naik = 0;        ///< of the long link U_μ(x) U_μ(x+μ) U_μ(x+2μ)
};

/// HISQ's first level.
inline constexpr PathCoefficients kFat7{1.0 / 8, 1.0 / 16, 1.0 / 64, 1.0 / 384};

constexpr PathCoefficients hisq_second_level(double naik_epsilon) {
  return {1 + naik_epsilon / 8, kFat7.three_link, kFat7.five_link,
          kFat7.seven_link,     -1.0 / 8,         -(1 + naik_epsilon) / 24};
}

/// Sums the paths of a field of `link_shape(3)` in three passes, with S_ν the pair of staples:
///
///     F = (c1 − 6 cL) U + Σ_ν S_ν [ c3 U + cL S_ν U + Σ_{ρ≠ν} S_ρ ( c5 U + c7 S_σ U ) ]
///
/// It holds work fields six times the size of the links, and allocates only on its first calls.
class LinkSmearing {
 public:
  explicit LinkSmearing(const Geometry& geometry);

  /// Fills `fat`, and `long_links` unless that is empty. Neither may be `links`.
  void apply(const Field<double>& fat, const Field<double>& long_links, const Field<double>& links,
             const PathCoefficients& coefficients);

  /// Adds the derivative with respect to `links` to the target, from those with respect to the two
  /// outputs. `long_bar` may be empty.
  void backward(const ForceTarget& target, const Field<double>& fat_bar,
                const Field<double>& long_bar, const Field<double>& links,
                const PathCoefficients& coefficients);

 private:
  /// Runs the first two passes, and returns the padded links.
  Field<double> prepare(const Field<double>& links, const PathCoefficients& coefficients);

  detail::GhostPadding ghost_padding_;
  Field<double> inner_;
  Field<double> middle_;
};

}  // namespace latko
