// Smearing, flow, gauge fixing and measurements of the links.

#include <latko/io/plaquette.hpp>
#include <latko/operators/gauge/characters.hpp>
#include <latko/operators/gauge/flow.hpp>
#include <latko/operators/gauge/gauge_copy.hpp>
#include <latko/operators/gauge/gauge_fixing.hpp>
#include <latko/operators/gauge/wilson_loops.hpp>
#include <latko/operators/hisq_links.hpp>

#include "objects.hpp"

namespace latko::python {
namespace {

struct Flow {
  HeldGauge gauge;
  FlowHistory history;

  Scalars column(double FlowPoint::*member) const {
    Scalars values;
    for (const FlowPoint& point : history.points) values.push_back(point.*member);
    return values;
  }
};

struct FixedGauge : GaugeFixResult {
  HeldGauge gauge;
};

HeldGauge copy_for(const std::string& change, const HeldGauge& gauge) {
  return HeldGauge({latko::copy_of(gauge->gauge), gauge->metadata.after(change)});
}

void bind_loops(nb::module_& module) {
  const auto characters = [](const HeldGauge& gauge, const std::string& rep) {
    const Representation chosen = choice("rep", rep, representation_names());
    return mean_characters(gauge->gauge, chosen);
  };
  module.def(
      "plaquette",
      [characters](const HeldGauge& gauge, const std::optional<std::string>& rep) {
        return rep ? characters(gauge, *rep).plaquette
                   : GaugeLoops(gauge->gauge.geometry()).means(gauge->gauge, {1}).plaquette;
      },
      "gauge"_a, nb::kw_only(), "rep"_a = nb::none(), Guarded(),
      "The mean of Re tr / N of the 1×1 loops. With a representation, those that open boundaries "
      "lack count as zeros.");
  module.def(
      "link_trace",
      [characters](const HeldGauge& gauge, const std::optional<std::string>& rep) {
        return rep ? characters(gauge, *rep).link_trace : link_trace(gauge->gauge);
      },
      "gauge"_a, nb::kw_only(), "rep"_a = nb::none(), Guarded(), "The mean of Re tr U / N.");
  module.def(
      "rectangle",
      [](const HeldGauge& gauge) {
        return GaugeLoops(gauge->gauge.geometry()).means(gauge->gauge, {0, 1}).rectangle;
      },
      "gauge"_a, Guarded(), "The mean of Re tr / N of the 1×2 loops.");
  module.def(
      "polyakov_loop", [](const HeldGauge& gauge) { return polyakov_loop(gauge->gauge); },
      "gauge"_a, Guarded(), "The mean of tr / N of the lines around time.");
  module.def(
      "wilson_loops",
      [](const HeldGauge& gauge, int most_r, int most_t) {
        const auto loops = guarded([&] { return wilson_loops(gauge->gauge, most_r, most_t); });
        return NumpyArray{nb::module_::import_("numpy").attr("array")(loops)};
      },
      "gauge"_a, "most_r"_a, "most_t"_a,
      "Entry [r − 1, t − 1] is the mean of Re tr / N of the loops with r links in space and t in "
      "time.");

  record<GaugeSlices>(module, "GaugeSlices", "A number for each time slice.")
      .def_ro("topological_charge", &GaugeSlices::topological_charge)
      .def_ro("energy_density", &GaugeSlices::energy_density)
      .def_ro("plaquette_energy", &GaugeSlices::plaquette_energy);
  record<FieldStrengthSums>(
      module, "FieldStrength",
      "Sums of the clover field strength, and the energy density of the plaquettes.")
      .def_ro("topological_charge", &FieldStrengthSums::topological_charge)
      .def_ro("energy_density", &FieldStrengthSums::energy_density)
      .def_ro("plaquette_energy", &FieldStrengthSums::plaquette_energy)
      .def_ro("slices", &FieldStrengthSums::slices);
  module.def(
      "field_strength", [](const HeldGauge& gauge) { return field_strength_sums(gauge->gauge); },
      "gauge"_a, Guarded(), "The topological charge and the energy density.");
}

void bind_flow(nb::module_& module) {
  const auto column = [](double FlowPoint::*member) {
    return [member](const Flow& flow) { return flow.column(member); };
  };
  const auto scale = [](decltype(flow_t0)* find) {
    return [find](const Flow& flow) {
      return find(flow.column(&FlowPoint::t), flow.column(&FlowPoint::t2E), kFlowReference);
    };
  };
  record<Flow>(module, "Flow", "The field after a Wilson flow, and what was measured on the way.")
      .def_ro("gauge", &Flow::gauge)
      .def_prop_ro("t", column(&FlowPoint::t))
      .def_prop_ro("t2E", column(&FlowPoint::t2E))
      .def_prop_ro("t2E_plaquette", column(&FlowPoint::t2E_plaquette))
      .def_prop_ro("topological_charge", column(&FlowPoint::topological_charge))
      .def_prop_ro(
          "slices",
          [](const Flow& flow) {
            std::vector<GaugeSlices> slices;
            slices.reserve(flow.history.points.size());
            for (const FlowPoint& point : flow.history.points) slices.push_back(point.slices);
            return slices;
          },
          "For each t, without the factor t².")
      .def_prop_ro("t0", scale(flow_t0), "Where t²E rises through 0.3, or NaN.")
      .def_prop_ro("w0", scale(flow_w0), "The root of the t at which t d/dt t²E does, or NaN.");
  const FlowOptions usual;
  module.def(
      "wilson_flow",
      [](const HeldGauge& gauge, double time, double step, double every, double tolerance) {
        const HeldGauge flowed = copy_for(formatted("Wilson flow to time {}", time), gauge);
        return Flow{flowed, flow_history(flowed->gauge, {time, step, every, tolerance})};
      },
      "gauge"_a, "time"_a, nb::kw_only(), "step"_a = usual.step, "every"_a = usual.every,
      "tolerance"_a = usual.tolerance, Guarded(),
      "Flows a copy up to `time`, and measures at each multiple of `every` and at the end. With a "
      "tolerance, the steps adapt.");
}

void bind_fixing(nb::module_& module) {
  record<FixedGauge>(module, "FixedGauge",
                     "The field after gauge fixing, and how well it meets the condition.")
      .def_ro("gauge", &FixedGauge::gauge)
      .def_ro("functional", &FixedGauge::functional)
      .def_ro("theta", &FixedGauge::theta)
      .def_ro("iterations", &FixedGauge::iterations);
  const GaugeFixing usual;
  module.def(
      "fix_gauge",
      [](const HeldGauge& gauge, const std::string& condition, double tolerance, int max_iterations,
         double overrelaxation) {
        const GaugeFixing fixing{choice<GaugeCondition>("condition", condition,
                                                        {{"coulomb", GaugeCondition::coulomb},
                                                         {"landau", GaugeCondition::landau}}),
                                 tolerance, max_iterations, overrelaxation};
        const HeldGauge fixed = copy_for(
            formatted("{} gauge to theta {}", name_of(fixing.condition), tolerance), gauge);
        return FixedGauge{fix_gauge(fixed->gauge, fixing), fixed};
      },
      "gauge"_a, "condition"_a, nb::kw_only(), "tolerance"_a = usual.tolerance,
      "max_iterations"_a = usual.max_iterations, "overrelaxation"_a = usual.overrelaxation,
      Guarded(), "Takes a copy to 'coulomb' or 'landau' gauge.");
}

}  // namespace

void bind_gauge_observables(nb::module_& module) {
  bind_loops(module);
  bind_flow(module);
  bind_fixing(module);
  module.def(
      "stout_smear",
      [](const HeldGauge& gauge, int steps, double rho, bool spatial) {
        HeldGauge smeared = copy_for(
            formatted("{} {}stout steps of rho {}", steps, spatial ? "spatial " : "", rho), gauge);
        (spatial ? stout_smear_in_space : stout_smear)(smeared->gauge, {steps, rho});
        return smeared;
      },
      "gauge"_a, "steps"_a, "rho"_a = StoutParameters{}.rho, nb::kw_only(), "spatial"_a = false,
      Guarded(), "A smeared copy. With `spatial`, no time slice sees another.");
  module.def(
      "hisq_links",
      [](const HeldGauge& gauge, double naik_epsilon) {
        const HisqLinks links(gauge->gauge, naik_epsilon);
        const auto held = [](const Field<double>& field) { return HeldField({field, {}, true}); };
        return std::map<std::string, HeldField>{{"level1", held(links.level1())},
                                                {"unitarized", held(links.unitarized())},
                                                {"fat", held(links.fat())},
                                                {"long", held(links.long_links())}};
      },
      "gauge"_a, "naik_epsilon"_a = 0.0, Guarded(),
      "The links 'level1', 'unitarized', 'fat' and 'long' of the HISQ action, without phases.");
}

}  // namespace latko::python
