#pragma once

#include <latko/core/gauge_field.hpp>
#include <latko/operators/hop_options.hpp>
#include <latko/operators/linear_operator.hpp>

namespace latko::detail {

/// out = H in, written straight from the formula of WilsonHop: one site at a time, with dense gamma
/// matrices and the original links. It is the reference for the tuned kernel, with which it shares
/// neither projectors, link storage, neighbour indexing nor halos. `in` covers all sites.
void plain_wilson_hop(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                      const BoundaryPhases& boundary, Dagger dagger);

/// The largest |actual − expected| / |expected| among the vectors; NaN if any is.
template <class T>
double relative_error(const Field<T>& actual, const Field<double>& expected);

}  // namespace latko::detail
