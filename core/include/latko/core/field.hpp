#pragma once

#include <string>

#include <latko/core/detail/device/buffer.hpp>
#include <latko/core/detail/lattice/field_access.hpp>
#include <latko/core/detail/lattice/site_range.hpp>
#include <latko/core/geometry.hpp>

namespace latko {

struct FieldShape {
  int reals = 0;    ///< of one vector on one site
  int vectors = 1;  ///< in the set
  Parity parity = Parity::all;
  int slices = 1;  ///< of each vector, along a fifth dimension
};

/// A set of Dirac spinors. The reals of a site run over spin, colour, then real and imaginary part.
constexpr FieldShape spinor_shape(int colors, int vectors = 1, Parity parity = Parity::all) {
  return {2 * kSpins * colors, vectors, parity};
}

/// A set of staggered fields: one SU(3) colour vector on a site.
constexpr FieldShape staggered_shape(int vectors = 1, Parity parity = Parity::all) {
  return {6, vectors, parity};
}

/// A matrix on each link. Vector μ holds those along μ, by row, column, then real and imaginary
/// part.
constexpr FieldShape link_shape(int colors) { return {2 * colors * colors, kDimensions}; }

/// A set of lattice vectors in device memory, stored in precision T (double, float or Half).
///
/// Like a Kokkos View, a Field is a handle: copies share the data, and a const Field can be
/// written to. Functions take their outputs first. All that touch a field are collective.
template <class T>
class Field {
 public:
  /// An empty handle, which can only be assigned to.
  Field() = default;

  /// A field of zeros.
  Field(const Geometry& geometry, const FieldShape& shape, const std::string& label = "field");

  bool empty() const { return !geometry_; }
  const Geometry& geometry() const;
  const FieldShape& shape() const { return shape_; }
  int vectors() const { return shape_.vectors; }
  Parity parity() const { return shape_.parity; }

  // Views of the same data.
  Field checkerboard(Parity parity) const;
  Field even() const { return checkerboard(Parity::even); }
  Field odd() const { return checkerboard(Parity::odd); }
  Field subset(int first, int count) const;
  Field vector(int index) const { return subset(index, 1); }
  /// The memory of a checkerboard, taken as that of either one. For work fields.
  Field reused_as(Parity parity) const;

  /// Each slice as several shorter ones, which must be whole packs of 16 bytes.
  Field in_slices_of(int reals) const;

  /// Whether the two have any element in common.
  bool overlaps(const Field& other) const;

  // For kernels. Member v * slices + s is slice s of vector v.
  int members() const { return shape_.vectors * shape_.slices; }
  detail::SiteRange sites() const { return {geometry().layout(), parity(), members()}; }
  detail::FieldAccess<T> access() const { return access_; }
  /// The reals that this rank holds.
  double local_reals() const { return sites().sites() * members() * shape_.reals; }
  double local_bytes() const {
    return sites().sites() * members() * detail::bytes_for<T>(shape_.reals);
  }

 private:
  std::optional<Geometry> geometry_;
  FieldShape shape_{0, 0};
  detail::Buffer buffer_;
  detail::FieldAccess<T> access_{};
  int first_vector_ = 0;
};

namespace detail {

/// Throws an InputError that names `operation` unless the field has this geometry and shape.
template <class T>
void require_shape(const char* operation, const Field<T>& field, const Geometry& geometry,
                   const FieldShape& shape);

}  // namespace detail
}  // namespace latko
