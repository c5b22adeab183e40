// Actions, forces, the steps of molecular dynamics, and the heat bath.

#include <latko/hmc/detail/own_dynamics.hpp>
#include <latko/hmc/gauge_action.hpp>
#include <latko/operators/gauge/heat_bath.hpp>
#include <latko/operators/gauge/momenta.hpp>

#include "lattice_handles.hpp"

using namespace latko;
using namespace latko::detail;

struct latko_action : Handle {
  static constexpr const char* kType = "latko_action";
  std::unique_ptr<ActionTerm> term;
  Geometry geometry;
  GaugeKind kind;
  Parity parity = Parity::odd;  // of its pseudofermions
  bool is_drawn = true;
};

namespace {

constexpr std::uint32_t kHeatBathStream = 2 * ActionTerm::kStreams;

const GaugeField& links_for(const latko_action* action, const latko_gauge* gauge) {
  require_shape("an action", links_of(gauge).links(), object_of(action, "action").geometry,
                link_shape(action->kind.group.colors()));
  require(gauge->gauge.kind() == action->kind, "the action was made for an {} field, not an {} one",
          action->kind.name(), gauge->gauge.kind().name());
  return gauge->gauge;
}

ActionTerm& drawn_term(const latko_action* action) {
  require(action->is_drawn, "the action has no pseudofermions yet: call latko_action_refresh");
  return *action->term;
}

ForceTarget kick(const latko_field* momenta, double step, const GaugeField& gauge) {
  require(std::isfinite(step), "the step is not a finite number");
  require_shape("momenta", field_of(momenta, "momenta"), gauge.geometry(), gauge.links().shape());
  return ForceTarget::kick(momenta->field, step, gauge);
}

}  // namespace

latko_status latko_gauge_action_create(latko_action** action, const latko_gauge* gauge,
                                       const latko_gauge_action_options* options) {
  return created(__func__, action, [&] {
    const latko_gauge_action_options given = read_options(options);
    const GaugeField& links = links_of(gauge);
    const GaugeActionParameters parameters{
        choice("action", given.action,
               {GaugeActionKind::wilson, GaugeActionKind::symanzik, GaugeActionKind::iwasaki,
                GaugeActionKind::one_loop_symanzik, GaugeActionKind::dbw2}),
        given.beta, or_default(given.u0, 1.0), given.flavors, or_default(given.c_g, 1.0)};
    check_gauge_action(parameters, links.kind());
    return new latko_action{{latko_action::kType},
                            std::make_unique<GaugeAction>(links.geometry(), parameters),
                            links.geometry(),
                            links.kind()};
  });
}

latko_status latko_fermion_action_create(latko_action** action, const latko_gauge* gauge,
                                         const latko_dirac_options* dirac,
                                         const latko_fermion_action_options* options) {
  return created(__func__, action, [&] {
    const latko_fermion_action_options given = read_options(options);
    const GaugeField& links = links_of(gauge);
    ActionValues values = values_of(dirac);
    add_members(values, {{"flavors", given.flavors},
                         {"stout_steps", given.stout_steps},
                         {"stout_rho", given.stout_rho},
                         {"force_tol", given.force_tolerance},
                         {"action_tol", given.action_tolerance}});
    if (given.force_filter != 0 && values["action"].word == "hisq")
      values.emplace("force_filter", std::max(0.0, given.force_filter));
    const Action fermion(values);
    return new latko_action{{latko_action::kType},
                            make_fermion_action(links, {fermion}),
                            links.geometry(),
                            links.kind(),
                            fermion.is_staggered() ? Parity::even : Parity::odd,
                            false};
  });
}

latko_status latko_action_refresh(latko_action* action, const latko_gauge* gauge, uint64_t seed) {
  return guarded(__func__, [&] {
    const GaugeField& links = links_for(action, gauge);
    until_exact(*action->term, [&] { action->term->refresh(links, {seed}); });
    action->is_drawn = true;
  });
}

latko_status latko_action_value(double* value, latko_action* action, const latko_gauge* gauge) {
  return guarded(__func__, [&] {
    const GaugeField& links = links_for(action, gauge);
    ActionTerm& term = drawn_term(action);
    until_exact(term, [&] { *not_null(value, "value") = term.action(links); });
  });
}

latko_status latko_action_force(latko_field* momenta, double step, latko_action* action,
                                const latko_gauge* gauge) {
  return guarded(__func__, [&] {
    const GaugeField& links = links_for(action, gauge);
    drawn_term(action).force(kick(momenta, step, links), links);
  });
}

latko_status latko_fermion_force(latko_field* momenta, double step, latko_action* action,
                                 const latko_gauge* gauge, int count, const double weights[],
                                 latko_field* const x[]) {
  return guarded(__func__, [&] {
    const GaugeField& links = links_for(action, gauge);
    const std::vector<Field<double>> vectors = fields_of(x, count, action->parity);
    add_fermion_force(kick(momenta, step, links), *action->term, links,
                      list_of(weights, count, "weights"), vectors);
  });
}

void latko_action_destroy(latko_action* action) { delete action; }

latko_status latko_momenta_draw(latko_field* momenta, uint64_t seed) {
  return guarded(__func__, [&] {
    const Field<double>& field = field_of(momenta, "momenta");
    require_shape("momenta", field, field.geometry(), link_shape(colors_of(field)));
    draw_momenta(field, {seed, kMomentaStream});
  });
}

latko_status latko_gauge_move(latko_gauge* gauge, const latko_field* momenta, double step) {
  return guarded(__func__, [&] {
    const GaugeField& links = links_of(gauge);
    move_links(links, kick(momenta, step, links).field, step);
    gauge->metadata = {};
  });
}

latko_status latko_gauge_heat_bath(latko_gauge* gauge, double beta, int sweeps, int overrelaxation,
                                   uint64_t seed) {
  return guarded(__func__, [&] {
    const GaugeField& links = links_of(gauge);
    HeatBath(links.geometry())
        .update(links, beta, {sweeps, overrelaxation}, {seed, kHeatBathStream});
    gauge->metadata = {};
  });
}
