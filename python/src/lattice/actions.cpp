// Actions, their forces, and the steps of molecular dynamics.

#include <cmath>

#include <latko/hmc/detail/own_dynamics.hpp>
#include <latko/operators/gauge/gauge_copy.hpp>
#include <latko/operators/gauge/momenta.hpp>

#include "objects.hpp"

namespace latko::python {
namespace {

struct KeptTerm {
  std::unique_ptr<ActionTerm> term;
  std::string name;
  Geometry geometry;
  GaugeKind kind;
  bool is_drawn;

  const GaugeField& links_of(const HeldGauge& gauge) const {
    const GaugeField& links = gauge->gauge;
    detail::require_shape("an action", links.links(), geometry, links.links().shape());
    require(links.kind() == kind, "the action was made for an {} field, not an {} one", kind.name(),
            links.kind().name());
    return links;
  }

  ActionTerm& drawn() const {
    require(is_drawn, "the action has no pseudofermions yet: call its method refresh");
    return *term;
  }
};
using HeldTerm = Held<KeptTerm>;

HeldField zero_momenta(const GaugeField& gauge) {
  return HeldField({{gauge.geometry(), gauge.links().shape(), "momenta"}, {}, true});
}

const Field<double>& momenta_in(const HeldField& set) {
  require(set->is_links, "momenta are a matrix on each link, as random_momenta gives them");
  return set->field;
}

void bind_term(nb::module_& module) {
  nb::class_<HeldTerm>(module, "ActionTerm",
                       "A part S of the action, for an integrator of your own. It serves all "
                       "fields of one lattice and kind.")
      .def(
          "refresh",
          [](const HeldTerm& self, const HeldGauge& gauge, std::uint64_t seed) {
            const GaugeField& links = self->links_of(gauge);
            self->is_drawn = false;
            detail::until_exact(*self->term, [&] { self->term->refresh(links, {seed}); });
            self->is_drawn = true;
          },
          "gauge"_a, nb::kw_only(), "seed"_a, Guarded(),
          "Draws any pseudofermions. Give each term and each trajectory another seed.")
      .def(
          "value",
          [](const HeldTerm& self, const HeldGauge& gauge) {
            double value = 0;
            detail::until_exact(self->drawn(),
                                [&] { value = self->term->action(self->links_of(gauge)); });
            return value;
          },
          "gauge"_a, Guarded(), "S on this field.")
      .def(
          "force",
          [](const HeldTerm& self, const HeldGauge& gauge) {
            const GaugeField& links = self->links_of(gauge);
            HeldField force = zero_momenta(links);
            self->drawn().force(ForceTarget::kick(force->field, 1, links), links);
            return force;
          },
          "gauge"_a, Guarded(), "dΠ/dτ, for H = −½ Σ tr Π² + S and dU/dτ = Π U.")
      .def("__repr__", [](const HeldTerm& self) {
        return formatted("<latko.ActionTerm: {}, for {} on {}>", self->name, self->kind.name(),
                         self->geometry.size());
      });
}

}  // namespace

void bind_actions(nb::module_& module) {
  bind_term(module);
  const GaugeActionParameters usual;
  module.def(
      "gauge_action",
      [](const HeldGauge& gauge, double beta, const std::string& action, double u0, int flavors,
         double c_g) {
        const GaugeField& links = gauge->gauge;
        const GaugeActionParameters parameters{choice("action", action, gauge_action_names()), beta,
                                               u0, flavors, c_g};
        check_gauge_action(parameters, links.kind());
        return HeldTerm({std::make_unique<GaugeAction>(links.geometry(), parameters),
                         formatted("{} gauge action of beta {}", action, beta), links.geometry(),
                         links.kind(), true});
      },
      "gauge"_a, nb::kw_only(), "beta"_a, "action"_a = name_in(gauge_action_names(), usual.kind),
      "u0"_a = usual.u0, "flavors"_a = usual.flavors, "c_g"_a = usual.c_g, Guarded(),
      "The term of a run file's table [gauge], for fields like this one. `flavors` is for the "
      "one-loop action.");
  module.def(
      "fermion_action",
      [](const HeldGauge& gauge, const nb::kwargs& keys) {
        const ActionValues values = action_values(keys);
        const Call call;
        const GaugeField& links = gauge->gauge;
        const Action fermion(values);
        return HeldTerm({make_fermion_action(links, {fermion}),
                         formatted("{} {} flavours of mass {}", fermion.real("flavors"),
                                   fermion.name(), fermion.real("mass")),
                         links.geometry(), links.kind(), false});
      },
      "gauge"_a, "keys"_a,
      nb::sig("def fermion_action(gauge: GaugeField, **keys: object) -> ActionTerm"),
      "The term of a run file's table [[fermion]], for fields like this one.");
  module.def(
      "random_momenta",
      [](const HeldGauge& gauge, std::uint64_t seed) {
        HeldField momenta = zero_momenta(gauge->gauge);
        draw_momenta(momenta->field, {seed, detail::kMomentaStream});
        return momenta;
      },
      "gauge"_a, nb::kw_only(), "seed"_a, Guarded(),
      "A traceless anti-Hermitian matrix Π on each link, drawn from exp(−H).");
  module.def(
      "kinetic_energy",
      [](const HeldField& momenta) { return kinetic_energy(momenta_in(momenta)); }, "momenta"_a,
      Guarded(), "−½ Σ tr Π².");
  module.def(
      "move_links",
      [](const HeldGauge& gauge, const HeldField& momenta, double step) {
        const Field<double>& links = gauge->gauge.links();
        require(std::isfinite(step), "the step is not a finite number");
        detail::require_shape("momenta", momenta_in(momenta), links.geometry(), links.shape());
        HeldGauge moved({latko::copy_of(gauge->gauge)});
        move_links(moved->gauge, momenta->field, step);
        return moved;
      },
      "gauge"_a, "momenta"_a, "step"_a, Guarded(), "The field exp(step Π) U.");
}

}  // namespace latko::python
