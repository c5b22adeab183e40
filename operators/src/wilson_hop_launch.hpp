// What WilsonHop hands to its kernel. Each precision and link format is compiled in a file of its
// own, from the list in operators/CMakeLists.txt.
#pragma once

#include <latko/comms/detail/halo.hpp>
#include <latko/core/detail/reduction.hpp>
#include <latko/core/field.hpp>

namespace latko::detail {

template <class T>
struct HopArguments {
  SiteLayout layout;
  FieldAccess<T> out;
  FieldAccess<T> in;
  FieldAccess<T> links;
  FieldAccess<T> addend;  // data is null if there is none
  T scale;
  T addend_scale;
  T forward_sign;  // the forward hop projects with 1 + forward_sign γ
  Array<Complex<T>, kDirections> last_row_factor;
};

/// Runs the hop onto `parity` with its halo exchange. With `norms`, also fills that reduction.
template <class T, class Format>
void launch_wilson_hop(const HopArguments<T>& arguments, Parity parity, int members, Halo& halo,
                       Reduction* norms);

}  // namespace latko::detail
