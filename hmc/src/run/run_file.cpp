#include <latko/hmc/run_file.hpp>

#include <limits>

#include <latko/core/detail/report/text.hpp>
#include <latko/ensemble/detail/read_measurements.hpp>
#include <latko/io/write_gauge.hpp>

namespace latko {
namespace {

using detail::formatted;
using detail::RunTable;

constexpr int kRunFileVersion = 1;
constexpr std::size_t kLongestLabel = 200;
constexpr int kMostSteps = 1000000;
constexpr int kMostTrajectories = 100000000;

void read_lattice(RunSettings& settings, const RunTable& file) {
  const RunTable table =
      file.table("lattice", {"size", "colors", "group", "boundary", "start", "seed"});
  settings.size = table.coordinate("size");
  for (const int extent : settings.size.elements) {
    if (extent < 2 || extent % 2 != 0)
      table.refuse("size", formatted("each extent must be even and at least 2, not {}", extent));
  }
  settings.group = table.group("group");
  if (settings.group) settings.colors = settings.group->colors();
  const int colors = table.count("colors", 0, kMostSteps, settings.colors);
  if (settings.group && colors != settings.colors)
    table.refuse("colors", formatted("{} has {} colours, not {}", settings.group->name(),
                                     settings.colors, colors));
  settings.colors = colors;
  table.checked("colors", [&] { settings.kind(); });
  if (table.has("boundary")) settings.boundary = table.choice("boundary", time_boundary_names());
  settings.start = table.text("start", settings.start);
  const std::string keyword = detail::lower_case(settings.start);
  if (keyword == "cold" || keyword == "hot") settings.start = keyword;
  settings.seed = table.integer("seed", 0, std::numeric_limits<std::int64_t>::max(), 1);
}

RunTable gauge_table(const RunTable& file) {
  return file.table("gauge", {"action", "beta", "u0", "c_g"});
}

void read_gauge_action(RunSettings& settings, const RunTable& file) {
  const RunTable table = gauge_table(file);
  GaugeActionParameters& gauge = settings.gauge;
  gauge.kind = table.choice("action", gauge_action_names(), "wilson");
  gauge.beta = table.real("beta");
  if (gauge.beta < 0) table.refuse("beta", "'beta' must not be negative");
  gauge.u0 = table.positive("u0", gauge.u0);
  gauge.c_g = table.positive("c_g", gauge.c_g);
  table.checked([&] { check_gauge_action(gauge, settings.kind()); });
}

RunTable::Names fermion_keys() {
  RunTable::Names names;
  for (const ActionKey& key : action_keys()) names.push_back(key.name);
  return names;
}

void read_fermion(RunSettings& settings, const RunTable& table) {
  // Elsewhere these have defaults, but the physics of a long run should not rest on those.
  for (const char* key : {"action", "flavors"}) table.require_key(key);
  const ActionValues values = table.action_values();
  table.checked([&] { check_fermion(settings.fermions.emplace_back(values), settings.kind()); });
}

void read_dynamics(RunSettings& settings, const RunTable& file) {
  const RunTable table =
      file.table("md", {"integrator", "length", "steps", "gauge_steps", "reversibility_every"});
  settings.md = {table.choice("integrator", integrator_names(), "omelyan"),
                 table.positive("length", settings.md.length),
                 table.count("steps", 1, kMostSteps, 0)};
  settings.gauge_steps = table.count("gauge_steps", 1, kMostSteps, settings.gauge_steps);
  settings.reversibility_every = table.count("reversibility_every", 0, kMostTrajectories, 0);
}

void read_heat_bath(RunSettings& settings, const RunTable& file) {
  if (!file.has("heat_bath")) return;
  const RunTable table = file.table("heat_bath", {"sweeps", "overrelaxation"});
  if (file.has("md")) file.refuse("heat_bath", "give [md] or [heat_bath], not both");
  const HeatBathParameters usual;
  settings.heat_bath =
      HeatBathParameters{table.count("sweeps", 1, kMostSweeps, usual.sweeps),
                         table.count("overrelaxation", 0, kMostSweeps, usual.overrelaxation)};
  (settings.fermions.empty() ? gauge_table(file) : file).checked([&] {
    check_heat_bath(settings);
  });
}

void read_run(RunSettings& settings, const RunTable& file) {
  const RunTable table =
      file.table("run", {"trajectories", "warmup", "checkpoint", "checkpoint_every", "save",
                         "save_every", "save_format", "label", "results"});
  settings.trajectories = table.count("trajectories", 0, kMostTrajectories, 0);
  if (table.has("warmup")) settings.warmup = table.count("warmup", 0, kMostTrajectories);
  settings.label = table.text("label", "");
  if (settings.label.size() > kLongestLabel)
    table.refuse("label", formatted("'label' may have up to {} bytes", kLongestLabel));
  settings.checkpoint = table.text("checkpoint", "");
  settings.checkpoint_every =
      table.count("checkpoint_every", 1, kMostTrajectories, settings.checkpoint_every);
  settings.save = table.text("save", "");
  settings.save_every = table.count("save_every", 1, kMostTrajectories, settings.save_every);
  settings.save_format = table.word("save_format", gauge_formats(), settings.save_format);
  try {
    check_gauge_format(settings.save_format, settings.colors);
  } catch (const InputError& error) {
    table.refuse("save_format", error.what());
  }
  settings.measurements = detail::read_measurements(file, /*is_for_chain=*/true);
  for (const auto& measurement : settings.measurements)
    measurement->check(settings.size, settings.kind());
  if (settings.measurements.empty() == table.has("results"))
    table.refuse("results", "tables [[measure]] and the key 'results' of [run] need each other");
  settings.results = table.text("results", "");
}

}  // namespace

RunSettings parse_run_file(const std::string& text) {
  const RunTable file(
      text, {"version", "lattice", "gauge", "fermion", "md", "heat_bath", "run", "measure"});
  if (file.count("version", 1, kMostSteps, kRunFileVersion) > kRunFileVersion)
    file.refuse("version",
                formatted("this latko reads run files up to version {}; use a newer latko",
                          kRunFileVersion));
  RunSettings settings;
  read_lattice(settings, file);
  read_gauge_action(settings, file);
  for (const RunTable& table : file.tables("fermion", fermion_keys()))
    read_fermion(settings, table);
  read_dynamics(settings, file);
  read_heat_bath(settings, file);
  read_run(settings, file);
  settings.text = text;
  return settings;
}

ActionValues parse_action_keys(const std::string& text) {
  const RunTable line("fermion = {" + text + "}", {"fermion"});
  return line.table("fermion", fermion_keys()).action_values();
}

RunSettings read_run_file(const std::string& path, const Communicator& world) {
  try {
    return parse_run_file(detail::read_input_text(path, world));
  } catch (const InputError& error) {
    throw InputError(formatted("cannot use the run file '{}': {}", path, error.what()));
  }
}

}  // namespace latko
