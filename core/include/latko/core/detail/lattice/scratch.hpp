#pragma once

#include <latko/core/field.hpp>

namespace latko::detail {

/// A work field that is allocated for the largest set seen, and then reused. One on a checkerboard
/// serves either.
template <class T>
class Scratch {
 public:
  Field<T> get(const Geometry& geometry, const FieldShape& shape) {
    const FieldShape& held = field_.shape();
    const bool is_whole = shape.parity == Parity::all;
    if (field_.empty() || held.vectors < shape.vectors || held.reals != shape.reals ||
        (held.parity == Parity::all) != is_whole || held.slices != shape.slices ||
        !(field_.geometry() == geometry)) {
      field_ = {};
      field_ = Field<T>(geometry, shape, "work field");
    }
    return (is_whole ? field_ : field_.reused_as(shape.parity)).subset(0, shape.vectors);
  }

  template <class Other>
  Field<T> like(const Field<Other>& model) {
    return get(model.geometry(), model.shape());
  }

  /// On the other checkerboard.
  Field<T> opposite_to(const Field<T>& model) {
    return like(model).reused_as(opposite(model.parity()));
  }

 private:
  Field<T> field_;
};

}  // namespace latko::detail
