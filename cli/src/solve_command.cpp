#include <algorithm>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/operators/propagator.hpp>

#include "deflation_options.hpp"
#include "progress_line.hpp"
#include "solve_options.hpp"

namespace latko::cli {
namespace {

struct Options {
  GaugeOptions gauge;
  ActionOptions action;
  SourceOptions sources;
  DeflationOptions deflation;
  SolveOptions solve;
  std::string solver = "cg";
  std::optional<std::string> sloppy;
  std::optional<std::string> split;
  std::optional<std::string> out;

  SolveOptions for_solver() const {
    SolveOptions options = solve;
    options.method = solver == "cg" ? Krylov::cg : Krylov::bicgstab;
    if (sloppy) options.sloppy = precision_names().at(*sloppy);
    if (split) options.split = SplitChoice::parse("--split", *split);
    return options;
  }
};

/// What the batches add up to.
struct Totals {
  Scalars pion;
  std::vector<int> iterations = {};
  double residual = 0;
  bool converged = true;

  void add(const Solution& solution) {
    const Scalars part = pion_correlator(solution.x);
    std::transform(pion.begin(), pion.end(), part.begin(), pion.begin(), std::plus<>());
    iterations.insert(iterations.end(), solution.iterations.begin(), solution.iterations.end());
    for (const double value : solution.true_residuals) residual = std::max(residual, value);
    converged = converged && solution.converged;
  }

