#pragma once

#include <latko/core/random.hpp>
#include <latko/operators/measure/quark_smearing.hpp>

namespace latko {

/// For sources. A random gauge field of the same seed draws from the streams below.
inline constexpr std::uint32_t kFirstNoiseStream = 1024;

enum class SourceKind {
  point,
  wall,  ///< 1 on a time slice
  /// (±1 ± i) / √(2 × its sites) on a time slice. The mean of a meson at rest is then that of point
  /// sources.
  z2
};

/// A function of the site, times a unit vector for each spin and colour. The solutions for all of
/// those form a propagator.
class DilutedSource {
 public:
  /// For fields of `quark_shape`, which are spinors or staggered. A wall and noise take only the
  /// time of the position.
  DilutedSource(const Geometry& geometry, const FieldShape& quark_shape, SourceKind kind,
                const Coordinate& position, const RandomKey& key = {});

  /// The number of vectors, which is that of the spins times that of the colours.
  int count() const { return quark_reals_ / 2; }

  void smear(const QuarkSmearing& links, const GaussianSmearing& smearing) const {
    links.apply(by_color_, smearing);
  }

  /// Gives `sources` the vectors from `first` on.
  void fill(const Field<double>& sources, int first = 0) const;

 private:
  bool is_staggered() const { return quark_reals_ == staggered_shape().reals; }

  int quark_reals_;
  // Smearing leaves spin alone, so one colour vector serves all spins. That of the colour c is kept
  // as spin c % 4 of vector c / 4.
  Field<double> by_color_;
};

}  // namespace latko
