// The Dirac operators written straight from their formulas: one site at a time, with dense gamma
// matrices and the original links. They are the reference for the tuned kernels, with which they
// share neither projectors, link storage, neighbour indexing nor halos. `in` covers all sites.
#pragma once

#include <latko/operators/mobius.hpp>
#include <latko/operators/wilson.hpp>

namespace latko::detail {

/// out = H in
void plain_wilson_hop(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                      const HopOptions& options, Dagger dagger);

/// out = D in
void plain_dirac(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                 const WilsonParameters& parameters);
void plain_dirac(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                 const MobiusParameters& parameters);

/// The largest |actual − expected| / |expected| among the vectors; NaN if any is.
template <class T>
double relative_error(const Field<T>& actual, const Field<double>& expected);

/// The relative rounding error of storage in a precision.
constexpr double epsilon_of(Precision precision) {
  if (precision == Precision::fixed16) return 0x1p-15;
  return precision == Precision::float32 ? 0x1p-23 : 0x1p-52;
}

}  // namespace latko::detail