  int most_iterations() const { return *std::max_element(iterations.begin(), iterations.end()); }
};

void add_phases(Report& report, std::vector<std::pair<std::string, Phase>> phases, double seconds) {
  Phase rest{seconds};
  for (const auto& entry : phases) rest.seconds -= entry.second.seconds;
  phases.emplace_back("unaccounted", rest);
  report.text += "\nphase          seconds  share  calls\n";
  for (const auto& [name, phase] : phases) {
    const double share = phase.seconds / seconds;
    report.json["phases"][name] = {{"seconds", phase.seconds},
                                   {"share", share},
                                   {"calls", phase.calls},
                                   {"messages", phase.messages.count},
                                   {"message_bytes", phase.messages.bytes}};
    if (phase.seconds == 0) continue;
    report.text +=
        fmt::format("{:12}{:10.3f}{:6.0f}%{:7}\n", name, phase.seconds, 100 * share, phase.calls);
  }
}

void explain_failure(Report& report, const Totals& totals, const SolveOptions& options) {
  const char* remedy = "rounding allows no better, so raise --tol";
  if (totals.most_iterations() >= options.max_iterations) remedy = "raise --max-iterations";
  if (options.method == Krylov::bicgstab && totals.residual > 1e-3) remedy = "try --solver cg";
  report.status = kNotConverged;
  report.error =
      fmt::format("the true residual {:.2e} misses the tolerance {:.2e} after {} iterations; {}",
                  totals.residual, options.tolerance, totals.most_iterations(), remedy);
}

Report run(const Options& options, const Communicator& world) {
  options.action.check();
  SolveOptions settings = options.for_solver();
  check_solve_options(settings);
  const Stopwatch watch;
  int colors = 0;
  const auto dirac = [&] {
    const GaugeField gauge = options.gauge.load(world);
    colors = gauge.colors();
    return options.action.make(gauge);
  }();
  const Geometry& geometry = dirac->geometry();
  const Sources sources(options.sources, *dirac, options.gauge.seed());
  std::optional<SpinorWriter> file;
  if (options.out) {
    file.emplace(*options.out, geometry, dirac->physical_shape(sources.count()),
                 Notes{{"kind", "propagator"},
                       {"action", options.action.describe()},
                       {"source", sources.describe()}});
  }
  synchronize();
  const double loading_seconds = watch.seconds();

  std::vector<std::string> notes;
  settings.deflation = options.deflation.provide(*dirac, options.action.describe(), notes);
  const Phase eigenvectors =
      settings.deflation ? Phase{watch.seconds() - loading_seconds, 1} : Phase{};

  ProgressLine line(world);
  Totals totals{Scalars(geometry.size()[kTime], 0.0)};
  settings.on_progress = [&](const SolveProgress& progress) {
    if (!line.is_due()) return;
    line.show(fmt::format("{} of {} sources done; iteration {}, residual {:.1e}",
                          totals.iterations.size(), sources.count(), progress.iteration,
                          progress.residual));
  };
  Solver solver(*dirac, sources.count(), settings);
  const Field<double> source_set(geometry, dirac->physical_shape(solver.batch()), "sources");
  Phase output;
  const KernelProfile before = profile().all_kernels;
  for (int first = 0; first < sources.count(); first += solver.batch()) {
    const Field<double> batch =
        source_set.subset(0, std::min(solver.batch(), sources.count() - first));
    sources.fill(batch, first);
    const Solution solution = solver.solve(batch);
    totals.add(solution);
    if (!file) continue;
    const Stopwatch writing;
    file->write(solution.x);
    output = {output.seconds + writing.seconds(), output.calls + 1};
  }
  if (file && totals.converged) file->commit();
  if (file && !totals.converged)
    notes.emplace_back("the propagator was not written, as it misses the tolerance");

  SolverReport work = solver.report();
  work.setup.seconds += loading_seconds;
  notes.insert(notes.end(), work.notes.begin(), work.notes.end());
  const double gflops =
      world.sum(profile().all_kernels.flops - before.flops) / work.solve.seconds / 1e9;
  const double gbs =
      world.sum(profile().all_kernels.bytes - before.bytes) / work.solve.seconds / 1e9;

  Report report;
  report.notes = notes;
  report.json = {{"pion", totals.pion},
                 {"iterations", totals.most_iterations()},
                 {"iterations_by_source", totals.iterations},
                 {"true_residual", totals.residual},
                 {"converged", totals.converged},
                 {"sloppy", name_of(work.sloppy)},
                 {"reliable_updates", work.reliable_updates},
                 {"batch", solver.batch()},
                 {"gflops", gflops},
                 {"gbs", gbs},
                 {"ranks", to_json(geometry.ranks())},
                 {"split", to_json(work.split_grid)},
                 {"halo_path", name_of(geometry.halo_path())},
                 {"notes", notes}};
  if (settings.deflation) report.json["eigenvalues"] = settings.deflation->values;
  report.text = fmt::format("{}\n{} SU({}) field, ranks {}, split {}\n\n   t  pion\n",
                            options.action.describe(), to_text(geometry.size()), colors,
                            to_text(geometry.ranks()), to_text(work.split_grid));
  for (std::size_t t = 0; t < totals.pion.size(); ++t)
    report.text += fmt::format("{:4}  {:.10e}\n", t, totals.pion[t]);
  add_phases(report,
             {{"setup", work.setup},
              {"eigenvectors", eigenvectors},
              {"split", work.split},
              {"solve", work.solve},
              {"join", work.join},
              {"output", output}},
             watch.seconds());
  report.text += fmt::format(
      "\n{} sources, up to {} iterations in {} precision, true residual {:.2e}\n"
      "solved at {:.1f} GFLOP/s and {:.1f} GB/s\n",
      sources.count(), totals.most_iterations(), name_of(work.sloppy), totals.residual, gflops,
      gbs);
  if (!totals.converged) explain_failure(report, totals, settings);
  return report;
}

}  // namespace

Command define_solve(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  SolveOptions& solve = options->solve;
  options->gauge.add_to(app);
  options->action.add_to(app);
  options->sources.add_to(app);
  app.add_option("--solver", options->solver, "The Krylov method")
      ->check(CLI::IsMember({"cg", "bicgstab"}))
      ->capture_default_str();
  app.add_option("--tol", solve.tolerance, "The true residual to reach")->capture_default_str();
  app.add_option("--max-iterations", solve.max_iterations, "The limit for each source")
      ->capture_default_str();
  app.add_option("--sloppy", options->sloppy, "The precision of the iterations (default: single)")
      ->check(CLI::IsMember(precision_names()));
  app.add_option("--reliable-delta", solve.reliable_delta,
                 "Recompute the residual each time it has fallen by this factor")
      ->capture_default_str();
  app.add_option("--batch", solve.batch,
                 "Sources solved at once (default: as many as fit in memory)");
  app.add_option("--split", options->split, "Regroup the ranks into sub-grids, or 'auto'")
      ->type_name("X,Y,Z,T");
  options->deflation.add_to(app);
  app.add_option("--out", options->out, "Write the propagator to this HDF5 file")
      ->type_name("FILE");
  return [options](const Communicator& world) { return run(*options, world); };
}

}  // namespace latko::cli
