// Counter-based random numbers (Philox4x32-10). A number depends only on the seed, the stream, the
// global site and its place on that site, so a field is the same for any rank count and thread
// count. Back ends draw the same bits, and differ only in how they round log, sin and cos.
#pragma once

#include <cstdint>

#include <latko/core/gauge_field.hpp>

namespace latko {

struct RandomKey {
  std::uint64_t seed = 0;
  /// Vector v of a set draws from stream + v, so a set can be filled in parts.
  std::uint32_t stream = 0;
};

/// One number in (0, 1], the same on every rank.
double random_uniform(const RandomKey& key);

/// Independent Gaussian reals with mean zero and variance one.
template <class T>
void fill_gaussian(const Field<T>& field, const RandomKey& key);

/// Independent complex numbers (±1 ± i) / √2.
void fill_z2_noise(const Field<double>& field, const RandomKey& key);

/// A field of independent Haar-distributed links. It uses four streams.
GaugeField random_gauge(const Geometry& geometry, GaugeKind kind, const RandomKey& key);

/// Independent links near the identity: 1 + spread × a Gaussian matrix, made unitary.
GaugeField weak_random_gauge(const Geometry& geometry, GaugeKind kind, double spread,
                             const RandomKey& key);

}  // namespace latko
