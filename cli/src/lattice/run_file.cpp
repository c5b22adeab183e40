#include "run_file.hpp"

#include <fstream>
#include <limits>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/detail/runtime/broadcast_text.hpp>
#include <latko/io/write_gauge.hpp>
#include <latko/operators/slice_matrix.hpp>
#include <latko/operators/wilson.hpp>

#include "options/lattice_options.hpp"
#include "run_table.hpp"

namespace latko::cli {
namespace {

using detail::concat;
using detail::require;

constexpr int kFormatVersion = 1;
constexpr std::size_t kLongestFile = std::size_t{1} << 20U;
constexpr std::size_t kLongestLabel = 200;
constexpr int kMostDots = 4096;
constexpr int kMostSteps = 1000000;
constexpr int kMostTrajectories = 100000000;

std::string read_text(const std::string& path) {
  std::error_code unreadable;
  require(std::filesystem::exists(path, unreadable), "there is no such file");
  std::ifstream file(path, std::ios::binary);
  std::string text(kLongestFile + 1, ' ');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  require(file.is_open() && !file.bad(), "it cannot be read");
  require(file.eof(), "it is longer than ", kLongestFile, " bytes, which no run file is");
  text.resize(file.gcount());
  require(text.find('\0') == std::string::npos, "it is not UTF-8 text; save it as that");
  return text;
}

void read_lattice(RunSettings& settings, const RunTable& file) {
  const RunTable table = file.table("lattice", {"size", "colors", "start", "seed"});
  settings.size = table.coordinate("size");
  for (const int extent : settings.size.elements) {
    if (extent < 2 || extent % 2 != 0)
      table.refuse("size", concat("each extent must be even and at least 2, not ", extent));
  }
  settings.colors = table.count("colors", 2, 3, settings.colors);
  settings.start = table.text("start", settings.start);
  const std::string keyword = detail::lower_case(settings.start);
  if (keyword == "cold" || keyword == "hot") settings.start = keyword;
  settings.seed = table.integer("seed", 0, std::numeric_limits<std::int64_t>::max(), 1);
}

void read_gauge_action(RunSettings& settings, const RunTable& file) {
  const RunTable table = file.table("gauge", {"action", "beta", "u0"});
  GaugeActionParameters& gauge = settings.gauge;
  gauge.kind = table.choice("action", gauge_action_names(), "wilson");
  gauge.beta = table.real("beta");
  if (gauge.beta < 0) table.refuse("beta", "'beta' must not be negative");
  gauge.u0 = table.positive("u0", gauge.u0);
  const bool is_one_loop = gauge.kind == GaugeActionKind::one_loop_symanzik;
  if (!is_one_loop && gauge.u0 != 1) table.refuse("u0", "'u0' is for the action one-loop-symanzik");
  if (is_one_loop && settings.colors != 3) table.refuse("action", "one-loop-symanzik is for SU(3)");
}

void check_keys_fit(const RunTable& table, FermionKind kind) {
  const auto only_if = [&](bool fits, const RunTable::Names& keys, const char* actions) {
    for (const std::string& key : keys) {
      if (!fits && table.has(key)) table.refuse(key, concat("'", key, "' is for ", actions));
    }
  };
  only_if(kind == FermionKind::wilson || kind == FermionKind::clover, {"kappa"},
          "the actions wilson and clover; give 'mass'");
  only_if(kind == FermionKind::clover, {"csw"}, "the action clover");
  only_if(kind == FermionKind::mobius, {"ls", "m5", "b5", "c5"}, "the action mobius");
  only_if(kind == FermionKind::hisq, {"naik_epsilon"}, "the action hisq");
  only_if(table.has("stout_steps"), {"stout_rho"}, "smearing; give 'stout_steps' too");
  if (table.has("mass") && table.has("kappa"))
    table.refuse("kappa", "give 'mass' or 'kappa', not both");
}

FermionSettings read_fermion(const RunTable& table, int colors) {
  FermionSettings fermion;
  // The library's check runs after each key, so that its complaint gets that key's line.
  const auto check = [&](const char* key) {
    try {
      check_fermion(fermion, colors);
    } catch (const InputError& error) {
      table.refuse(key, error.what());
    }
  };
  fermion.kind = table.choice("action", fermion_names());
  check_keys_fit(table, fermion.kind);
  fermion.mass = 0.5;
  check("action");
  fermion.hop.rep = table.choice("rep", representation_names(), "fundamental");
  check("rep");
  fermion.flavors = table.count("flavors", 1, kMostFlavors);
  fermion.mass = table.has("kappa") ? mass_from_kappa(table.positive("kappa")) : table.real("mass");
  check(table.has("kappa") ? "kappa" : "mass");
  fermion.hasenbusch = table.reals("hasenbusch");
  check("hasenbusch");
  fermion.naik_epsilon = table.real("naik_epsilon", 0);
  check("naik_epsilon");
  fermion.force_tolerance = table.real("force_tol", fermion.force_tolerance);
  check("force_tol");
  fermion.action_tolerance = table.real("action_tol", fermion.action_tolerance);
  check("action_tol");

  if (fermion.kind == FermionKind::clover) fermion.csw = table.real("csw");
  fermion.ls = table.count("ls", 2, kMostSlices, fermion.ls);
  fermion.m5 = table.real("m5", fermion.m5);
  check("m5");
  fermion.b5 = table.real("b5", fermion.b5);
  fermion.c5 = table.real("c5", fermion.c5);
  fermion.stout = {table.count("stout_steps", 0, 100, 0),
                   table.real("stout_rho", fermion.stout.rho)};
  fermion.substeps = table.count("substeps", 1, kMostSteps, 1);
  return fermion;
}

void read_dynamics(RunSettings& settings, const RunTable& file) {
  const RunTable table = file.table("md", {"integrator", "length", "steps", "gauge_steps"});
  settings.md = {table.choice("integrator", integrator_names(), "omelyan"),
                 table.positive("length", settings.md.length),
                 table.count("steps", 1, kMostSteps, 0)};
  settings.gauge_steps = table.count("gauge_steps", 1, kMostSteps, settings.gauge_steps);
}

void read_run(RunSettings& settings, const RunTable& file) {
  const RunTable table =
      file.table("run", {"trajectories", "warmup", "checkpoint", "checkpoint_every", "save",
                         "save_every", "save_format", "label"});
  settings.trajectories = table.count("trajectories", 0, kMostTrajectories, 0);
  if (table.has("warmup")) settings.warmup = table.count("warmup", 0, kMostTrajectories);
  settings.label = table.text("label", "");
  if (settings.label.size() > kLongestLabel)
    table.refuse("label", concat("'label' may have up to ", kLongestLabel, " bytes"));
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
}

}  // namespace

RunSettings parse_run_file(const std::string& text) {
  // Each dot can nest a table, and the parser recurses without a limit on that.
  require(std::count(text.begin(), text.end(), '.') <= kMostDots, "it has more than ", kMostDots,
          " dots, which no run file has");
  const RunTable file(text, {"version", "lattice", "gauge", "fermion", "md", "run"});
  if (file.count("version", 1, kMostSteps, kFormatVersion) > kFormatVersion)
    file.refuse("version", concat("this latko reads run files up to version ", kFormatVersion,
                                  "; use a newer latko"));
  RunSettings settings;
  read_lattice(settings, file);
  read_gauge_action(settings, file);
  for (const RunTable& table :
       file.tables("fermion", {"action", "flavors", "mass", "kappa", "rep", "csw", "ls", "m5", "b5",
                               "c5", "naik_epsilon", "hasenbusch", "stout_steps", "stout_rho",
                               "force_tol", "action_tol", "substeps"}))
    settings.fermions.push_back(read_fermion(table, settings.colors));
  read_dynamics(settings, file);
  read_run(settings, file);
  return settings;
}

RunSettings read_run_file(const std::string& path, const Communicator& world) {
  try {
    // Rank 0 alone reads it, as ranks that do not share a folder could find different files.
    std::string text;
    world.agree([&] {
      if (world.rank() == 0) text = read_text(path);
    });
    return parse_run_file(detail::broadcast_text(world, text, 0));
  } catch (const InputError& error) {
    throw InputError(concat("cannot use the run file '", path, "': ", error.what()));
  }
}

}  // namespace latko::cli
