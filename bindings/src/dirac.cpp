// Dirac operators and HISQ links.

#include <latko/hmc/run_file.hpp>
#include <latko/operators/staggered.hpp>

#include "lattice_handles.hpp"

using namespace latko;
using namespace latko::detail;

void latko::detail::add_members(ActionValues& values,
                                std::initializer_list<std::pair<const char*, double>> members) {
  for (const auto& [key, member] : members) {
    if (member != 0) values.emplace(key, member);
  }
}

ActionValues latko::detail::values_of(const latko_dirac_options* given) {
  const latko_dirac_options options = read_options(given);
  ActionValues values = options.keys == nullptr ? ActionValues{} : parse_action_keys(options.keys);
  values.emplace("action", choice("action", options.action,
                                  {"wilson", "clover", "mobius", "staggered", "hisq"}));
  if (options.adjoint != 0) values.emplace("rep", "adjoint");
  if (values.count("kappa") == 0) values.emplace("mass", options.mass);
  add_members(values, {{"csw", options.csw},
                       {"ls", options.ls},
                       {"m5", options.m5},
                       {"naik_epsilon", options.naik_epsilon}});
  if (options.b5 != 0 || options.c5 != 0) values.insert({{"b5", options.b5}, {"c5", options.c5}});
  Scalars theta{0, 0, 0, options.periodic_time != 0 ? 0.0 : 1.0};
  for (int mu = 0; mu < kDimensions; ++mu) {
    require(std::isfinite(options.twist[mu]), "a twist is not a finite number");
    theta[mu] += options.twist[mu] / M_PI;
  }
  if (values.count("boundary") == 0) values.emplace("theta", theta);
  return values;
}

latko_status latko_dirac_create(latko_dirac** dirac, const latko_gauge* gauge,
                                const latko_dirac_options* options) {
  return created(__func__, dirac, [&] {
    const Action action(values_of(options));
    std::unique_ptr<EvenOddOperator> made = make_dirac(links_of(gauge), action);
    auto update = make_updater(*made, action);
    return new latko_dirac{{latko_dirac::kType}, std::move(made), std::move(update)};
  });
}

latko_status latko_dirac_update(latko_dirac* dirac, const latko_gauge* gauge) {
  return guarded(__func__, [&] {
    require(object_of(dirac, "dirac").update != nullptr,
            "an operator on the application's links takes no gauge field; make a new one");
    dirac->update(links_of(gauge));
    // Sub-grids have their own copies of the links.
    const auto* solver = std::get_if<Solver>(&dirac->solver);
    if (solver != nullptr && volume_of(solver->report().split_grid) > 1)
      dirac->solver.emplace<std::monostate>();
  });
}

latko_status latko_dirac_create_from_links(latko_dirac** dirac, const latko_field* fat,
                                           const latko_field* long_links,
                                           const latko_dirac_options* options) {
  return created(__func__, dirac, [&] {
    const Action action(values_of(options));
    require(action.stout().steps == 0, "the application's links cannot be smeared");
    StaggeredLinks links{field_of(fat, "fat")};
    if (long_links != nullptr) links.three_hop = field_of(long_links, "long_links");
    return new latko_dirac{
        {latko_dirac::kType},
        std::make_unique<Staggered>(links, StaggeredParameters{action.real("mass"), action.hop()}),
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
