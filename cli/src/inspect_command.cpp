// latko inspect and latko convert.

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/io/detail/staged_file.hpp>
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

struct ConvertOptions : InspectOptions {
  std::string out;
  std::string format;
  std::optional<std::string> precision;
};

GaugeFile load(const InspectOptions& options, const Communicator& world) {
  GaugeFile file =
      read_gauge_file(options.path, world, options.geometry, {options.size, options.colors});
  check_stated_shape(file.gauge, options.size, options.colors);
  return file;
}

Report describe(const GaugeFile& file) {
  const GaugeField& gauge = file.gauge;
  const char* boundary = file.boundary == StoredBoundary::periodic ? "periodic"
                         : file.boundary == StoredBoundary::open   ? "open"
                                                                   : "antiperiodic";
  const double mean_plaquette = plaquette(gauge);
  const double mean_trace = link_trace(gauge);
  const char* checksum = file.has_checksum ? "ok" : "absent";
  Report report;
  report.json = {{"format", file.format},    {"size", to_json(gauge.geometry().size())},
                 {"colors", gauge.colors()}, {"plaquette", mean_plaquette},
                 {"link_trace", mean_trace}, {"checksum", checksum},
                 {"boundary", boundary}};
  report.text = fmt::format(
      "format      {}\nsize        {}\ncolours     {}\nplaquette   {:.15f}\n"
      "link trace  {:.15f}\nchecksum    {}\nboundary    {}\n",
      file.format, to_text(gauge.geometry().size()), gauge.colors(), mean_plaquette, mean_trace,
      checksum, boundary);
  return report;
}

Report convert(const ConvertOptions& options, const Communicator& world) {
  std::optional<Precision> precision;
  if (options.precision) precision = precision_names().at(*options.precision);
  check_gauge_format(options.format, options.colors.value_or(3), precision);
  { const detail::StagedFile trial(options.out, world); }
  {
    const GaugeFile file = load(options, world);
    if (options.format == "hdf5") {
      write_gauge_hdf5(options.out, file.gauge, file.attachments);
    } else {
      write_gauge(options.out, file.gauge, options.format, precision);
    }
  }
  return describe(read_gauge_file(options.out, world, options.geometry));
}

void add_file_options(CLI::App& app, InspectOptions& options) {
  app.add_option("FILE", options.path, "The gauge file")->required();
  add_coordinate_option(app, "--size", options.size, "The lattice, if the file does not state it");
  app.add_option("--colors", options.colors, "N of SU(N), if the file does not state it")
      ->check(CLI::IsMember({2, 3}));
  add_geometry_options(app, options.geometry);
}

}  // namespace

Command define_inspect(CLI::App& app) {
  const auto options = std::make_shared<InspectOptions>();
  add_file_options(app, *options);
  return [options](const Communicator& world) { return describe(load(*options, world)); };
}

Command define_convert(CLI::App& app) {
  const auto options = std::make_shared<ConvertOptions>();
  add_file_options(app, *options);
  app.add_option("OUT", options->out, "The file to write")->required();
  app.add_option("--format", options->format, "The format to write")
      ->required()
      ->transform(CLI::IsMember(gauge_formats(), CLI::ignore_case));
  app.add_option("--precision", options->precision, "Default: the highest that the format has")
      ->check(CLI::IsMember({"double", "single"}));
  return [options](const Communicator& world) { return convert(*options, world); };
}

}  // namespace latko::cli
