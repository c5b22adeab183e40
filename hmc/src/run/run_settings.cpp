#include <latko/hmc/run_settings.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

#include <latko/hmc/detail/fermion_term.hpp>

namespace latko {
namespace {

using detail::formatted;

/// The shortest text that reads back as the same number.
std::string exactly(double value) {
  char text[32];
  return {text, std::to_chars(std::begin(text), std::end(text), value).ptr};
}

std::string text_of(const ActionKey& key, const ActionValue& value) {
  if (key.type == ActionKey::Type::integer)
    return formatted("{}", static_cast<int>(value.numbers[0]));
  std::string text = value.word;
  for (const double number : value.numbers) text += (text.empty() ? "" : ", ") + exactly(number);
  return key.type == ActionKey::Type::list ? "[" + text + "]" : text;
}

// Checkpoints store these lines and compare them, so a line that a release has written must stay as
// it is. Any other key gets a line only where it differs from its default.
void add_fermion(ChainLabel& label, const std::string& table, const Action& fermion) {
  constexpr std::string_view kAlwaysWritten =
      " action flavors mass rep stout_steps stout_rho csw naik_epsilon ls m5 b5 c5 hasenbusch "
      "force_tol action_tol substeps ";
  for (const ActionKey& key : action_keys()) {
    const ActionValue& value = fermion.value(key.name);
    if (!fermion.uses(key) || key.name == "theta") continue;
    if (value == key.usual && kAlwaysWritten.find(' ' + key.name + ' ') == std::string::npos)
      continue;
    (key.is_physics ? label.physics : label.algorithm) +=
        formatted("{}{} = {}\n", table, key.name, text_of(key, value));
  }
  // A complex phase is stored by its angle, as its sine and cosine may round differently elsewhere.
  const BoundaryPhases phases = fermion.hop().boundary;
  for (int mu = 0; mu < kDimensions; ++mu) {
    if (phases[mu] == kAntiperiodicTime[mu]) continue;
    label.physics += phases[mu].imag() == 0 ? formatted("{}boundary = {} {} 0\n", table,
                                                        kAxisNames[mu], phases[mu].real())
                                            : formatted("{}theta = {} {}\n", table, kAxisNames[mu],
                                                        exactly(fermion.list("theta")[mu]));
  }
}

}  // namespace

const std::map<std::string, GaugeActionKind>& gauge_action_names() {
  static const std::map<std::string, GaugeActionKind> names{
      {"wilson", GaugeActionKind::wilson},
      {"symanzik", GaugeActionKind::symanzik},
      {"iwasaki", GaugeActionKind::iwasaki},
      {"dbw2", GaugeActionKind::dbw2},
      {"one-loop-symanzik", GaugeActionKind::one_loop_symanzik}};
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
  ChainLabel label{
      formatted("lattice.size = {}\nlattice.colors = {}\nlattice.seed = {}\ngauge.action = "
                "{}\ngauge.beta = {}\n",
                settings.size, settings.colors, settings.seed,
                name_in(gauge_action_names(), settings.gauge.kind), exactly(settings.gauge.beta)),
      formatted("md.integrator = {}\nmd.length = {}\nmd.steps = {}\nmd.gauge_steps = {}\n",
                name_in(integrator_names(), settings.md.integrator), exactly(settings.md.length),
                settings.md.steps, settings.gauge_steps)};
  if (settings.heat_bath)
    label.algorithm = formatted("heat_bath.sweeps = {}\nheat_bath.overrelaxation = {}\n",
                                settings.heat_bath->sweeps, settings.heat_bath->overrelaxation);
  const GaugeKind kind = settings.kind();
  if (!kind.group.is_special_unitary())
    label.physics += "lattice.group = " + kind.group.word() + '\n';
  if (kind.is_open())
    label.physics += "lattice.boundary = open\ngauge.c_g = " + exactly(settings.gauge.c_g) + '\n';
  if (settings.gauge.kind == GaugeActionKind::one_loop_symanzik)
    label.physics += formatted("gauge.u0 = {}\n", exactly(settings.gauge.u0));
  for (std::size_t i = 0; i < settings.fermions.size(); ++i)
    add_fermion(label, formatted("fermion[{}].", i + 1), settings.fermions[i]);
  return label;
}

GaugeMetadata metadata_of(const RunSettings& settings) {
  const Coordinate& size = settings.size;
  GaugeMetadata metadata;
  metadata.keys[kEnsembleLabelKey] =
      !settings.label.empty()
          ? settings.label
          : formatted("{}_{}x{}x{}x{}_{}_b{}", settings.kind().group.word(), size[0], size[1],
                      size[2], size[3], name_in(gauge_action_names(), settings.gauge.kind),
                      exactly(settings.gauge.beta));
  // The line "fermion[1].mass = 0.1" adds "mass 0.1" to the key ACTION_FERMION_1.
  std::istringstream lines(label_of(settings).physics);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t dot = line.find('.');
    const std::string table = line.substr(0, dot);
    if (table == "lattice") continue;
    const std::size_t open = table.find('[');
    std::string& value =
        metadata
            .keys[table == "gauge" ? kActionKey
                                   : formatted("{}_FERMION_{}", kActionKey,
                                               table.substr(open + 1, table.size() - open - 2))];
    std::string entry = line.substr(dot + 1);
    entry.erase(entry.find(" ="), 2);
    value += value.empty() ? entry.substr(entry.find(' ') + 1) : ", " + entry;
  }
  return metadata;
}

