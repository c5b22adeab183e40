// A ForceTarget as kernels see it.
#pragma once

#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/operators/force_target.hpp>

namespace latko::detail {

struct ForceSink {
  FieldAccess<double> field;
  FieldAccess<double> links;
  double factor;
  ForceTarget::Mode mode;
  GroupChoice group;

  /// For a kernel that fills `members` matrices of so many colours on this geometry.
  ForceSink(const ForceTarget& target, const Geometry& geometry, int colors,
            int members = kDimensions)
      : field(target.field.access()),
        links(target.links.access()),
        factor(target.factor),
        mode(target.mode),
        group(target.group ? GroupChoice(*target.group) : GroupChoice()) {
    const FieldShape shape{link_shape(colors).reals, members};
    require_shape("a force", target.field, geometry, shape);
    if (mode == ForceTarget::Mode::kick) require_shape("a force", target.links, geometry, shape);
  }

  template <class V, int N>
  LATKO_INLINE void put(const Work& work, const ColorMatrix<V, N>& derivative) const {
    using Link = ColorMatrix<V, N>;
    Link value = factor * derivative;
    if (mode == ForceTarget::Mode::kick)
      value = group.to_algebra(value * adjoint(links.load<Link>(work.site, work.member)));
    if (mode != ForceTarget::Mode::store)
      value += field.load<Link, Reuse::none>(work.site, work.member);
    field.store(work.site, work.member, value);
  }
};

/// The bytes that a target adds to a kernel, which may have counted the links already.
inline double bytes_of(const ForceTarget& target, bool reads_links = false) {
  const int passes = target.mode == ForceTarget::Mode::store ? 1 : 2;
  return passes * target.field.local_bytes() +
         (target.links.empty() || reads_links ? 0 : target.links.local_bytes());
}

/// The sites of `out`, in an order that keeps the neighbours of a stencil in cache.
inline SiteRange stencil_range(const Field<double>& out, double input_bytes) {
  SiteRange range = out.sites();
  range.time_slices = out.geometry().layout().sub_extent[kTime];
  range.input_bytes = input_bytes / (range.parities * range.cells);
  return range;
}

/// Of a product of two N × N matrices, with its sum.
constexpr double product_flops(int n) { return 8.0 * n * n * n; }

}  // namespace latko::detail
