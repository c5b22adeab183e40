#include "box_copy.hpp"

#include <latko/core/launch.hpp>

namespace latko::detail {
namespace {

template <class T>
struct CopyBox {
  FieldAccess<T> field;
  SiteLayout layout;
  Box box;
  Parity parity;
  int sites;
  T* buffer;
  Copy copy;

  LATKO_INLINE void operator()(int item) const {
    const int member = item / sites;
    const int index = item % sites;
    Coordinate x = coordinate_of(parity == Parity::all ? index : 2 * index, box.extent);
    if (parity != Parity::all) x[0] += (x[1] + x[2] + x[3] + static_cast<int>(parity)) & 1;
    const Site site = layout.site_at(box.corner + x);
    T* value = buffer + static_cast<std::size_t>(member) * field.reals * sites + index;
    for (int i = 0; i < field.reals; ++i, value += sites) {
      T& stored = field.element(site, member, i);
      if (copy == Copy::to_buffer) {
        *value = stored;
      } else {
        stored = *value;
      }
    }
  }
};

}  // namespace

template <class T>
void copy_box(const Field<T>& field, const Box& box, T* buffer, Copy copy) {
  const auto sites = static_cast<int>(reals_per_vector({1, 1, field.parity()}, box));
  const int items = sites * field.members();
  launch({"copy box", 0, 2.0 * items * field.shape().reals * sizeof(T)}, items,
         CopyBox<T>{field.access(), field.geometry().layout(), box, field.parity(), sites, buffer,
                    copy});
}

template void copy_box(const Field<float>&, const Box&, float*, Copy);
template void copy_box(const Field<double>&, const Box&, double*, Copy);

}  // namespace latko::detail
