#include <latko/core/field.hpp>

#include <limits>

#include <latko/core/error.hpp>

namespace latko {
namespace {

using detail::require;

std::string describe(const FieldShape& shape) {
  const char* const sites[] = {"even", "odd", "all"};
  return detail::formatted("{} vector(s) of {} slice(s) and {} reals on {} sites", shape.vectors,
                           shape.slices, shape.reals, sites[static_cast<int>(shape.parity)]);
}

template <class T>
std::size_t elements_per_member_tile(const FieldShape& shape) {
  return static_cast<std::size_t>(detail::words_for<T>(shape.reals)) * detail::kTileCells *
         kNativeWidth<RealOf<T>>;
}

}  // namespace

template <class T>
Field<T>::Field(const Geometry& geometry, const FieldShape& shape, const std::string& label)
    : geometry_(geometry), shape_(shape) {
  if (shape.reals <= 0 || shape.vectors <= 0 || shape.slices <= 0) {
    throw InputError(detail::formatted("the field '{}' cannot have {}", label, describe(shape)));
  }
  const detail::SiteRange range(geometry.layout(), shape.parity);
  const double tiles =
      static_cast<double>(range.slots<Lanes<RealOf<T>>>()) * shape.vectors * shape.slices;
  require(tiles * detail::kTileCells <= std::numeric_limits<int>::max(),
          "the field '{}' is too large for one rank: it would need {} GB; use more ranks or fewer "
          "vectors",
          label, tiles * elements_per_member_tile<T>(shape) * sizeof(detail::WordOf<T>) / 1e9);
  buffer_ = detail::Buffer(geometry.communicator(), label,
                           static_cast<std::size_t>(tiles) * elements_per_member_tile<T>(shape) *
                               sizeof(detail::WordOf<T>));
  access_ = {buffer_.data<detail::WordOf<T>>(), range.first_parity * range.parity_stride, members(),
             range.parts<Lanes<RealOf<T>>>(), shape.reals};
}

template <class T>
const Geometry& Field<T>::geometry() const {
  if (!geometry_) throw InputError("an empty field was used; give it a geometry and a shape");
  return *geometry_;
}

template <class T>
Field<T> Field<T>::checkerboard(Parity parity) const {
  require(parity == shape_.parity || shape_.parity == Parity::all,
          "a field on one checkerboard has no view of other sites");
  Field view = *this;
  view.shape_.parity = parity;
  return view;
}

template <class T>
Field<T> Field<T>::subset(int first, int count) const {
  require(first >= 0 && count > 0 && count <= vectors() - first,
          "a set of {} vectors has no {} vector(s) from index {}", vectors(), count, first);
  Field view = *this;
  view.shape_.vectors = count;
  view.first_vector_ += first;
  view.access_.data += elements_per_member_tile<T>(shape_) * first * shape_.slices;
  return view;
}

template <class T>
Field<T> Field<T>::reused_as(Parity parity) const {
  require(parity != Parity::all && shape_.parity != Parity::all,
          "only a checkerboard can stand in for another");
  Field view = *this;
  view.shape_.parity = parity;
  view.access_.first_cell +=
      (view.sites().first_parity - sites().first_parity) * sites().parity_stride;
  return view;
}

template <class T>
Field<T> Field<T>::in_slices_of(int reals) const {
  require(std::is_floating_point_v<T> && reals > 0 && shape_.reals % reals == 0 &&
              reals * sizeof(T) % detail::kPackBytes == 0,
          "{} reals on a site cannot be cut into slices of {}", shape_.reals, reals);
  Field view = *this;
  view.shape_.slices *= shape_.reals / reals;
  view.shape_.reals = reals;
  view.access_ = access_.in_chunks(reals);
  return view;
}

template <class T>
bool Field<T>::overlaps(const Field& other) const {
  const auto first_cell = [](const Field& f) {
    return f.sites().first_parity * f.sites().parity_stride - f.access_.first_cell;
  };
  const bool share_sites = parity() == Parity::all || other.parity() == Parity::all ||
                           first_cell(*this) == first_cell(other);
  return buffer_.data() == other.buffer_.data() && share_sites &&
         first_vector_ < other.first_vector_ + other.vectors() &&
         other.first_vector_ < first_vector_ + vectors();
}

template <class T>
void detail::require_shape(const char* operation, const Field<T>& field, const Geometry& geometry,
                           const FieldShape& shape) {
  require(field.geometry() == geometry, "{} was given fields of different geometries", operation);
  const FieldShape& actual = field.shape();
  if (actual.reals != shape.reals || actual.vectors != shape.vectors ||
      actual.parity != shape.parity || actual.slices != shape.slices) {
    throw InputError(
        formatted("{} needs {}, but was given {}", operation, describe(shape), describe(actual)));
  }
}

#define LATKO_INSTANTIATE(T)                                                         \
  template class Field<T>;                                                           \
  template void detail::require_shape(const char*, const Field<T>&, const Geometry&, \
                                      const FieldShape&);
LATKO_INSTANTIATE(double)
LATKO_INSTANTIATE(float)
LATKO_INSTANTIATE(Half)
LATKO_INSTANTIATE(detail::UnitHalf)
#undef LATKO_INSTANTIATE

}  // namespace latko
