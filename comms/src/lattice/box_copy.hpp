#pragma once

#include <latko/core/field.hpp>

namespace latko::detail {

/// A part of a rank's block. For a checkerboard, corner and extents must be even.
struct Box {
  Coordinate corner;
  Coordinate extent;
};

enum class Copy { to_buffer, from_buffer };

/// Copies the field's sites in the box. The device buffer is [member][real][site of the box].
template <class T>
void copy_box(const Field<T>& field, const Box& box, T* buffer, Copy copy);

/// The length of that buffer, for each vector of the field.
inline std::size_t reals_per_vector(const FieldShape& shape, const Box& box) {
  const auto sites = static_cast<std::size_t>(volume_of(box.extent));
  return (shape.parity == Parity::all ? sites : sites / 2) * shape.slices * shape.reals;
}

}  // namespace latko::detail
