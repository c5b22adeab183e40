#include <latko/operators/smearing/unitarizer.hpp>

#include <latko/core/detail/device/transfer.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "polar_factor.hpp"

namespace latko {
namespace {

using detail::FieldAccess;
using detail::Site;
using V = Lanes<double>;

// The closed form is for links whose |det|², over the cube of their size if that exceeds 1, is
// above the first number, and whose size is below the second, so that nothing overflows.
constexpr double kLeastDeterminant = 1e-8;
constexpr double kLargestSize = 1e50;

// The host does not learn how many links were skipped, so this many work items share them.
constexpr int kFallbackItems = kOnGpu ? 16384 : 64;

/// Entry 0 is the count. The others each number a link: by cell, then lane, then direction.
using SkippedList = unsigned long long*;  // NOLINT: the type that every back end adds atomically

struct ClosedForm {
  FieldAccess<double> w;
  FieldAccess<double> v;
  SkippedList skipped;
  int lanes;

  LATKO_INLINE void operator()(const detail::Work& work) const {
    const auto link = v.load<ColorMatrix<V, 3>>(work.site, work.member);
    const detail::PolarParts<V> parts(link);
    const V size = parts.squares.sum > 3 ? parts.squares.sum * (1.0 / 3) : broadcast<V>(1);
    const V margin = parts.squares.product - kLeastDeterminant * size * size * size;
    const V soundness = size < kLargestSize ? margin : broadcast<V>(-1);

    // The other links, and the zeros of empty lanes, stay as they are.
    auto result = detail::closed_polar_factor(link, parts);
    LATKO_UNROLL
    for (int i = 0; i < kRealsOf<decltype(result)>; ++i)
      real_at(result, i) = soundness < 0 ? real_at(link, i) : real_at(result, i);
    w.store(work.site, work.member, result);
    for (int i = 0; i < kWidthOf<V>; ++i) {
      const int lane = work.site.lane + i;
      if (lane >= lanes || !(lane_of(soundness, i) < 0)) continue;
      skipped[1 + Kokkos::atomic_fetch_add(skipped, 1ULL)] =
          (1ULL * work.site.cell * kMaxLanes + lane) * kDimensions + work.member;
    }
  }
};

struct Fallback {
  FieldAccess<double> w;
  SkippedList skipped;

  LATKO_INLINE void operator()(int item) const {
    for (std::size_t i = item; i < skipped[0]; i += kFallbackItems) {
      const auto mu = static_cast<int>(skipped[1 + i] % kDimensions);
      const auto place = skipped[1 + i] / kDimensions;
      const Site site{static_cast<int>(place / kMaxLanes), static_cast<int>(place % kMaxLanes)};
      w.store(site, mu, detail::polar_factor_by_svd(w.load<ColorMatrix<double, 3>>(site, mu)));
    }
  }
};

}  // namespace

Unitarizer::Unitarizer(const Geometry& geometry)
    : geometry_(geometry),
      skipped_(geometry.communicator(), "skipped links",
               (1 + kDimensions * geometry.local_volume()) * sizeof(std::int64_t)) {}

void Unitarizer::apply(const Field<double>& w, const Field<double>& v) {
  detail::require_shape("a projection to U(3)", v, geometry_, link_shape(3));
  detail::require_shape("a projection to U(3)", w, geometry_, link_shape(3));
  auto* const skipped = skipped_.data<std::remove_pointer_t<SkippedList>>();
  launch(
      {"reset count"}, 1, LATKO_LAMBDA(int /*item*/) { skipped[0] = 0; });
  detail::for_each_site<V>({"unitarize", 50 * v.local_reals(), 2 * v.local_bytes()}, v.sites(),
                           ClosedForm{w.access(), v.access(), skipped, geometry_.layout().lanes});
  launch({"unitarize svd"}, kFallbackItems, Fallback{w.access(), skipped});
}

std::int64_t Unitarizer::svd_fallbacks() const {
  std::uint64_t count = 0;
  detail::copy_bytes(detail::Route::device_to_host, &count, skipped_.data(), sizeof count);
  return static_cast<std::int64_t>(geometry_.communicator().sum(count));
}

}  // namespace latko
