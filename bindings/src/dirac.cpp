// Dirac operators and HISQ links.

#include <latko/operators/staggered.hpp>
#include <latko/operators/wilson.hpp>

#include "lattice_handles.hpp"

using namespace latko;
using namespace latko::detail;

FermionParameters latko::detail::fermion_of(const latko_dirac_options* given) {
  const latko_dirac_options options = read_options(given);
  FermionParameters fermion;
  fermion.kind = choice("action", options.action,
                        {FermionKind::wilson, FermionKind::clover, FermionKind::mobius,
                         FermionKind::staggered, FermionKind::hisq});
  require(options.csw == 0 || options.action == LATKO_CLOVER, "csw is for LATKO_CLOVER");
  require(options.csw != 0 || options.action != LATKO_CLOVER,
          "LATKO_CLOVER needs a csw; without one, take LATKO_WILSON");
  require(options.naik_epsilon == 0 || options.action == LATKO_HISQ,
          "naik_epsilon is for LATKO_HISQ");
  require((options.ls == 0 && options.m5 == 0 && options.b5 == 0 && options.c5 == 0) ||
              options.action == LATKO_MOBIUS,
          "ls, m5, b5 and c5 are for LATKO_MOBIUS");
  fermion.mass = options.mass;
  fermion.csw = options.csw;
  fermion.ls = or_default(options.ls, fermion.ls);
  fermion.m5 = or_default(options.m5, fermion.m5);
  if (options.b5 != 0 || options.c5 != 0) {
    fermion.b5 = options.b5;
    fermion.c5 = options.c5;
  }
  fermion.naik_epsilon = options.naik_epsilon;
  if (options.adjoint != 0) fermion.hop.rep = Representation::adjoint;
  if (options.periodic_time != 0) fermion.hop.boundary[kTime] = 1;
  for (int mu = 0; mu < kDimensions; ++mu) {
    require(std::isfinite(options.twist[mu]), "a twist is not a finite number");
    fermion.hop.boundary[mu] *= std::polar(1.0, options.twist[mu]);
  }
  return fermion;
}

namespace {

/// `update(dirac, gauge)` gives it new links.
template <class Operator, class Parameters, class Update>
latko_dirac* make(const GaugeField& gauge, const Parameters& parameters, Update update) {
  auto dirac = std::make_unique<Operator>(gauge, parameters);
  auto bound = [&held = *dirac, update](const GaugeField& links) mutable { update(held, links); };
  return new latko_dirac{{latko_dirac::kType}, std::move(dirac), bound};
}

latko_dirac* make_dirac(const GaugeField& gauge, const FermionParameters& p) {
  const auto update = [](WilsonTypeOperator& dirac, const GaugeField& links) {
    dirac.update(links);
  };
  if (p.kind == FermionKind::mobius)
    return make<Mobius>(gauge, MobiusParameters{p.mass, p.ls, p.m5, p.b5, p.c5, p.hop}, update);
  if (!p.is_staggered()) return make<Wilson>(gauge, WilsonParameters{p.mass, p.csw, p.hop}, update);
  if (p.kind == FermionKind::staggered) {
    return make<Staggered>(
        gauge, StaggeredParameters{p.mass, p.hop},
        [](Staggered& dirac, const GaugeField& links) { dirac.update({links.links()}); });
  }
  // The smearing's work fields are large, so only an operator that is updated keeps them.
  return make<Hisq>(gauge, HisqParameters{p.mass, p.naik_epsilon, p.hop},
                    [epsilon = p.naik_epsilon, smeared = std::shared_ptr<HisqLinks>()](
                        Hisq& dirac, const GaugeField& links) mutable {
                      require_shape("an operator's update", links.links(), dirac.geometry(),
                                    link_shape(3));
                      if (smeared) {
                        smeared->update(links);
                      } else {
                        smeared = std::make_shared<HisqLinks>(links, epsilon);
                      }
                      dirac.update({smeared->fat(), smeared->long_links()});
                    });
}

}  // namespace

latko_status latko_dirac_create(latko_dirac** dirac, const latko_gauge* gauge,
                                const latko_dirac_options* options) {
  return created(__func__, dirac, [&] { return make_dirac(links_of(gauge), fermion_of(options)); });
}

latko_status latko_dirac_update(latko_dirac* dirac, const latko_gauge* gauge) {
  return guarded(__func__, [&] {
    require(object_of(dirac, "dirac").update != nullptr,
            "an operator on the application's links takes no gauge field; make a new one");
    dirac->update(links_of(gauge));
    // Sub-grids have their own copies of the links.
    const KeptSolver& kept = dirac->solver;
    const Coordinate whole{1, 1, 1, 1};
    if ((kept.single && !(kept.single->report().split_grid == whole)) ||
        (kept.for_masses && !(kept.for_masses->report().split_grid == whole)))
      dirac->solver.drop();
  });
}

latko_status latko_dirac_create_from_links(latko_dirac** dirac, const latko_field* fat,
                                           const latko_field* long_links,
                                           const latko_dirac_options* options) {
  return created(__func__, dirac, [&] {
    const FermionParameters fermion = fermion_of(options);
    StaggeredLinks links{field_of(fat, "fat")};
    if (long_links != nullptr) links.three_hop = field_of(long_links, "long_links");
    return new latko_dirac{
        {latko_dirac::kType},
        std::make_unique<Staggered>(links, StaggeredParameters{fermion.mass, fermion.hop}),
        nullptr};
  });
}

latko_status latko_dirac_apply(latko_field* out, latko_dirac* dirac, const latko_field* in,
                               int dagger) {
  return guarded(__func__, [&] {
    object_of(dirac, "dirac")
        .dirac->apply(field_of(out, "out"), field_of(in, "in"),
                      dagger != 0 ? Dagger::yes : Dagger::no);
  });
}

void latko_dirac_destroy(latko_dirac* dirac) { delete dirac; }

latko_status latko_hisq_links(latko_field* fat, latko_field* long_links, latko_field* unitarized,
                              const latko_gauge* gauge, double naik_epsilon) {
  return guarded(__func__, [&] {
    const HisqLinks links(links_of(gauge), naik_epsilon);
    if (fat != nullptr) copy(field_of(fat, "fat"), links.fat());
    if (long_links != nullptr) copy(field_of(long_links, "long_links"), links.long_links());
    if (unitarized != nullptr) copy(field_of(unitarized, "unitarized"), links.unitarized());
  });
}
