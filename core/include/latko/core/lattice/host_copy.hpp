// A rank's block of a field as a std::vector, in the default ArrayLayout. For a gauge field that is
// the order of NERSC and ILDG files.
#pragma once

#include <vector>

#include <latko/core/field_array.hpp>

namespace latko {

template <class T>
void copy_from_host(const Field<T>& field, const std::vector<double>& values) {
  load_field(field, values.data(), values.size());
}

template <class T>
std::vector<double> copy_to_host(const Field<T>& field) {
  std::vector<double> values;
  field.geometry().communicator().agree(
      [&] { values.resize(static_cast<std::size_t>(field.local_reals())); });
  store_field(values.data(), values.size(), field);
  return values;
}

}  // namespace latko
