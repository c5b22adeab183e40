// Moves fields between latko's layout and an application's own arrays, on the host or the device.
//
// An array holds this rank's block, with no gaps. Its sites have x fastest, and a checkerboard
// holds only its own sites. Member v * slices + s is slice s of vector v; for links it is the
// direction. The reals are in the order of the field's shape.
//
// A device array is reordered in one pass. A host array crosses the bus in one copy, through a
// device buffer of its own size. Both calls are collective, and are done when they return. The
// application's own kernels on the array must be done before.
#pragma once

#include <cstddef>

#include <latko/core/field.hpp>

namespace latko {

/// In a CPU build all memory is `device` memory, and to say so saves a copy.
enum class Location { host, device };

enum class SiteOrder {
  lexicographic,
  even_odd  ///< the even sites, and then the odd ones
};

struct ArrayLayout {
  Location location = Location::host;
  SiteOrder sites = SiteOrder::lexicographic;
  bool members_apart = false;  ///< [member][site][real] in place of [site][member][real]
};

namespace detail {

/// Real i of a member of a site is at
///     site × s.site + member × s.member + i / 2 × s.pair + i % 2 × s.part
struct ArrayStrides {
  std::size_t site;
  std::size_t member;
  std::size_t pair;
  std::size_t part;
};

template <class T>
ArrayStrides strides_of(const Field<T>& field, const ArrayLayout& layout) {
  const auto reals = static_cast<std::size_t>(field.shape().reals);
  if (!layout.members_apart) return {field.members() * reals, reals, 2, 1};
  return {reals, static_cast<std::size_t>(field.sites().sites()) * reals, 2, 1};
}

/// Fills the field if Real is const, and else the array.
template <class T, class Real>
void exchange_with_array(const Field<T>& field, Real* values, std::size_t count,
                         const ArrayLayout& layout, const ArrayStrides& strides);

}  // namespace detail

/// T and Real are float or double. Throws an InputError unless `count` is `field.local_reals()`.
template <class T, class Real>
void load_field(const Field<T>& field, const Real* values, std::size_t count,
                const ArrayLayout& layout = {}) {
  detail::exchange_with_array(field, values, count, layout, detail::strides_of(field, layout));
}

template <class T, class Real>
void store_field(Real* values, std::size_t count, const Field<T>& field,
                 const ArrayLayout& layout = {}) {
  static_assert(!std::is_const_v<Real>);
  detail::exchange_with_array(field, values, count, layout, detail::strides_of(field, layout));
}

}  // namespace latko
