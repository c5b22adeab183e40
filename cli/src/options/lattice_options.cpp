#include "lattice_options.hpp"

#include <string_view>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/random.hpp>
#include <latko/io/plaquette.hpp>

#include "halo_path_option.hpp"
#include "option_values.hpp"

namespace latko::cli {
namespace {

using detail::require;

Array<bool, kDimensions> parse_axes(const std::string& text) {
  Array<bool, kDimensions> axes{};
  for (const char letter : text == "all" ? kAxisNames : text) {
    if (letter == ',') continue;
    const std::size_t mu = std::string_view(kAxisNames).find(letter);
    if (mu >= kDimensions)
      throw InputError("--force-halo takes 'all' or letters of xyzt, not '" + text + "'");
    axes[static_cast<int>(mu)] = true;
  }
  return axes;
}

}  // namespace

Json to_json(const Coordinate& coordinate) { return coordinate.elements; }

std::string to_text(const Coordinate& coordinate) { return to_string(coordinate); }

void add_coordinate_option(CLI::App& app, const std::string& name,
                           std::optional<Coordinate>& target, const std::string& help) {
  app.add_option_function<std::string>(
         name, [name, &target](const std::string& text) { target = parse_coordinate(name, text); },
         help)
      ->type_name("X,Y,Z,T");
}

void add_geometry_options(CLI::App& app, GeometryOptions& options) {
  add_coordinate_option(app, "--ranks", options.ranks,
                        "The process grid (default: the one with the least surface)");
  add_halo_path_option(app, options.halo_path);
  app.add_option_function<std::string>(
         "--force-halo",
         [&options](const std::string& text) {
           options.force_halo = parse_axes(detail::lower_case(text));
         },
         "Exchange halos along these axes even within one rank, as in 'zt' or 'all'")
      ->type_name("AXES");
}

void GaugeOptions::add_to(CLI::App& app) {
  app.add_option("--gauge", source_, "A gauge file, or 'unit' or 'random' with --size")
      ->transform([](const std::string& text) {
        return keyword_or_path(text, {"unit", "random"});
      })
      ->type_name("FILE")
      ->required();
  add_coordinate_option(
      app, "--size", size_,
      "The lattice of a unit or random field, or of a file that does not state it");
  group_.add_to(app, "N of SU(N), for a unit or random field (default: 3)");
  app.add_option_function<std::string>(
         "--time-boundary",
         [this](const std::string& word) { boundary_ = time_boundary_names().at(word); },
         "That of the gauge field (default: the file's, or else periodic)")
      ->transform(one_of(time_boundary_names()));
  app.add_option("--seed", seed_, "The seed of random numbers")->capture_default_str();
  add_geometry_options(app, geometry_);
}

std::string keyword_or_path(const std::string& text, std::initializer_list<const char*> keywords) {
  const std::string word = detail::lower_case(text);
  std::error_code unreadable;
  const bool is_keyword = std::count(keywords.begin(), keywords.end(), word) > 0 &&
                          !std::filesystem::is_regular_file(text, unreadable);
  return is_keyword ? word : text;
}

void GaugeOrigin::add_to(Report& report) const {
  report.json["gauge"] = json;
  report.text.insert(0, text + '\n');
  report.notes.insert(report.notes.begin(), warnings.begin(), warnings.end());
}

std::optional<std::string> GaugeOptions::path() const {
  return source_ == "unit" || source_ == "random" ? std::nullopt : std::optional(source_);
}

GaugeField GaugeOptions::load(const Communicator& communicator, GaugeOrigin& origin) const {
  const GaugeKind kind(group_.checked(), boundary_.value_or(TimeBoundary::periodic));
  const GaugeFile file = [&] {
    if (path())
      return read_usable_gauge(source_, communicator, geometry_,
                               {size_, group_.colors, group_.group, boundary_});
    require(size_.has_value(), "--gauge {} needs --size X,Y,Z,T", source_);
    const Geometry geometry(communicator, *size_, geometry_);
    return GaugeFile{
        source_ == "unit" ? GaugeField(geometry, kind) : random_gauge(geometry, kind, {seed_}), "",
        false};
  }();
  const GaugeField& gauge = file.gauge;
  const double mean_plaquette = plaquette(gauge);
  std::string name = source_ == "random" ? fmt::format("random, of seed {}", seed_) : source_;
  origin.json = {{"source", name},
                 {"size", to_json(gauge.geometry().size())},
                 {"colors", gauge.colors()},
                 {"group", gauge.group().word()},
                 {"boundary", name_in(time_boundary_names(), gauge.boundary())},
                 {"plaquette", mean_plaquette},
                 {"metadata", file.metadata.keys}};
  for (const auto& [key, word] :
       {std::pair(kEnsembleLabelKey, "ensemble"), std::pair(kEnsembleIdKey, "id"),
        std::pair(kTrajectoryKey, "trajectory")}) {
    if (const std::string value = file.metadata.value_of(key); !value.empty())
      name += fmt::format(", {} {}", word, value);
  }
  origin.text = detail::printable(fmt::format("{} {} field {}, plaquette {:.12f}",
                                              to_text(gauge.geometry().size()), gauge.kind().name(),
                                              name, mean_plaquette));
  origin.warnings = file.warnings;
  origin.metadata = file.metadata;
  return gauge;
}

}  // namespace latko::cli
