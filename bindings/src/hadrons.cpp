// Sources, the smearing of quarks, and correlators.

#include <latko/operators/measure/correlators.hpp>
#include <latko/operators/measure/diluted_source.hpp>

#include "lattice_handles.hpp"

using namespace latko;
using namespace latko::detail;

namespace {

// Beyond the streams of actions, momenta and the heat bath, so that one seed can serve all.
constexpr std::uint32_t kSourceStream = 1U << 30U;

Coordinate position_or_origin(const int* position) {
  return position == nullptr ? Coordinate{}
                             : Coordinate{position[0], position[1], position[2], position[3]};
}

void check_correlator(const double* correlator, int count, const Field<double>& field, int reals) {
  const Geometry& geometry = field.geometry();
  check_array(geometry.communicator(), correlator, count,
              std::int64_t{reals} * geometry.size()[kTime]);
}

void store_correlator(double* correlator, const ComplexScalars& values) {
  for (const std::complex<double> value : values) {
    *correlator++ = value.real();
    *correlator++ = value.imag();
  }
}

/// Checks a pair of fields, and returns the operator.
EvenOddOperator& dirac_between(latko_dirac* handle, const Field<double>& whole,
                               const Field<double>& physical) {
  EvenOddOperator& dirac = *object_of(handle, "dirac").dirac;
  require_shape("the operator", whole, dirac.geometry(), dirac.shape(physical.vectors()));
  require_shape("a quark field", physical, dirac.geometry(), dirac.physical_shape(whole.vectors()));
  return dirac;
}

}  // namespace

latko_status latko_field_source(latko_field* field, int kind, const int position[4],
                                uint64_t seed) {
  return guarded(__func__, [&] {
    const Field<double>& sources = field_of(field, "field");
    const FieldShape& shape = sources.shape();
    require(shape.slices == 1 &&
                (shape.reals == staggered_shape().reals || shape.reals % (2 * kSpins) == 0),
            "a source is a four-dimensional field of spinors or colour vectors");
    const RandomKey key{seed, kSourceStream};
    if (kind == LATKO_VOLUME_NOISE) return fill_z2_noise(sources, key);
    DilutedSource(sources.geometry(), shape,
                  choice("kind", kind, {SourceKind::point, SourceKind::wall, SourceKind::z2}),
                  position_or_origin(position), key)
        .fill(sources);
  });
}

latko_status latko_field_smear(latko_field* field, const latko_gauge* gauge, double width,
                               int steps, const latko_dirac_options* options) {
  return guarded(__func__, [&] {
    QuarkSmearing(links_of(gauge), Action(values_of(options)).hop())
        .apply(field_of(field, "field"), {width, steps});
  });
}

latko_status latko_meson(double correlator[], int count, const char* name, const latko_field* quark,
                         const latko_field* antiquark, const int momentum[3],
                         const int position[4]) {
  return guarded(__func__, [&] {
    const Field<double>& s = field_of(quark, "quark");
    check_correlator(correlator, count, s, 2);
    const Momentum p =
        momentum == nullptr ? Momentum{} : Momentum{momentum[0], momentum[1], momentum[2]};
    store_correlator(correlator, meson_correlators(s, field_of(antiquark, "antiquark"),
                                                   meson_named(not_null(name, "name")), {p},
                                                   position_or_origin(position))[0]);
  });
}

latko_status latko_baryon(double correlator[], int count, const char* name,
                          const latko_field* quark, const int position[4],
                          const latko_dirac_options* options) {
  return guarded(__func__, [&] {
    const Field<double>& s = field_of(quark, "quark");
    check_correlator(correlator, count, s, 2);
    store_correlator(correlator, baryon_correlator(s, baryon_named(not_null(name, "name")),
                                                   position_or_origin(position),
                                                   Action(values_of(options)).hop().boundary));
  });
}

latko_status latko_dirac_import_source(latko_field* b, latko_dirac* dirac,
                                       const latko_field* source) {
  return guarded(__func__, [&] {
    const Field<double>& whole = field_of(b, "b");
    const Field<double>& physical = field_of(source, "source");
    dirac_between(dirac, whole, physical).import_source(whole, physical);
  });
}

latko_status latko_dirac_export_solution(latko_field* solution, latko_dirac* dirac,
                                         const latko_field* x) {
  return guarded(__func__, [&] {
    const Field<double>& whole = field_of(x, "x");
    const Field<double>& physical = field_of(solution, "solution");
    dirac_between(dirac, whole, physical).export_solution(physical, whole);
  });
}

latko_status latko_midpoint(double correlator[], int count, const latko_field* x) {
  return guarded(__func__, [&] {
    const Field<double>& solutions = field_of(x, "x");
    check_correlator(correlator, count, solutions, 1);
    const Scalars values = midpoint_correlator(solutions);
    std::copy(values.begin(), values.end(), correlator);
  });
}
