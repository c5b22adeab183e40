// The ghost sites of a field: copies of other ranks' sites around this rank's block, to any depth
// and with corners. They are fetched along one axis after another, and those of the earlier axes
// travel along, which fills the corners. Kernels read them in place, in the receive buffers.
#pragma once

#include <array>
#include <optional>

#include <latko/comms/detail/exchange/exchange.hpp>
#include <latko/core/field.hpp>

namespace latko::detail {

/// Reads a field at any local coordinate within the depth, one site at a time.
struct GhostAccess {
  FieldAccess<double> field;
  int members;
  Coordinate depth;  // zero along axes without a halo, where the block is periodic
  /// For each axis, [layer][member][real][site]. The layers below the block come first.
  Array<const double*, kDimensions> layers;

  /// The reals of one member on one site.
  struct Reals {
    FieldAccess<double> field;
    Site site;
    int member;
    const double* ghost;  // null within the block
    std::size_t stride;

    LATKO_INLINE double operator[](int i) const {
      return ghost != nullptr ? ghost[i * stride] : field.element(site, member, i);
    }
  };

  /// The extents of one layer normal to mu.
  LATKO_INLINE Coordinate layer_extent(Coordinate extent, int mu) const {
    LATKO_UNROLL
    for (int nu = 0; nu < kDimensions; ++nu)
      extent[nu] = nu == mu ? 1 : extent[nu] + (nu < mu ? 2 * depth[nu] : 0);
    return extent;
  }

  LATKO_INLINE Reals at(const SiteLayout& layout, Coordinate x, int member) const {
    int axis = -1;  // the last along which x is a ghost
    int layer = 0;
    const double* start = nullptr;
    LATKO_UNROLL
    for (int mu = 0; mu < kDimensions; ++mu) {
      if (x[mu] >= 0 && x[mu] < layout.extent[mu]) continue;
      if (depth[mu] == 0) {
        x = shifted(x, mu, 0, layout.extent);
      } else {
        axis = mu;
        layer = depth[mu] + x[mu] - (x[mu] < 0 ? 0 : layout.extent[mu]);
        start = layers[mu];
      }
    }
    if (axis < 0) return {field, layout.site_at(x), member, nullptr, 0};
    LATKO_UNROLL
    for (int mu = 0; mu < kDimensions; ++mu)
      x[mu] = mu == axis ? 0 : x[mu] + (mu < axis ? depth[mu] : 0);
    const Coordinate extent = layer_extent(layout.extent, axis);
    const auto sites = static_cast<std::size_t>(volume_of(extent));
    start += (static_cast<std::size_t>(layer) * members + member) * field.reals * sites;
    return {field, {}, member, start + index_of(x, extent), sites};
  }

  /// For a Value whose lane type is a scalar.
  template <class Value>
  LATKO_INLINE Value load(const SiteLayout& layout, const Coordinate& x, int member) const {
    const Reals reals = at(layout, x, member);
    if (reals.ghost == nullptr) return field.load<Value>(reals.site, member);
    Value value;
    LATKO_UNROLL
    for (int i = 0; i < kRealsOf<Value>; ++i) real_at(value, i) = reals[i];
    return value;
  }
};

/// Owns the buffers, which grow to the largest field seen. All is collective.
class Ghosts {
 public:
  /// Says where the ghosts of `field` will be. It must cover both checkerboards.
  GhostAccess plan(const Field<double>& field, int depth);

  /// Fetches the ghosts of the field that was planned last.
  void exchange(const Field<double>& field);

  GhostAccess fetch(const Field<double>& field, int depth) {
    plan(field, depth);
    exchange(field);
    return access_;
  }

 private:
  GhostAccess access_{};
  std::array<std::optional<Exchange>, kDimensions> exchanges_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
};

}  // namespace latko::detail
