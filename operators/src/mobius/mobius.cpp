#include <latko/operators/mobius.hpp>

#include <latko/operators/wilson/wilson_hop.hpp>

#include "hop/schur_family.hpp"
#include "mobius_coefficients.hpp"

namespace latko {
namespace {

template <class T>
struct MobiusSchur {
  WilsonHop<T> hop;
  SliceCoefficients coefficients;
  SliceMatrix<T> k{hop.geometry().communicator(), coefficients};
  detail::Scratch<T> work = {};

  MobiusSchur(WilsonHop<T> h, SliceCoefficients of_k)
      : hop(std::move(h)), coefficients(std::move(of_k)) {}
  MobiusSchur(const MobiusSchur<double>& exact, const SplitGrid* grid)
      : MobiusSchur({exact.hop, grid}, exact.coefficients) {}

  void update(const MobiusSchur<double>& exact) { hop.update(exact.hop); }

  double local_bytes() const { return hop.local_bytes(); }

  void run(Scalars* norms, const Field<T>& out, const Field<T>& in, Dagger dagger) {
    // `out` and one work field hold the steps in turn, on whichever checkerboard is needed.
    const Field<T> odd = work.like(in);
    const Field<T> even = odd.reused_as(Parity::even);
    const Field<T> out_even = out.reused_as(Parity::even);
    const Epilogue<T> last = times(-0.25).plus(1, in).with_sums(norms);
    if (hop.can_join(k) && dagger == Dagger::yes) {
      hop.apply_then(k, even, in, dagger);
      hop.apply_then(k, out, even, dagger, last);
    } else if (hop.can_join(k)) {
      k.apply(out, in);
      hop.apply_then(k, even, out);
      hop.apply(out, even, dagger, last);
    } else if (dagger == Dagger::yes) {
      hop.apply(even, in, dagger);
      k.apply(out_even, even, dagger);
      hop.apply(odd, out_even, dagger);
      k.apply(out, odd, dagger, last);
    } else {
      k.apply(odd, in);
      hop.apply(out_even, odd);
      k.apply(even, out_even);
      hop.apply(out, even, dagger, last);
    }
  }
};

}  // namespace

void check_domain_wall_height(double m5) {
  detail::require(m5 > 0, "M5 must be positive, as in 1.8, but is {}{}", m5,
                  m5 < 0 ? "; QUDA's m5 has the opposite sign" : "");
}

struct Mobius::State {
  MobiusParameters parameters;
  detail::SchurFamily<MobiusSchur> family;
  SliceMatrix<double> b;
  SliceMatrix<double> diagonal;
  SliceMatrix<double> inverse;
  SliceMatrix<double> to_walls;
  SliceMatrix<double> from_walls;

  State(const GaugeField& gauge, const MobiusParameters& given, const detail::MobiusCoefficients& c,
        const Communicator& ranks)
      : parameters(given),
        family({WilsonHop<double>(gauge, given.hop, given.ls), c.k}),
        b(ranks, c.b),
        diagonal(ranks, c.diagonal),
        inverse(ranks, c.inverse),
        to_walls(ranks, c.to_walls),
        from_walls(ranks, c.from_walls) {}

  WilsonHop<double>& hop() { return family.exact.hop; }

  /// A work field with the shape of `field`'s checkerboard `parity`.
  Field<double> work(const Field<double>& field, Parity parity) {
    return family.exact.work.like(field.checkerboard(parity));
  }
};

Mobius::Mobius(const GaugeField& gauge, const MobiusParameters& parameters)
    : state_(std::make_shared<State>(gauge, parameters, detail::MobiusCoefficients(parameters),
                                     gauge.geometry().communicator())) {}

const Geometry& Mobius::geometry() const { return state_->hop().geometry(); }

FieldShape Mobius::shape(int vectors) const {
  FieldShape result = spinor_shape(state_->hop().colors(), vectors);
  result.slices = state_->parameters.ls;
  return result;
}

TimeBoundary Mobius::time_boundary() const { return state_->hop().kind().boundary; }

MixedOperator& Mobius::schur() { return state_->family; }

void Mobius::apply(const Field<double>& out, const Field<double>& in, Dagger dagger) {
  detail::require(!out.overlaps(in),
                  "the Möbius operator cannot work in place: give it another output");
  state_->diagonal.apply(out, in, dagger);
  for (const Parity parity : {Parity::even, Parity::odd}) {
    const Field<double> target = out.checkerboard(parity);
    const Field<double> source = in.checkerboard(opposite(parity));
    if (dagger == Dagger::yes) {
      const Field<double> hopped = state_->work(in, parity);
      state_->hop().apply(hopped, source, dagger);
      state_->b.apply(target, hopped, dagger, times(-0.5).plus(1, target));
    } else {
      const Field<double> mixed = state_->work(in, opposite(parity));
      state_->b.apply(mixed, source);
      state_->hop().apply(target, mixed, dagger, times(-0.5).plus(1, target));
    }
  }
}

void Mobius::reduce_source(const Field<double>& b) {
  const Field<double> mixed = state_->work(b, Parity::even);
  state_->family.exact.k.apply(mixed, b.even());
  state_->hop().apply(b.odd(), mixed, Dagger::no, times(0.5).plus(1, b.odd()));
}

void Mobius::reconstruct(const Field<double>& x, const Field<double>& z, const Field<double>& b) {
  const Field<double> odd = x.odd();
  state_->inverse.apply(odd, z, Dagger::no, times(1).plus(1, odd));
  state_->b.apply(z, odd);
  const Field<double> sum = state_->work(b, Parity::even);
  state_->hop().apply(sum, z, Dagger::no, times(0.5).plus(1, b.even()));
  state_->inverse.apply(x.even(), sum);
}

void Mobius::import_source(const Field<double>& b, const Field<double>& source) {
  const double c = state_->parameters.c5;
  state_->to_walls.apply(b, source);
  for (const Parity parity : {Parity::even, Parity::odd}) {
    const Field<double> walls = state_->work(b, opposite(parity));
    state_->to_walls.apply(walls, source.checkerboard(opposite(parity)));
    const Field<double> target = b.checkerboard(parity);
    state_->hop().apply(target, walls, Dagger::no,
                        times(c / 2).plus(1 - c * (4 - state_->parameters.m5), target));
  }
}

void Mobius::export_solution(const Field<double>& solution, const Field<double>& x) {
  state_->from_walls.apply(solution, x);
}

void Mobius::update(const GaugeField& gauge) {
  state_->hop().update(gauge);
  state_->family.update_lower_precisions();
}

void Mobius::reconstruct_for_force(const Field<double>& y, const Field<double>& x) {
  const SliceMatrix<double>& k = state_->family.exact.k;
  const Field<double> even = state_->work(x, Parity::even);
  state_->hop().apply(even, y.odd(), Dagger::yes);
  k.apply(y.even(), even, Dagger::yes, times(0.5));
  k.apply(even.reused_as(Parity::odd), x.odd());
  copy(x.odd(), even.reused_as(Parity::odd));
  state_->hop().apply(even, x.odd());
  k.apply(x.even(), even, Dagger::no, times(0.5));
}

}  // namespace latko
