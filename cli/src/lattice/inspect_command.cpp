#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/core/detail/report/text.hpp>
#include <latko/io/plaquette.hpp>
#include <latko/operators/gauge/characters.hpp>

#include "gauge_file_options.hpp"
#include "options/option_values.hpp"

namespace latko::cli {

void GaugeFileOptions::add_to(CLI::App& app) {
  app.add_option("FILE", path, "The gauge file")->required();
  add_coordinate_option(app, "--size", size, "The lattice, if the file does not state it");
  group.add_to(app, "N of SU(N), if the file does not state it");
  add_geometry_options(app, geometry);
}

GaugeFile GaugeFileOptions::load(const Communicator& world) const {
  group.checked();
  return read_gauge_file(path, world, geometry, {size, group.colors, group.group});
}

Report describe(const GaugeFile& file) {
  const GaugeField& gauge = file.gauge;
  const char* boundary = file.boundary == StoredBoundary::periodic ? "periodic"
                         : file.boundary == StoredBoundary::open   ? "open"
                                                                   : "antiperiodic";
  const double mean_plaquette = file.plaquette ? *file.plaquette : plaquette(gauge);
  const double mean_trace = file.link_trace;
  const char* checksum = file.has_checksum ? "ok" : "absent";
  Report report;
  report.json = {{"format", file.format},        {"size", to_json(gauge.geometry().size())},
                 {"colors", gauge.colors()},     {"plaquette", mean_plaquette},
                 {"link_trace", mean_trace},     {"checksum", checksum},
                 {"boundary", boundary},         {"metadata", file.metadata.keys},
                 {"group", gauge.group().word()}};
  report.notes = file.warnings;
  report.text = fmt::format(
      "format      {}\nsize        {}\ncolours     {}\ngroup       {}\nplaquette   {:.15f}\n"
      "link trace  {:.15f}\nchecksum    {}\nboundary    {}\n",
      file.format, to_text(gauge.geometry().size()), gauge.colors(), gauge.group().name(),
      mean_plaquette, mean_trace, checksum, boundary);
  for (const auto& [key, value] : file.metadata.keys)
    report.text += fmt::format("{} = {}\n", key, detail::printable(value));
  return report;
}

Command define_inspect(CLI::App& app) {
  const auto options = std::make_shared<GaugeFileOptions>();
  options->add_to(app);
  const auto word = std::make_shared<std::string>("fundamental");
  app.add_option("--rep", *word, "The representation of the plaquette and the link trace")
      ->transform(one_of(representation_names()))
      ->capture_default_str();
  return [options, word](const Communicator& world) {
    GaugeFile file = options->load(world);
    const Representation rep = representation_names().at(*word);
    if (rep == Representation::fundamental) return describe(file);
    const MeanCharacters means = mean_characters(file.gauge, rep);
    file.plaquette = means.plaquette;
    file.link_trace = means.link_trace;
    Report report = describe(file);
    const int dimension = dimension_of(rep, file.gauge.group());
    report.json.update({{"rep", *word}, {"dimension", dimension}});
    report.text.insert(
        0, fmt::format("traces in the {} representation, of dimension {}\n", *word, dimension));
    return report;
  };
}

}  // namespace latko::cli
