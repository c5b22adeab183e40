#include <latko/operators/staggered.hpp>

#include <cmath>

#include <latko/operators/hisq_links.hpp>
#include <latko/operators/hop/boundary.hpp>

#include "hop/schur_family.hpp"

namespace latko {
namespace {

using detail::require;

template <class T>
struct StaggeredSchur {
  StaggeredHop<T> hop;
  double mass;
  detail::Scratch<T> other = {};

  StaggeredSchur(StaggeredHop<T> d, double m) : hop(std::move(d)), mass(m) {}
  StaggeredSchur(const StaggeredSchur<double>& exact, const SplitGrid* grid)
      : hop(exact.hop, grid), mass(exact.mass) {}

  void update(const StaggeredSchur<double>& exact) { hop.update(exact.hop); }

  double local_bytes() const { return hop.local_bytes(); }

  void run(Scalars* dots, const Field<T>& out, const Field<T>& in, Dagger /*hermitian*/) {
    const Field<T> middle = other.opposite_to(in);
    hop.apply(middle, in);
    hop.apply(out, middle, times(-1).plus(4 * mass * mass, in).with_sums(dots),
              EpilogueSum::dot_with_addend);
  }
};

double checked(double mass) {
  require(std::isfinite(mass), "the mass is not a finite number");
  return mass;
}

HopOptions checked(const HopOptions& hop) {
  check_boundary(hop.boundary);
  return hop;
}

double inverse_diagonal(double mass) {
  require(mass != 0, "at a mass of 0 the staggered operator has no even-odd form");
  return 1 / (2 * mass);
}

const Field<double>& su3_links(const GaugeField& gauge) {
  require(gauge.kind() == GaugeKind(3),
          "staggered fermions are for SU(3){}, but the gauge field is {}",
          gauge.is_open() ? " with periodic time" : "", gauge.kind().name());
  return gauge.links();
}

}  // namespace

struct Staggered::State {
  detail::SchurFamily<StaggeredSchur, detail::SchurKind::positive> family;

  State(const StaggeredLinks& links, const StaggeredParameters& parameters)
      : family({StaggeredHop<double>(links, checked(parameters.hop)), checked(parameters.mass)}) {}
};

Staggered::Staggered(const GaugeField& gauge, const StaggeredParameters& parameters)
    : Staggered(StaggeredLinks{su3_links(gauge)}, parameters) {}

Staggered::Staggered(const StaggeredLinks& links, const StaggeredParameters& parameters)
    : state_(std::make_shared<State>(links, parameters)) {}

const Geometry& Staggered::geometry() const { return state_->family.exact.hop.geometry(); }

MixedOperator& Staggered::schur() { return state_->family; }

StaggeredHop<double>& Staggered::hop() { return state_->family.exact.hop; }

void Staggered::update(const StaggeredLinks& links) {
  hop().update(links);
  state_->family.update_lower_precisions();
}

double Staggered::halo_thickness() const { return state_->family.exact.hop.reach(); }

void Staggered::apply(const Field<double>& out, const Field<double>& in, Dagger dagger) {
  apply_at(state_->family.exact.mass, out, in, dagger);
}

void Staggered::apply_at(double mass, const Field<double>& out, const Field<double>& in,
                         Dagger dagger) {
  require(!out.overlaps(in), "the staggered operator cannot work in place: give it another output");
  for (const Parity parity : {Parity::even, Parity::odd}) {
    state_->family.exact.hop.apply(
        out.checkerboard(parity), in.checkerboard(opposite(parity)),
        times(dagger == Dagger::yes ? -1 : 1).plus(2 * mass, in.checkerboard(parity)));
  }
}

double Staggered::shift_for(double mass) const {
  const double own = state_->family.exact.mass;
  return 4 * (checked(mass) - own) * (mass + own);
}

void Staggered::reduce_source(const Field<double>& b) {
  StaggeredSchur<double>& exact = state_->family.exact;
  exact.hop.apply(b.odd(), b.even(), times(-inverse_diagonal(exact.mass)).plus(1, b.odd()));
}

void Staggered::reconstruct(const Field<double>& x, const Field<double>& z,
                            const Field<double>& b) {
  StaggeredSchur<double>& exact = state_->family.exact;
  const double inverse = inverse_diagonal(exact.mass);
  axpby(x.odd(), 2 * exact.mass, z, 1);
  exact.hop.apply(x.even(), x.odd(), times(-inverse).plus(inverse, b.even()));
}

/// What is kept of HisqLinks, whose work fields are gone before the operator's links are made.
struct Hisq::Smeared {
  StaggeredLinks links;
  std::int64_t svd_fallbacks;

  static Smeared of(const GaugeField& gauge, double naik_epsilon) {
    const HisqLinks all(gauge, naik_epsilon);
    return {{all.fat(), all.long_links()}, all.svd_fallbacks()};
  }
};

Hisq::Hisq(const GaugeField& gauge, const HisqParameters& parameters)
    : Hisq(Smeared::of(gauge, parameters.naik_epsilon), parameters) {}

Hisq::Hisq(const Smeared& smeared, const HisqParameters& parameters)
    : Staggered(smeared.links, {parameters.mass, parameters.hop}),
      svd_fallbacks_(smeared.svd_fallbacks) {}

}  // namespace latko
