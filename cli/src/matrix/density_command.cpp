// latko density.

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/solvers/density.hpp>

#include "matrix_report.hpp"
#include "options/matrix_options.hpp"

namespace latko::cli {
namespace {

struct DensityCommand : MatrixOptions {
  std::string hamiltonian;
  std::optional<std::string> overlap;
  double occupied = 0;
  std::string energy_weighted_out;
  DensityOptions how;
};

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class T>
Report describe_density(const Density<T>& density, const DensityCommand& options) {
  const std::int64_t blocks = density.matrix.blocks();
  const bool is_warm = options.how.temperature > 0;
  Report report;
  report.json = {{"trace", density.trace},
                 {"energy", density.energy},
                 {"chemical_potential", or_null(density.chemical_potential)},
                 {"homo", or_null(density.homo)},
                 {"lumo", or_null(density.lumo)},
                 {"iterations", density.iterations},
                 {"overlap_iterations", density.overlap_iterations},
                 {is_warm ? "commutator_error" : "idempotency_error", density.error},
                 {"trace_of_p_alone", std::real(trace(density.matrix))},
                 {"blocks", blocks}};
  const auto add_line = [&](const char* name, const std::string& text) {
    report.text += fmt::format("{:20}{}\n", name, text);
  };
  add_line("density matrix", fmt::format("{}, of which {} are stored",
                                         detail::describe(density.matrix.layout()), blocks));
  add_line("trace", fmt::format("{:.15g}", density.trace));
  add_line("energy", fmt::format("{:.15g}", density.energy));
  if (density.chemical_potential)
    add_line("chemical potential",
             fmt::format("{:.{}g}", *density.chemical_potential, is_warm ? 10 : 4));
  if (density.homo && density.lumo)
    add_line("HOMO and LUMO", fmt::format("about {:.4g} and {:.4g}", *density.homo, *density.lumo));
  add_line("iterations", fmt::format("{}{}", density.iterations,
                                     options.overlap ? fmt::format(", and {} for the overlap",
                                                                   density.overlap_iterations)
                                                     : ""));
  add_line(is_warm ? "|HPS - SPH|" : "|PSP - P|", fmt::format("{:.2g}", density.error));
  return report;
}

Report run_density(const DensityCommand& options, const Communicator& world) {
  const BlockGrid grid =
      options.start(world, {options.hamiltonian, options.overlap.value_or(options.hamiltonian)},
                    options.energy_weighted_out);
  const MatrixFile h(options.hamiltonian, world);
  const MatrixFile s = options.overlap ? MatrixFile(*options.overlap, world) : h;
  detail::require(h.rows == h.columns, "the Hamiltonian must be square, but '{}' is {} x {}",
                  h.path, h.rows, h.columns);
  detail::require(s.rows == h.rows && s.columns == h.columns,
                  "the Hamiltonian is {} x {}, but the overlap matrix is {} x {}", h.rows,
                  h.columns, s.rows, s.columns);
  const BlockAxis axis = options.axis_for({{h, false}, {s, false}}, world);
  const BlockLayout layout(grid, axis, axis);

  return options.with_type(h.is_complex || s.is_complex, [&](auto zero) {
    using T = decltype(zero);
    std::vector<std::string> warnings;
    const auto hamiltonian = h.read<T>(layout, warnings);
    const auto overlap = options.overlap ? s.read<T>(layout, warnings) : BlockMatrix<T>(layout);
    ProgressLine line(world);
    DensityOptions how = options.how;
    how.progress = shown_on(line);
    const Stopwatch watch;
    const Density<T> density =
        (options.overlap ? DensitySolver<T>(overlap, how) : DensitySolver<T>(how))
            .solve(hamiltonian, options.occupied, !options.energy_weighted_out.empty());
    const double seconds = seconds_of_all(watch, world);
    Report report = describe_density(density, options);
    const auto whole = static_cast<std::int64_t>(options.occupied);
    add_inputs(
        report,
        {{"hamiltonian", options.hamiltonian},
         {"overlap", or_null(options.overlap)},
         {"occupied",
          static_cast<double>(whole) == options.occupied ? Json(whole) : Json(options.occupied)},
         {"temperature", how.temperature},
         {"filter", how.filter},
         {"tolerance", how.tolerance}},
        warnings);
    add_work(report, density.work, grid, seconds);
    write_result(options.out, density.matrix);
    if (density.energy_weighted)
      write_result(options.energy_weighted_out, *density.energy_weighted);
    return report;
  });
}

}  // namespace

Command define_density(CLI::App& app) {
  const auto options = std::make_shared<DensityCommand>();
  app.add_option("H", options->hamiltonian, "The Hamiltonian, as a Matrix Market or HDF5 file")
      ->required();
  app.add_option("--occupied", options->occupied,
                 "The number of occupied states, with no factor for spin; at a temperature it may "
                 "be a fraction")
      ->required();
  app.add_option("--overlap", options->overlap, "The overlap matrix")->type_name("FILE");
  app.add_option("--temperature", options->how.temperature,
                 "kT in the units of H, for Fermi-Dirac occupation")
      ->type_name("KT");
  app.add_option("--energy-weighted", options->energy_weighted_out,
                 "Also write the energy-weighted density matrix")
      ->type_name("FILE");
  add_accuracy_options(app, options->how);
  options->add_to(app);
  return [options](const Communicator& world) { return run_density(*options, world); };
}

}  // namespace latko::cli
