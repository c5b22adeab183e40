#include <latko/hmc/run_settings.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace latko {
namespace {

using detail::concat;

/// The shortest text that reads back as the same number.
std::string exactly(double value) {
  char text[32];
  return {text, std::to_chars(std::begin(text), std::end(text), value).ptr};
}

// Checkpoints store these lines and compare them, so a line that a release has written must stay as
// it is. A new parameter gets a line only where it differs from what was done without it.
void add_fermion(ChainLabel& label, const std::string& block, const FermionSettings& fermion) {
  const auto line = [&](const char* key, const auto& value) {
    return concat(block, key, " = ", value, "\n");
  };
  label.physics +=
      line("action", name_in(fermion_names(), fermion.kind)) + line("flavors", fermion.flavors) +
      line("mass", exactly(fermion.mass)) +
      line("rep", fermion.hop.rep == Representation::adjoint ? "adjoint" : "fundamental") +
      line("stout_steps", fermion.stout.steps);
  if (fermion.stout.steps > 0) label.physics += line("stout_rho", exactly(fermion.stout.rho));
  if (fermion.kind == FermionKind::clover) label.physics += line("csw", exactly(fermion.csw));
  if (fermion.kind == FermionKind::hisq)
    label.physics += line("naik_epsilon", exactly(fermion.naik_epsilon));
  if (fermion.kind == FermionKind::mobius)
    label.physics += line("ls", fermion.ls) + line("m5", exactly(fermion.m5)) +
                     line("b5", exactly(fermion.b5)) + line("c5", exactly(fermion.c5));
  for (int mu = 0; mu < kDimensions; ++mu) {
    const std::complex<double> phase = fermion.hop.boundary[mu];
    if (phase != kAntiperiodicTime[mu])
      label.physics += line("boundary", concat(kAxisNames[mu], ' ', exactly(phase.real()), ' ',
                                               exactly(phase.imag())));
  }
  std::string masses;
  for (const double mass : fermion.hasenbusch)
    masses += (masses.empty() ? "" : ", ") + exactly(mass);
  label.algorithm +=
      line("hasenbusch", "[" + masses + "]") + line("force_tol", exactly(fermion.force_tolerance)) +
      line("action_tol", exactly(fermion.action_tolerance)) + line("substeps", fermion.substeps);
}

}  // namespace

const std::map<std::string, GaugeActionKind>& gauge_action_names() {
  static const std::map<std::string, GaugeActionKind> names{
      {"wilson", GaugeActionKind::wilson},
      {"symanzik", GaugeActionKind::symanzik},
      {"iwasaki", GaugeActionKind::iwasaki},
      {"one-loop-symanzik", GaugeActionKind::one_loop_symanzik}};
  return names;
}

const std::map<std::string, FermionKind>& fermion_names() {
  static const std::map<std::string, FermionKind> names{{"wilson", FermionKind::wilson},
                                                        {"clover", FermionKind::clover},
                                                        {"mobius", FermionKind::mobius},
                                                        {"staggered", FermionKind::staggered},
                                                        {"hisq", FermionKind::hisq}};
  return names;
}

const std::map<std::string, Integrator>& integrator_names() {
  static const std::map<std::string, Integrator> names{
      {"leapfrog", Integrator::leapfrog},
      {"omelyan", Integrator::omelyan},
      {"force-gradient", Integrator::force_gradient}};
  return names;
}

ChainLabel label_of(const RunSettings& settings) {
  ChainLabel label{concat("lattice.size = ", settings.size, "\nlattice.colors = ", settings.colors,
                          "\nlattice.seed = ", settings.seed,
                          "\ngauge.action = ", name_in(gauge_action_names(), settings.gauge.kind),
                          "\ngauge.beta = ", exactly(settings.gauge.beta), "\n"),
                   concat("md.integrator = ", name_in(integrator_names(), settings.md.integrator),
                          "\nmd.length = ", exactly(settings.md.length), "\nmd.steps = ",
                          settings.md.steps, "\nmd.gauge_steps = ", settings.gauge_steps, "\n")};
  if (settings.gauge.kind == GaugeActionKind::one_loop_symanzik)
    label.physics += concat("gauge.u0 = ", exactly(settings.gauge.u0), "\n");
  for (std::size_t i = 0; i < settings.fermions.size(); ++i)
    add_fermion(label, concat("fermion[", i + 1, "]."), settings.fermions[i]);
  return label;
}

GaugeMetadata metadata_of(const RunSettings& settings) {
  const Coordinate& size = settings.size;
  GaugeMetadata metadata;
  metadata.keys[kEnsembleLabelKey] =
      !settings.label.empty()
          ? settings.label
          : concat("su", settings.colors, '_', size[0], 'x', size[1], 'x', size[2], 'x', size[3],
                   '_', name_in(gauge_action_names(), settings.gauge.kind), "_b",
                   exactly(settings.gauge.beta));
  // The line "fermion[1].mass = 0.1" adds "mass 0.1" to the key ACTION_FERMION_1.
  std::istringstream lines(label_of(settings).physics);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t dot = line.find('.');
    const std::string table = line.substr(0, dot);
    if (table == "lattice") continue;
    const std::size_t open = table.find('[');
    std::string& value =
        metadata.keys[table == "gauge" ? kActionKey
                                       : concat(kActionKey, "_FERMION_",
                                                table.substr(open + 1, table.size() - open - 2))];
    std::string entry = line.substr(dot + 1);
    entry.erase(entry.find(" ="), 2);
    value += value.empty() ? entry.substr(entry.find(' ') + 1) : ", " + entry;
  }
  return metadata;
}

int usual_steps(const Coordinate& size) {
  // With an integrator of second order, the mean ΔH goes as the volume over steps⁴.
  constexpr double kVolumeForTen = 8 * 8 * 8 * 16;
  const double ratio = std::max(1.0, static_cast<double>(volume_of(size)) / kVolumeForTen);
  return static_cast<int>(std::lround(10 * std::pow(ratio, 0.25)));
}

MolecularDynamics make_dynamics(const RunSettings& settings, const GaugeField& gauge) {
  detail::require(settings.gauge.kind != GaugeActionKind::one_loop_symanzik || gauge.colors() == 3,
                  "the one-loop Symanzik action is for SU(3)");
  GaugeActionParameters parameters = settings.gauge;
  parameters.flavors = 0;
  std::vector<std::vector<FermionSettings>> groups;
  for (const FermionSettings& fermion : settings.fermions) {
    parameters.flavors += fermion.flavors;
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& members) {
      return share_links(members[0], fermion) && members[0].substeps == fermion.substeps;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(fermion);
  }

  MolecularDynamics dynamics(settings.md);
  dynamics.add({name_in(gauge_action_names(), parameters.kind) + " gauge",
                std::make_shared<GaugeAction>(gauge.geometry(), parameters), settings.gauge_steps});
  for (const auto& members : groups) {
    std::string name = name_in(fermion_names(), members[0].kind);
    for (const FermionSettings& fermion : members)
      name +=
          concat(&fermion == members.data() ? " " : " + ", fermion.flavors, " at ", fermion.mass);
    dynamics.add(
        {name, make_fermion_action(gauge, {members.begin(), members.end()}), members[0].substeps});
  }
  return dynamics;
}

}  // namespace latko
