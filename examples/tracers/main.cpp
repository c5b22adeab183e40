// Run it with LATKO_PROFILE=DIR to see where its time goes.

#include <iomanip>
#include <iostream>
#include <numeric>
#include <optional>

#include <CLI/CLI.hpp>

#include <latko/core/runtime.hpp>

#include "ocean.hpp"
#include "output.hpp"

namespace {

struct Options {
  tracers::Settings ocean;
  int steps = 100;
  std::string output;
  int output_every = 10;
};

/// CLI11 would read a leading zero as octal.
std::string decimal(const std::string& digits) {
  if (digits.empty()) throw CLI::ValidationError("the value is empty");
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

void add_options(CLI::App& app, Options& options) {
  tracers::Settings& ocean = options.ocean;
  app.option_defaults()->always_capture_default();
  const auto add_count = [&](const char* name, int& count, const char* help, int least, int most) {
    app.add_option(name, count, help)->transform(decimal)->check(CLI::Range(least, most));
  };
  add_count("--nx", ocean.nx, "Cells from west to east", 2, 1 << 14);
  add_count("--ny", ocean.ny, "Cells from south to north", 2, 1 << 14);
  add_count("--nz", ocean.nz, "Layers", 1, 1 << 14);
  add_count("--particles", ocean.particles, "", 0, 1 << 28);
  add_count("--steps", options.steps, "", 0, 1 << 30);
  app.add_flag("!--no-advection", ocean.advection, "Leave out the current's effect on tracers");
  app.add_flag("!--no-mixing", ocean.mixing, "Leave out vertical diffusion");
  app.add_flag("!--no-sinking", ocean.sinking, "Leave out the sinking of detritus");
  app.add_flag("!--no-biology", ocean.biology, "Leave out growth, grazing and decay");
  app.add_option("--output", options.output, "Write snapshots to this HDF5 file");
  add_count("--output-every", options.output_every, "Steps between snapshots; 0 for none", 0,
            1 << 30);
  app.callback([&] {
    if (1.0 * ocean.nx * ocean.ny * ocean.nz > 1 << 28)
      throw CLI::ValidationError("the grid may have at most 2^28 cells");
  });
}

void print_totals(const char* moment, const tracers::Ocean& ocean) {
  const auto totals = ocean.totals();
  std::cout << moment << std::setprecision(15) << ": nitrogen "
            << std::accumulate(totals.begin(), totals.end(), 0.0);
  for (int t = 0; t < tracers::kTracers; ++t)
    std::cout << ' ' << tracers::kTracerNames[t] << ' ' << totals[t];
  std::cout << '\n';
}

void simulate(const Options& options) {
  std::optional<tracers::Output> output;
  if (!options.output.empty() && options.output_every > 0)
    output.emplace(options.output, options.ocean);
  tracers::Ocean ocean(options.ocean);
  print_totals("start", ocean);
  for (int step = 1; step <= options.steps; ++step) {
    ocean.step();
    if (output && step % options.output_every == 0) output->write(step, ocean);
  }
  print_totals("end", ocean);
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Plankton and drifting particles in a box of ocean.");
  Options options;
  add_options(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  const latko::Runtime runtime(argc, argv);
  if (runtime.world().size() > 1) throw std::runtime_error("it runs on one rank only");
  simulate(options);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "tracers: " << error.what() << '\n';
  return 1;
}
