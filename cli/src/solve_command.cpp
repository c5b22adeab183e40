#include <algorithm>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/core/error.hpp>
#include <latko/operators/propagator.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/solvers/solve.hpp>

#include "lattice_options.hpp"
#include "progress_line.hpp"

namespace latko::cli {
namespace {

struct Options {
  GaugeOptions gauge;
  std::string action = "wilson";
  std::optional<double> mass;
  std::optional<double> kappa;
  std::vector<double> boundary{1, 1, 1, -1};
  std::string recon = "auto";
  std::optional<Coordinate> position;
  std::string solver = "cg";
  SolveOptions solve;
  std::optional<int> batch;
};

Report run(const Options& options, const Communicator& world) {
  detail::require(options.mass || options.kappa, "solve needs --mass or --kappa");
  const double mass = options.mass ? *options.mass : mass_from_kappa(*options.kappa);
  const Stopwatch setup_watch;
  const GaugeField gauge = options.gauge.load(world);
  const Geometry& geometry = gauge.geometry();
  BoundaryPhases boundary;
  std::copy(options.boundary.begin(), options.boundary.end(), boundary.begin());
  Wilson dirac(gauge, {mass, boundary, recon_names().at(options.recon)});
  const int sources = kSpins * gauge.colors();
  const int batch = std::min(options.batch.value_or(sources), sources);
  const Field<double> source_set(geometry, dirac.shape(batch), "sources");
  synchronize();
  const double setup_seconds = setup_watch.seconds();

  Scalars pion(geometry.size()[kTime], 0.0);
  int iterations = 0;
  int calls = 0;
  double residual = 0;
  bool converged = true;
  const KernelProfile before = profile().all_kernels;
  const Stopwatch solve_watch;
  for (int first = 0; first < sources; first += batch, ++calls) {
    const Field<double> b = source_set.subset(0, std::min(batch, sources - first));
    set_point_sources(b, options.position.value_or(Coordinate{}), first);
    ProgressLine line(world);
    SolveOptions settings = options.solve;
    settings.on_progress = [&](const SolveProgress& progress) {
      if (!line.is_due()) return;
      line.show(fmt::format("sources {}-{} of {}: iteration {}, residual {:.1e}", first + 1,
                            first + b.vectors(), sources, progress.iteration, progress.residual));
    };
    const Solution solution = solve(dirac, b, settings);
    const Scalars part = pion_correlator(solution.x);
    std::transform(pion.begin(), pion.end(), part.begin(), pion.begin(), std::plus<>());
    for (const int count : solution.iterations) iterations = std::max(iterations, count);
    for (const double value : solution.true_residuals) residual = std::max(residual, value);
    converged = converged && solution.converged;
  }
  const double seconds = solve_watch.seconds();
  const double gflops = world.sum(profile().all_kernels.flops - before.flops) / seconds / 1e9;
  const double gbs = world.sum(profile().all_kernels.bytes - before.bytes) / seconds / 1e9;

  Report report;
  const auto phase = [](double time, int count) {
    return Json{{"seconds", time}, {"calls", count}};
  };
  report.json = {{"pion", pion},
                 {"iterations", iterations},
                 {"true_residual", residual},
                 {"converged", converged},
                 {"gflops", gflops},
                 {"gbs", gbs},
                 {"ranks", to_json(geometry.ranks())},
                 {"halo_path", name_of(geometry.halo_path())},
                 {"phases",
                  {{"setup", phase(setup_seconds, 1)},
                   {"split", phase(0, 0)},
                   {"solve", phase(seconds, calls)},
                   {"join", phase(0, 0)}}}};
  report.text =
      fmt::format("Wilson fermions of mass {:g} on a {} SU({}) field, ranks {}\n\n   t  pion\n",
                  mass, to_text(geometry.size()), gauge.colors(), to_text(geometry.ranks()));
  for (std::size_t t = 0; t < pion.size(); ++t)
    report.text += fmt::format("{:4}  {:.10e}\n", t, pion[t]);
  report.text += fmt::format(
      "\n{} sources, up to {} iterations, true residual {:.2e}\n"
      "set-up {:.3f} s, solve {:.3f} s at {:.1f} GFLOP/s and {:.1f} GB/s\n",
      sources, iterations, residual, setup_seconds, seconds, gflops, gbs);
  if (!converged) {
    report.status = kNotConverged;
    report.error = fmt::format(
        "the true residual {:.2e} misses the tolerance {:.2e} after {} iterations; {}", residual,
        options.solve.tolerance, iterations,
        iterations >= options.solve.max_iterations ? "raise --max-iterations"
                                                   : "rounding allows no better, so raise --tol");
  }
  return report;
}

}  // namespace

Command define_solve(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  options->gauge.add_to(app);
  app.add_option("--action", options->action, "The fermion action")
      ->check(CLI::IsMember({"wilson"}))
      ->capture_default_str();
  auto* mass = app.add_option("--mass", options->mass, "The bare quark mass m");
  app.add_option("--kappa", options->kappa, "Sets the mass through kappa = 1 / (2 m + 8)")
      ->excludes(mass);
  app.add_option("--boundary", options->boundary, "The boundary phases (default: 1,1,1,-1)")
      ->delimiter(',')
      ->expected(kDimensions);
  app.add_option("--recon", options->recon, "Reals stored for an SU(3) link")
      ->check(CLI::IsMember(recon_names()))
      ->capture_default_str();
  add_coordinate_option(app, "--position", options->position,
                        "Where the point source is (default: the origin)");
  app.add_option("--solver", options->solver, "The Krylov method")
      ->check(CLI::IsMember({"cg"}))
      ->capture_default_str();
  app.add_option("--tol", options->solve.tolerance, "The true residual to reach")
      ->capture_default_str();
  app.add_option("--max-iterations", options->solve.max_iterations, "The limit for each source")
      ->capture_default_str();
  app.add_option("--batch", options->batch, "Sources solved at once (default: all)")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()));
  return [options](const Communicator& world) { return run(*options, world); };
}

}  // namespace latko::cli
