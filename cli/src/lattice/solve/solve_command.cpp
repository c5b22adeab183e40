#include <algorithm>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/core/profiler.hpp>
#include <latko/io/detail/file_kind.hpp>
#include <latko/operators/propagator.hpp>
#include <latko/operators/staggered.hpp>
#include <latko/solvers/solve.hpp>

#include "options/action_options.hpp"
#include "options/deflation_options.hpp"
#include "options/hadron_options.hpp"
#include "options/multigrid_options.hpp"
#include "options/option_values.hpp"
#include "options/source_options.hpp"
#include "progress_line.hpp"
#include "solve_correlators.hpp"
#include "solve_report.hpp"

namespace latko::cli {
namespace {

struct SolveArguments {
  GaugeOptions gauge;
  ActionOptions action;
  SourceOptions sources;
  HadronOptions hadrons;
  DeflationOptions deflation;
  MultigridArguments multigrid;
  SolveOptions solve;
  std::string solver = "auto";
  std::optional<std::string> sloppy;
  std::optional<std::string> split;
  std::optional<std::string> out;

  SolveOptions for_solver() const {
    SolveOptions options = solve;
    options.method = method_names().at(solver);
    if (multigrid.is_given()) {
      detail::require(solver == "auto" || solver == "multigrid",
                      "the options of multigrid are not for --solver {}", solver);
      options.method = Krylov::multigrid;
    }
    options.multigrid_options = multigrid.checked();
    options.masses = action.masses();
    if (sloppy) options.sloppy = precision_names().at(*sloppy);
    if (split) options.split = SplitChoice::parse("--split", *split);
    return options;
  }

  void check_methods(const SolveOptions& settings, const Action& fermion) const {
    const Scalars& masses = settings.masses;
    const bool may_be_cg = settings.method == Krylov::cg || settings.method == Krylov::automatic;
    detail::require(
        masses.empty() || (may_be_cg && !deflation.is_given()),
        "--masses uses multi-shift CG; leave out --solver, --deflate and --eigenvectors");
    detail::require(
        settings.method != Krylov::multigrid || !deflation.is_given(),
        "multigrid takes care of the low modes; leave out --deflate and --eigenvectors");
    detail::require(!sources.guess || (masses.empty() && fermion.name() != "mobius"),
                    "--guess is not for --masses, nor for Mobius fermions, whose files lack the "
                    "fifth dimension");
    check_solve_options(settings);
  }

