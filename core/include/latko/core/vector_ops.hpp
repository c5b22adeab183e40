// Linear algebra on sets of fermion fields. Each function is one pass over memory, and treats the
// vectors of a set independently: coefficients and results have one entry for each vector.
// Coefficient lists may be longer than the set. Sums are global, and taken in double precision.
#pragma once

#include <complex>
#include <vector>

#include <latko/core/field.hpp>

namespace latko {

using Scalars = std::vector<double>;
using ComplexScalars = std::vector<std::complex<double>>;

/// y = 0
template <class T>
void set_zero(const Field<T>& y);

/// y = x, in any two precisions.
template <class T, class Source>
void copy(const Field<T>& y, const Field<Source>& x);

/// A new field that holds x in precision T.
template <class T, class Source>
Field<T> copy_of(const Field<Source>& x, const std::string& label = "copy") {
  Field<T> y(x.geometry(), x.shape(), label);
  copy(y, x);
  return y;
}

/// Exchanges the contents of x and y.
template <class T>
void swap_contents(const Field<T>& y, const Field<T>& x);

/// y = a x + b y
template <class T>
void axpby(const Field<T>& y, double a, const Field<T>& x, double b);

/// y += a x
template <class T>
void axpy(const Field<T>& y, const ComplexScalars& a, const Field<T>& x);

/// result = |x|²
template <class T>
void norm2(Scalars& result, const Field<T>& x);

/// result = x† y
template <class T>
void dot(ComplexScalars& result, const Field<T>& x, const Field<T>& y);

/// result = Re(x† y)
template <class T>
void real_dot(Scalars& result, const Field<T>& x, const Field<T>& y);

template <class T>
Scalars norm2(const Field<T>& x) {
  Scalars result;
  norm2(result, x);
  return result;
}

/// result_i = basis_i† x, for a single vector x.
void project(ComplexScalars& result, const Field<double>& basis, const Field<double>& x);

/// y += Σ_i c_i basis_i, for a single vector y that is not among the basis.
void add_combination(const Field<double>& y, const ComplexScalars& c, const Field<double>& basis);

}  // namespace latko
