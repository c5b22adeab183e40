#include <latko/core/random.hpp>

#include <cmath>

#include <latko/core/detail/lattice/site_loop.hpp>

// Random123 marks its functions for the device alone under CUDA, and not at all under HIP.
#define R123_CUDA_DEVICE LATKO_HOST_DEVICE
#define R123_USE_SSE 0
#define R123_USE_PHILOX_64BIT 0
#include <Random123/philox.h>

namespace latko {
namespace {

using detail::Work;

/// 53 random bits as a number in (0, 1].
LATKO_INLINE double uniform(std::uint32_t high, std::uint32_t low) {
  return static_cast<double>((((std::uint64_t{high} << 32U) | low) >> 11U) + 1) * 0x1p-53;
}

LATKO_INLINE philox4x32_key_t seed_of(const RandomKey& key) {
  return {{static_cast<std::uint32_t>(key.seed), static_cast<std::uint32_t>(key.seed >> 32U)}};
}

template <class T>
struct FillGaussian {
  detail::FieldAccess<T> field;
  detail::SiteLayout layout;
  Coordinate origin;
  Coordinate size;
  RandomKey key;
  int slices;

  LATKO_INLINE void operator()(const Work& work) const {
    const auto site =
        static_cast<std::uint64_t>(index_of(origin + layout.coordinate(work.site), size));
    const philox4x32_key_t seed = seed_of(key);
    for (int i = 0; i < field.reals; i += 2) {
      const philox4x32_ctr_t counter{
          {static_cast<std::uint32_t>(site), static_cast<std::uint32_t>(site >> 32U),
           key.stream + static_cast<std::uint32_t>(work.member / slices),
           static_cast<std::uint32_t>(work.member % slices * field.reals + i)}};
      const philox4x32_ctr_t bits = philox4x32_R(10, counter, seed);
      // Box-Muller
      const double radius = sqrt(-2 * log(uniform(bits.v[0], bits.v[1])));
      const double angle = 2 * M_PI * uniform(bits.v[2], bits.v[3]);
      field.element(work.site, work.member, i) = static_cast<T>(radius * cos(angle));
      if (i + 1 < field.reals) {
        field.element(work.site, work.member, i + 1) = static_cast<T>(radius * sin(angle));
      }
    }
  }
};

}  // namespace

double random_uniform(const RandomKey& key) {
  const philox4x32_ctr_t bits = philox4x32_R(10, {{0, 0, key.stream, 0}}, seed_of(key));
  return uniform(bits.v[0], bits.v[1]);
}

template <class T>
void fill_gaussian(const Field<T>& field, const RandomKey& key) {
  const Geometry& geometry = field.geometry();
  detail::for_each_site<double>(
      {"gaussian", 0, field.local_reals() * sizeof(T)}, field.sites(),
      FillGaussian<T>{field.access(), geometry.layout(), geometry.origin(), geometry.size(), key,
                      field.shape().slices});
}

void fill_z2_noise(const Field<double>& field, const RandomKey& key) {
  fill_gaussian(field, key);
  const auto access = field.access();
  detail::for_each_site<double>(
      {"z2 noise", 0, 2 * field.local_bytes()}, field.sites(), LATKO_LAMBDA(const Work& work) {
        for (int i = 0; i < access.reals; ++i) {
          double& value = access.element(work.site, work.member, i);
          value = value < 0 ? -M_SQRT1_2 : M_SQRT1_2;
        }
      });
}

GaugeField random_gauge(const Geometry& geometry, GaugeKind kind, const RandomKey& key) {
  return weak_random_gauge(geometry, kind, HUGE_VAL, key);
}

GaugeField weak_random_gauge(const Geometry& geometry, GaugeKind kind, double spread,
                             const RandomKey& key) {
  detail::require(spread > 0, "the spread of random links must be positive, not {}", spread);
  GaugeField gauge(geometry, kind);
  // Gram-Schmidt turns Gaussian rows into a Haar-distributed matrix.
  fill_gaussian(gauge.links(), key);
  detail::orthonormalize(gauge, 1 / spread);
  return gauge;
}

template void fill_gaussian(const Field<float>&, const RandomKey&);
template void fill_gaussian(const Field<double>&, const RandomKey&);

}  // namespace latko
