#include <latko/operators/wilson.hpp>

#include <cmath>

#include <latko/core/error.hpp>

namespace latko {
namespace {

using detail::require;

double diagonal_of(double mass) {
  require(std::isfinite(mass), "the mass is not a finite number");
  require(mass != -4, "at a mass of -4 the Wilson operator has no even-odd form");
  return 4 + mass;
}

}  // namespace

double mass_from_kappa(double kappa) {
  require(std::isfinite(kappa) && kappa != 0, "kappa must be a finite number other than zero");
  return 1 / (2 * kappa) - 4;
}

template <class T>
WilsonSchur<T>::WilsonSchur(const GaugeField& gauge, const WilsonParameters& parameters)
    : diagonal_(diagonal_of(parameters.mass)),
      hop_(gauge, {parameters.boundary, parameters.recon}) {}

template <class T>
void WilsonSchur<T>::run(Scalars* norms, const Field<T>& out, const Field<T>& in, Dagger dagger) {
  FieldShape shape = in.shape();
  shape.parity = Parity::even;
  const Field<T> even = even_.get(hop_.geometry(), shape);
  hop_.apply(even, in, dagger);
  hop_.apply(out, even, dagger, {-1 / (4 * diagonal_), &in, diagonal_, norms});
}

template <class T>
void WilsonSchur<T>::apply(const Field<T>& out, const Field<T>& in, Dagger dagger) {
  run(nullptr, out, in, dagger);
}

template <class T>
void WilsonSchur<T>::apply_with_norm2(Scalars& norms, const Field<T>& out, const Field<T>& in,
                                      Dagger dagger) {
  run(&norms, out, in, dagger);
}

template class WilsonSchur<float>;
template class WilsonSchur<double>;

void Wilson::apply(const Field<double>& out, const Field<double>& in, Dagger dagger) {
  require(!out.overlaps(in), "the Wilson operator cannot work in place: give it another output");
  for (const Parity parity : {Parity::even, Parity::odd}) {
    const Field<double> same = in.checkerboard(parity);
    schur_.hop_.apply(out.checkerboard(parity), in.checkerboard(opposite(parity)), dagger,
                      {-0.5, &same, schur_.diagonal_});
  }
}

void Wilson::reduce_source(const Field<double>& b) {
  const Field<double> odd = b.odd();
  schur_.hop_.apply(odd, b.even(), Dagger::no, {0.5 / schur_.diagonal_, &odd});
}

void Wilson::reconstruct(const Field<double>& x, const Field<double>& b) {
  const Field<double> even = b.even();
  schur_.hop_.apply(x.even(), x.odd(), Dagger::no,
                    {0.5 / schur_.diagonal_, &even, 1 / schur_.diagonal_});
}

}  // namespace latko
