#pragma once

#include <cmath>

#include <latko/io/plaquette.hpp>

namespace latko {

/// Tells gauge fields apart, whatever their format, precision and ranks.
struct Fingerprint {
  static constexpr double kSingleRounding = 1e-7;

  Coordinate size;
  int colors;
  double mean_plaquette;
  double mean_trace;

  explicit Fingerprint(const GaugeField& gauge)
      : size(gauge.geometry().size()),
        colors(gauge.colors()),
        mean_plaquette(plaquette(gauge)),
        mean_trace(link_trace(gauge)) {}

  bool matches(const Fingerprint& other) const {
    return size == other.size && colors == other.colors &&
           std::abs(mean_plaquette - other.mean_plaquette) < kSingleRounding &&
           std::abs(mean_trace - other.mean_trace) < kSingleRounding;
  }
};

}  // namespace latko
