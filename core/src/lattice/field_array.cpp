#include <latko/core/field_array.hpp>

#include <latko/core/detail/device/transfer.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

namespace latko::detail {
namespace {

template <class T, class Real>
struct Reorder {
  FieldAccess<T> field;
  SiteLayout layout;
  Real* array;
  ArrayStrides strides;
  bool by_checkerboard;
  std::size_t first_odd_site;

  LATKO_INLINE void operator()(const Work& work) const {
    std::size_t site = index_of(layout.coordinate(work.site), layout.extent);
    if (by_checkerboard)
      site = site / 2 + (work.site.cell >= layout.parity_stride ? first_odd_site : 0);
    Real* values = array + site * strides.site + work.member * strides.member;
    for (int i = 0; i < field.reals; ++i) {
      T& stored = field.element(work.site, work.member, i);
      Real& value = values[i / 2 * strides.pair + i % 2 * strides.part];
      if constexpr (std::is_const_v<Real>) {
        stored = static_cast<T>(value);
      } else {
        value = static_cast<Real>(stored);
      }
    }
  }
};

}  // namespace

template <class T, class Real>
void exchange_with_array(const Field<T>& field, Real* values, std::size_t count,
                         const ArrayLayout& layout, const ArrayStrides& strides) {
  const Geometry& geometry = field.geometry();
  const auto reals = static_cast<std::size_t>(field.local_reals());
  const bool is_staged = layout.location == Location::host;
  geometry.communicator().agree([&] {
    require(count == reals, "the field has {} reals on this rank, but the array has {}", reals,
            count);
    require(values != nullptr, "the array is null");
    if (!is_staged) require_on_device(values);
  });
  const std::size_t bytes = count * sizeof(Real);
  const Buffer staged =
      is_staged ? Buffer(geometry.communicator(), "plain order", bytes) : Buffer();
  if constexpr (std::is_const_v<Real>) {
    if (is_staged) copy_bytes(Route::host_to_device, staged.data(), values, bytes);
  }
  const bool is_whole = field.parity() == Parity::all;
  for_each_site<double>(
      {"reorder", 0, field.local_bytes() + static_cast<double>(bytes)}, field.sites(),
      Reorder<T, Real>{field.access(), geometry.layout(), is_staged ? staged.data<Real>() : values,
                       strides, !is_whole || layout.sites == SiteOrder::even_odd,
                       is_whole ? static_cast<std::size_t>(geometry.local_volume() / 2) : 0});
  if constexpr (!std::is_const_v<Real>) {
    if (is_staged) copy_bytes(Route::device_to_host, values, staged.data(), bytes);
  }
  synchronize();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define LATKO_INSTANTIATE(T, Real)                                                                 \
  template void exchange_with_array(const Field<T>&, Real*, std::size_t, const ArrayLayout&,       \
                                    const ArrayStrides&);                                          \
  template void exchange_with_array(const Field<T>&, const Real*, std::size_t, const ArrayLayout&, \
                                    const ArrayStrides&);
// NOLINTEND(bugprone-macro-parentheses)
LATKO_INSTANTIATE(float, float)
LATKO_INSTANTIATE(float, double)
LATKO_INSTANTIATE(double, float)
LATKO_INSTANTIATE(double, double)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
