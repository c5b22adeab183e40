// Moves fields between latko's layout and plain arrays in host memory.
//
// The array holds this rank's block, in double precision, as [site][vector][slice][real] with x
// fastest among the sites. For a gauge field that is the order of NERSC and ILDG files. A
// checkerboard holds only its own sites, in the same order.
#pragma once

#include <vector>

#include <latko/core/field.hpp>

namespace latko {

template <class T>
void copy_from_host(const Field<T>& field, const std::vector<double>& values);

template <class T>
std::vector<double> copy_to_host(const Field<T>& field);

}  // namespace latko
