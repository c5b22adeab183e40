// Sources, the smearing of quarks, and correlators.

#include <latko/operators/measure/hadron_choice.hpp>
#include <latko/operators/propagator.hpp>

#include "objects.hpp"

namespace latko::python {
namespace {

HeldField diluted_sources(const HeldDirac& dirac, SourceKind kind, const Coordinate& position,
                          std::uint64_t seed = 0) {
  const EvenOddOperator& op = *dirac->op;
  const DilutedSource source(op.geometry(), op.physical_shape(1), kind, position,
                             {seed, kFirstNoiseStream});
  HeldField set({{op.geometry(), op.physical_shape(source.count()), "sources"}, {kind, position}});
  source.fill(set->field);
  return set;
}

Coordinate on_slice(const HeldDirac& dirac, std::optional<int> time) {
  return {0, 0, 0, time.value_or(usual_position(dirac->op->time_boundary())[kTime])};
}

Coordinate source_of(const HeldField& quark, const HeldField& antiquark,
                     const std::optional<Coordinate>& given) {
  if (given) return *given;
  const std::optional<Coordinate>& known = quark->origin.position;
  require(known && known == antiquark->origin.position,
          "the position of the source is not known, as the quarks come from an array, a file or "
          "several sources; give it as position=(x, y, z, t)");
  return *known;
}

void bind_sources(nb::module_& module) {
  module.def(
      "point_sources",
      [](const HeldDirac& dirac, const std::optional<Coordinate>& position) {
        return diluted_sources(dirac, SourceKind::point,
                               position.value_or(on_slice(dirac, std::nullopt)));
      },
      "dirac"_a, "position"_a = nb::none(), Guarded(),
      "Vector spin × colours + colour has a 1 at x, y, z, t. By default that is the origin, or "
      "time 1 with open boundaries.");
  module.def(
      "wall_sources",
      [](const HeldDirac& dirac, std::optional<int> time) {
        return diluted_sources(dirac, SourceKind::wall, on_slice(dirac, time));
      },
      "dirac"_a, "time"_a = nb::none(), Guarded(),
      "The same with a 1 on every site of a time slice. Fix the gauge first.");
  module.def(
      "z2_sources",
      [](const HeldDirac& dirac, std::optional<int> time, std::uint64_t seed) {
        return diluted_sources(dirac, SourceKind::z2, on_slice(dirac, time), seed);
      },
      "dirac"_a, "time"_a = nb::none(), nb::kw_only(), "seed"_a, Guarded(),
      "The same with noise on a time slice. Give each configuration another seed.");
  module.def(
      "noise_sources",
      [](const HeldDirac& dirac, int count, std::uint64_t seed) {
        HeldField set({{dirac->op->geometry(), dirac->op->physical_shape(count), "sources"}});
        fill_z2_noise(set->field, {seed, kFirstNoiseStream});
        return set;
      },
      "dirac"_a, "count"_a, nb::kw_only(), "seed"_a, Guarded(),
      "So many vectors of (±1 ± i) / √2 on all sites.");
  module.def(
      "smear_quarks",
      [](const HeldDirac& dirac, const HeldField& quarks, const HeldGauge& gauge, double width,
         int steps) {
        HadronChoice hadrons;
        hadrons.smear_source = {width, steps};
        check_hadrons(hadrons, dirac->action, dirac->group);
        HeldField smeared = copy_of(*quarks);
        QuarkSmearing(gauge->gauge, dirac->action.hop())
            .apply(smeared->field, hadrons.smear_source);
        return smeared;
      },
      "dirac"_a, "quarks"_a, "gauge"_a, "width"_a, "steps"_a, Guarded(),
      "A copy of sources or solutions after Gaussian smearing in space, with the links of `gauge` "
      "and the operator's representation and phases.");
}

}  // namespace

void bind_hadrons(nb::module_& module) {
  bind_sources(module);
  module.def(
      "pion_correlator", [](const HeldField& quark) { return pion_correlator(quark->field); },
      "quark"_a, Guarded(),
      "Σ |S(x, t)|² over space, components and vectors, on the lattice's own times.");
  module.def(
      "meson_correlator",
      [](const HeldField& quark, const std::string& name, const std::optional<HeldField>& antiquark,
         const Momentum& momentum, const std::optional<Coordinate>& position) {
        require(momentum == Momentum{} || quark->origin.kind == SourceKind::point,
                "a wall or z2 source makes only mesons at rest; use a point source for a momentum");
        const HeldField other = antiquark.value_or(quark);
        return meson_correlators(quark->field, other->field, meson_named(name), {momentum},
                                 source_of(quark, other, position))[0];
      },
      "quark"_a, "name"_a = "pion", nb::kw_only(), "antiquark"_a = nb::none(),
      "momentum"_a = nb::make_tuple(0, 0, 0), "position"_a = nb::none(), Guarded(),
      "A meson such as 'pion', 'rho' or 'gtg5:g5', with x and t counted from the source.\n\n"
      "A solution knows the position of its sources. For one from an array or a file, give it.");
  module.def(
      "baryon_correlator",
      [](const HeldDirac& dirac, const HeldField& quark, const std::string& name,
         const std::optional<Coordinate>& position) {
        HadronChoice hadrons{quark->origin.kind};
        hadrons.baryons = {baryon_named(name)};
        check_hadrons(hadrons, dirac->action, dirac->group);
        return baryon_correlator(quark->field, hadrons.baryons[0],
                                 source_of(quark, quark, position), dirac->action.hop().boundary);
      },
      "dirac"_a, "quark"_a, "name"_a = "nucleon", nb::kw_only(), "position"_a = nb::none(),
      Guarded(),
      "The 'nucleon' or the 'delta', counted in the same way. The operator gives the boundary "
      "phases.");
  module.def(
      "midpoint_correlator", [](const HeldField& x) { return midpoint_correlator(x->field); },
      "x"_a, Guarded(),
      "The pion at the middle of the fifth dimension, on the lattice's own times. Solve for "
      "Dirac.import_source to get such an x.");
  module.def(
      "condensate_samples",
      [](const HeldField& noise, const HeldField& solutions) {
        return condensate_samples(noise->field, solutions->field);
      },
      "noise"_a, "solutions"_a, Guarded(),
      "Re(η† x) / volume for each vector, which estimates tr D⁻¹ / volume.");
}

}  // namespace latko::python
