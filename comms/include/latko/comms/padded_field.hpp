#pragma once

#include <memory>

#include <latko/core/field.hpp>

namespace latko {
namespace detail {
class Ghosts;
}  // namespace detail

/// A copy of a field with `depth` layers of ghost sites, corners included, around each rank's
/// block. Local site x is at x + padding() of field(), and any path of up to `depth` steps along
/// each axis from there can be followed with periodic wrapping. Only dimensions with a halo get a
/// padding; if none has one, field() is the original itself. The depth may exceed the local
/// extents.
class PaddedField {
 public:
  /// Pads `source`, which must cover both checkerboards.
  PaddedField(const Field<double>& source, int depth);

  static Coordinate padding_for(const Geometry& geometry, int depth);

  /// Brings the copy up to date with the source. It allocates nothing.
  void refresh() const;

  /// The same for a new source, of the old one's geometry and shape.
  void refresh(const Field<double>& source);

  const Field<double>& field() const { return padded_; }
  const Coordinate& padding() const { return padding_; }

  /// Copies what was computed on field()'s geometry to a field on the source's. Where there is no
  /// padding, that may be `result` itself.
  void remove_padding(const Field<double>& target, const Field<double>& result) const;

 private:
  Field<double> source_;
  Field<double> padded_;
  int depth_;
  Coordinate padding_{};
  std::shared_ptr<detail::Ghosts> ghosts_;
};

}  // namespace latko
