// Fields and the application's Kokkos Views. Code that includes this links Kokkos::kokkos.
//
// A View has the indices (site, member, component), as in field_array.hpp, and is contiguous in
// any layout and memory space. It holds float or double, or Kokkos::complex of those with half as
// many components. The calls follow the application's kernels, and are collective.
#pragma once

#include <latko/core/error.hpp>
#include <latko/core/execution_space.hpp>
#include <latko/core/field_array.hpp>

namespace latko {
namespace detail {

template <class Value>
struct RealPartOf {
  using type = Value;
};
template <class Real>
struct RealPartOf<Kokkos::complex<Real>> {
  using type = Real;
};

template <bool Loads, class T, class View>
void exchange_with_view(const Field<T>& field, const View& view, SiteOrder order) {
  static_assert(static_cast<int>(View::traits::rank) == 3,
                "the indices are site, member, component");
  using Value = typename View::non_const_value_type;
  using Real = typename RealPartOf<Value>::type;
  constexpr std::size_t kParts = std::is_same_v<Value, Real> ? 1 : 2;
  const auto sites = static_cast<std::size_t>(field.sites().sites());
  const auto members = static_cast<std::size_t>(field.members());
  const std::size_t components = field.shape().reals / kParts;
  field.geometry().communicator().agree([&] {
    require(view.extent(0) == sites && view.extent(1) == members && view.extent(2) == components,
            "the View is {} x {} x {}, but the field is {} x {} x {} on this rank", view.extent(0),
            view.extent(1), view.extent(2), sites, members, components);
    require(view.span_is_contiguous(), "the View must be contiguous");
  });
  constexpr bool kOnDevice =
      Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible;
  follow_application(kOnDevice);
  const auto stride = [&](int index) { return static_cast<std::size_t>(view.stride(index)); };
  exchange_with_array(
      field, reinterpret_cast<std::conditional_t<Loads, const Real, Real>*>(view.data()),
      view.size() * kParts, {kOnDevice ? Location::device : Location::host, order},
      {kParts * stride(0), kParts * stride(1), 2 * stride(2), kParts == 2 ? 1 : stride(2)});
}

}  // namespace detail

template <class T, class View>
void load_view(const Field<T>& field, const View& view,
               SiteOrder order = SiteOrder::lexicographic) {
  detail::exchange_with_view<true>(field, view, order);
}

template <class T, class View>
void store_view(const View& view, const Field<T>& field,
                SiteOrder order = SiteOrder::lexicographic) {
  detail::exchange_with_view<false>(field, view, order);
}

/// A field's own memory, in the order that its kernels find fastest. The sites lie in tiles, and
/// the reals of a site in packs of 16 bytes: in double precision, a pack is one complex number.
///
/// It does not keep the field alive. Work on execution_space() is in order with
/// latko's. Slots that hold no site must stay zero.
template <class T>
struct FieldView {
  static_assert(std::is_floating_point_v<T>, "half precision has no type of its own to view");
  static constexpr int kPack = detail::kPackBytes / static_cast<int>(sizeof(T));
  static constexpr int kSlots = detail::kTiled ? detail::kTileCells : kNativeWidth<T>;

  /// The indices are (tile, slot within the tile, member, pack, real within the pack).
  Kokkos::View<T*****, Kokkos::LayoutStride, detail::DeviceSpace, Kokkos::MemoryUnmanaged> data;

  explicit FieldView(const Field<T>& field)
      : layout_(field.geometry().layout()),
        first_cell_(field.sites().first_parity * layout_.parity_stride),
        parts_(field.access().parts) {
    const int reals = field.shape().reals;
    detail::require(
        reals % kPack == 0,
        "a View of a field in this precision needs a multiple of {} reals on a site, not {}", kPack,
        reals);
    const std::size_t member = std::size_t{kSlots} * reals;
    const Kokkos::LayoutStride strides(
        field.sites().template slots<Lanes<T>>(), member * field.access().members, kSlots,
        detail::kTiled ? kPack : 1, field.members(), member, reals / kPack, kSlots * kPack, kPack,
        detail::kTiled ? 1 : kSlots);
    data = decltype(data)(field.access().block({first_cell_, 0}, 0, reals), strides);
  }

  LATKO_INLINE bool has_site(int tile, int slot) const {
    const detail::Site site = site_of(tile, slot);
    return site.cell % layout_.parity_stride < layout_.cells && site.lane < layout_.lanes;
  }

  /// Within the rank's block. Add Geometry::origin() for the global one.
  LATKO_INLINE Coordinate coordinate(int tile, int slot) const {
    return layout_.coordinate(site_of(tile, slot));
  }

 private:
  LATKO_INLINE detail::Site site_of(int tile, int slot) const {
    if (detail::kTiled) return {first_cell_ + tile * kSlots + slot, 0};
    return {first_cell_ + tile / parts_, tile % parts_ * kSlots + slot};
  }

  detail::SiteLayout layout_;
  int first_cell_;
  int parts_;
};

}  // namespace latko