  /// Refuses an output that is another file of the command.
  void check_files() const {
    const auto keep_apart = [](const auto& output, const std::optional<std::string>& input,
                               const char* role) {
      if (output && input) detail::require_apart(*output, *input, role);
    };
    for (const std::optional<std::string>& output : {out, deflation.path(), multigrid.path()}) {
      keep_apart(output, gauge.path(), "gauge field");
      keep_apart(output, sources.path(), "source");
      keep_apart(output, sources.guess, "guess");
    }
    keep_apart(out, deflation.path(), "file of eigenvectors");
    keep_apart(out, multigrid.path(), "file of null vectors");
  }
};

/// The file holds all masses of one source before those of the next.
void write_batch(SpinorWriter& file, const std::vector<Solution>& solutions, Phase& output) {
  const Stopwatch writing;
  for (int v = 0; v < solutions[0].x.vectors(); ++v) {
    for (const Solution& solution : solutions) file.write(solution.x.vector(v));
  }
  output = {output.seconds + writing.seconds(), output.calls + 1};
}

void add_masses(Report& report, const std::vector<Totals>& by_mass, const Scalars& masses) {
  for (std::size_t i = 0; i < masses.size(); ++i) {
    Json entry{{"mass", masses[i]}};
    entry.update(by_mass[i].to_json());
    report.json["masses"].push_back(entry);
  }
}

Report run(const SolveArguments& options, const Communicator& world) {
  const Action action = options.action.checked();
  const std::string action_text = describe(action, options.action.masses());
  world.agree([&] { options.check_files(); });
  SolveOptions settings = options.for_solver();
  const Scalars& masses = options.action.masses();
  options.check_methods(settings, action);
  const HadronChoice hadrons = options.hadrons.checked(action, options.sources);
  const int mass_count = std::max(1, static_cast<int>(masses.size()));
  const Stopwatch watch;
  GaugeOrigin origin;
  std::optional<SolveCorrelators> correlators;
  SourceOptions chosen = options.sources;
  const auto dirac = [&] {
    const Region region("make the operator");
    const GaugeField gauge = options.gauge.load(world, origin);
    if (chosen.diluted() && !chosen.position) chosen.position = usual_position(gauge.boundary());
    correlators.emplace(hadrons, action, chosen, gauge, mass_count);
    return make_dirac(gauge, action);
  }();
  const Geometry& geometry = dirac->geometry();
  Sources sources(chosen, *dirac, options.gauge.seed());
  correlators->prepare(sources, *dirac, settings);
  const std::string source_text = sources.describe() + describe_source_smearing(hadrons);
  std::optional<SpinorWriter> file;
  if (options.out) {
    file.emplace(*options.out, geometry, dirac->physical_shape(sources.count() * mass_count),
                 Notes{{"kind", "propagator"},
                       {"gauge", origin.text},
                       {"action", action_text},
                       {"source", source_text}});
    if (!masses.empty()) file->write("masses", masses);
  }
  synchronize();
  const double loading_seconds = watch.seconds();
  const double setup_seconds = loading_seconds - correlators->smearing().seconds;

  std::vector<std::string> notes;
  settings.deflation =
      options.deflation.provide(*dirac, {{"gauge", origin.text}, {"action", action_text}}, notes);
  const Phase eigenvectors =
      settings.deflation ? Phase{watch.seconds() - loading_seconds, 1} : Phase{};

  ProgressLine line(world);
  settings.multigrid_options.on_progress = [&](int done, int steps) {
    line.show(fmt::format("multigrid set-up: {} of {} steps done", done, steps));
  };
  const Stopwatch providing;
  settings.multigrid = options.multigrid.provide(*dirac, settings.multigrid_options, notes);
  synchronize();
  const double providing_seconds = providing.seconds();

  std::vector<Totals> by_mass(mass_count, {Scalars(geometry.size()[kTime], 0.0)});
  settings.on_progress = [&](const SolveProgress& progress) {
    if (!line.is_due()) return;
    line.show(fmt::format("{} of {} sources done; iteration {}, residual {:.1e}",
                          by_mass[0].iterations.size(), sources.count(), progress.iteration,
                          progress.residual));
  };
  Solver solver(*dirac, sources.count(), settings);
  const Field<double> source_set(geometry, dirac->physical_shape(solver.batch()), "sources");
  Phase output;
  for (int first = 0; first < sources.count(); first += solver.batch()) {
    const Field<double> batch =
        source_set.subset(0, std::min(solver.batch(), sources.count() - first));
    sources.fill(batch, first);
    const std::vector<Solution> solutions =
        masses.empty() ? std::vector{solver.solve(batch, sources.guess_for(batch, first))}
                       : solver.solve_all(batch);
    if (file) write_batch(*file, solutions, output);
    correlators->add(solutions, batch, first);
    for (int i = 0; i < mass_count; ++i) by_mass[i].add(solutions[i]);
  }
  correlators->contract();
  const Totals totals = overall(by_mass);
  if (file && totals.converged) file->commit();
  if (file && !totals.converged)
    notes.emplace_back("the propagator was not written, as it misses the tolerance");

  SolverReport work = solver.report();
  work.setup.seconds += setup_seconds + providing_seconds;
  notes.insert(notes.end(), work.notes.begin(), work.notes.end());
  const double gflops = world.sum(work.solve.flops) / work.solve.seconds / 1e9;
  const double gbs = world.sum(work.solve.bytes) / work.solve.seconds / 1e9;

  Report report;
  if (const auto note = geometry.note_on_lanes()) notes.push_back(*note);
  report.notes = notes;
  notes.insert(notes.begin(), origin.warnings.begin(), origin.warnings.end());
  report.json = totals.to_json();
  report.json.update(Json{{"action", action_text},
                          {"source", source_text},
                          {"solver", name_of(work.method)},
                          {"sloppy", name_of(work.sloppy)},
                          {"reliable_updates", work.reliable_updates},
                          {"batch", solver.batch()},
                          {"gflops", gflops},
                          {"gbs", gbs},
                          {"ranks", to_json(geometry.ranks())},
                          {"split", to_json(work.split_grid)},
                          {"halo_path", name_of(geometry.halo_path())},
                          {"notes", notes}});
  add_masses(report, by_mass, masses);
  if (const auto* hisq = dynamic_cast<const Hisq*>(dirac.get()))
    report.json["svd_fallbacks"] = hisq->svd_fallbacks();
  if (settings.deflation) report.json["eigenvalues"] = settings.deflation->values;
  report.text = fmt::format("{}\nsource: {}\nranks {}, split {}\n\n", action_text, source_text,
                            to_text(geometry.ranks()), to_text(work.split_grid));
  origin.add_to(report);
  add_levels(report, work.levels);
  // From noise on all sites, that sum is flat and no correlator.
  if (options.sources.kind != "noise") report.text += pion_table(by_mass, masses);
  correlators->add_to(report, masses);
  add_phases(report,
             {{"setup", work.setup},
              {"eigenvectors", eigenvectors},
              {"split", work.split},
              {"solve", work.solve},
              {"join", work.join},
              {"smearing", correlators->smearing()},
              {"contractions", correlators->contractions()},
              {"output", output}},
             watch.seconds());
  report.text += fmt::format(
      "\n{} source(s), up to {} iterations, {} in {} precision, true residual {:.2e}\n"
      "solved at {:.1f} GFLOP/s and {:.1f} GB/s\n",
      sources.count(), totals.most_iterations(), name_of(work.method), name_of(work.sloppy),
      totals.residual, gflops, gbs);
  if (!totals.converged) explain_failure(report, totals, settings);
  return report;
}

}  // namespace

Command define_solve(CLI::App& app) {
  const auto options = std::make_shared<SolveArguments>();
  SolveOptions& solve = options->solve;
  options->gauge.add_to(app);
  options->action.add_to(app);
  options->sources.add_to(app);
  options->hadrons.add_to(app);
  app.add_option("--solver", options->solver,
                 "The method; auto chooses one, and moves on if it is too slow")
      ->transform(one_of(method_names()))
      ->capture_default_str();
  app.add_option("--tol", solve.tolerance, "The true residual to reach")->capture_default_str();
  app.add_flag("--global-residual", solve.global_residual,
               "Stop at --tol, even where far time slices are still wrong");
  app.add_option("--max-iterations", solve.max_iterations, "The limit for each source")
      ->capture_default_str();
  app.add_option("--sloppy", options->sloppy,
                 "The precision of the iterations (default: the solver's choice)")
      ->transform(one_of(precision_names()));
  app.add_option("--reliable-delta", solve.reliable_delta,
                 "Recompute the residual each time it has fallen by this factor")
      ->capture_default_str();
  app.add_option("--batch", solve.batch,
                 "Sources solved at once (default: as many as fit in memory)");
  app.add_option("--split", options->split, "Regroup the ranks into sub-grids, or 'auto'")
      ->type_name("X,Y,Z,T");
  options->deflation.add_to(app);
  options->multigrid.add_to(app);
  app.add_option("--out", options->out, "Write the propagator to this HDF5 file")
      ->type_name("FILE");
  return [options](const Communicator& world) { return run(*options, world); };
}

}  // namespace latko::cli
