// Linear algebra on sets of fermion fields. Each function is one pass over memory, and treats the
// vectors of a set independently: coefficients and results have one entry for each vector.
// Coefficient lists may be longer than the set. Sums are global, and taken in double precision.
#pragma once

#include <vector>

#include <latko/core/field.hpp>

namespace latko {

using Scalars = std::vector<double>;

/// y = 0
template <class T>
void set_zero(const Field<T>& y);

/// y = x, in any two precisions.
template <class T, class Source>
void copy(const Field<T>& y, const Field<Source>& x);

/// Exchanges the contents of x and y.
template <class T>
void swap_contents(const Field<T>& y, const Field<T>& x);

/// y = a x + b y
template <class T>
void axpby(const Field<T>& y, double a, const Field<T>& x, double b);

/// result = |x|²
template <class T>
void norm2(Scalars& result, const Field<T>& x);

/// result = Re(x† y)
template <class T>
void real_dot(Scalars& result, const Field<T>& x, const Field<T>& y);

/// y −= a x, and result = |y|²
template <class T>
void subtract_and_norm2(Scalars& result, const Field<T>& y, const Scalars& a, const Field<T>& x);

/// x += a p, and then p = r + b p
template <class T>
void advance_and_redirect(const Field<T>& x, const Scalars& a, const Field<T>& p, const Scalars& b,
                          const Field<T>& r);

template <class T>
Scalars norm2(const Field<T>& x) {
  Scalars result;
  norm2(result, x);
  return result;
}

}  // namespace latko