void check_heat_bath(const RunSettings& settings) {
  if (!settings.fermions.empty())
    throw KeyError(
        "fermion",
        "the heat bath is for pure gauge theory; for fermions, write [md] in place of [heat_bath]");
  if (settings.gauge.kind != GaugeActionKind::wilson) {
    throw KeyError("action", formatted("the heat bath is for the gauge action wilson; for {}, "
                                       "write [md] in place of [heat_bath]",
                                       name_in(gauge_action_names(), settings.gauge.kind)));
  }
  if (!settings.kind().group.is_special_unitary())
    throw KeyError(
        "group",
        "the heat bath is for SU(N); for other groups, write [md] in place of [heat_bath]");
  if (!std::isfinite(settings.gauge.beta) || settings.gauge.beta < 0)
    throw KeyError("beta", "the heat bath needs a finite beta that is not negative");
}

int usual_steps(const Coordinate& size) {
  // With an integrator of second order, the mean ΔH goes as the volume over steps⁴.
  constexpr double kVolumeForTen = 8 * 8 * 8 * 16;
  const double ratio = std::max(1.0, static_cast<double>(volume_of(size)) / kVolumeForTen);
  return static_cast<int>(std::lround(10 * std::pow(ratio, 0.25)));
}

MolecularDynamics make_dynamics(const RunSettings& settings, const GaugeField& gauge) {
  check_gauge_action(settings.gauge, gauge.kind());
  GaugeActionParameters parameters = settings.gauge;
  parameters.flavors = 0;
  std::vector<std::vector<Action>> groups;
  for (const Action& fermion : settings.fermions) {
    parameters.flavors += fermion.integer("flavors");
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& members) {
      return share_links(members[0], fermion) &&
             members[0].value("substeps") == fermion.value("substeps");
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(fermion);
  }

  MolecularDynamics dynamics(settings.md);
  dynamics.add({name_in(gauge_action_names(), parameters.kind) + " gauge",
                std::make_shared<GaugeAction>(gauge.geometry(), parameters), settings.gauge_steps});
  for (const auto& members : groups) {
    std::string name = members[0].name();
    for (const Action& fermion : members)
      name += formatted("{}{} at {}", &fermion == members.data() ? " " : " + ",
                        fermion.real("flavors"), detail::describe_rung(fermion.rungs()[0]));
    if (members[0].hop().rep != Representation::fundamental && settings.fermions.size() > 1)
      name += ", " + members[0].word("rep");
    dynamics.add({name, make_fermion_action(gauge, members), members[0].integer("substeps")});
  }
  return dynamics;
}

}  // namespace latko
