#pragma once

#include <latko/core/field.hpp>
#include <latko/core/launch.hpp>

namespace latko::detail {

/// A part of a rank's block. For a checkerboard, corner and extents must be even.
struct Box {
  Coordinate corner;
  Coordinate extent;
};

enum class Copy { to_buffer, from_buffer };

/// The reals that one vector of a field has in the box.
inline std::size_t reals_per_vector(const FieldShape& shape, const Box& box) {
  const auto sites = static_cast<std::size_t>(volume_of(box.extent));
  return (shape.parity == Parity::all ? sites : sites / 2) * shape.slices * shape.reals;
}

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

/// Copies the field's sites in the box. The device buffer is [member][real][site of the box].
template <class T>
void copy_box(const Field<T>& field, const Box& box, T* buffer, Copy copy) {
  const auto sites = static_cast<int>(reals_per_vector({1, 1, field.parity()}, box));
  const int items = sites * field.members();
  launch({"copy box", 0, 2.0 * items * field.shape().reals * sizeof(T)}, items,
         CopyBox<T>{field.access(), field.geometry().layout(), box, field.parity(), sites, buffer,
                    copy});
}

}  // namespace latko::detail
