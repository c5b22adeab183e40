#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/io/plaquette.hpp>
#include <latko/io/read_gauge.hpp>

#include "lattice_options.hpp"

namespace latko::cli {
namespace {

struct InspectOptions {
  std::string path;
  std::optional<Coordinate> size;
  std::optional<int> colors;
  GeometryOptions geometry;
};

Report inspect(const InspectOptions& options, const Communicator& world) {
  const GaugeFile file = read_gauge_file(options.path, world, options.geometry);
  const GaugeField& gauge = file.gauge;
  check_stated_shape(gauge, options.size, options.colors);
  const double mean_plaquette = plaquette(gauge);
  const double mean_trace = link_trace(gauge);
  const char* checksum = file.has_checksum ? "ok" : "absent";
  Report report;
  report.json = {{"format", file.format},    {"size", to_json(gauge.geometry().size())},
                 {"colors", gauge.colors()}, {"plaquette", mean_plaquette},
                 {"link_trace", mean_trace}, {"checksum", checksum}};
  report.text = fmt::format(
      "format      {}\nsize        {}\ncolours     {}\nplaquette   {:.15f}\n"
      "link trace  {:.15f}\nchecksum    {}\n",
      file.format, to_text(gauge.geometry().size()), gauge.colors(), mean_plaquette, mean_trace,
      checksum);
  return report;
}

}  // namespace

Command define_inspect(CLI::App& app) {
  const auto options = std::make_shared<InspectOptions>();
  app.add_option("FILE", options->path, "The gauge file")->required();
  add_coordinate_option(app, "--size", options->size, "The lattice that the file must hold");
  app.add_option("--colors", options->colors, "N of the SU(N) that the file must hold");
  add_geometry_options(app, options->geometry);
  return [options](const Communicator& world) { return inspect(*options, world); };
}

}  // namespace latko::cli
