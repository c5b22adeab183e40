// The options that lattice commands share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <latko/io/read_gauge.hpp>
#include <latko/operators/action.hpp>

#include "command.hpp"
#include "group_options.hpp"

namespace latko::cli {

Json to_json(const Coordinate& coordinate);
std::string to_text(const Coordinate& coordinate);

void add_coordinate_option(CLI::App& app, const std::string& name,
                           std::optional<Coordinate>& target, const std::string& help);

/// --ranks, --halo-path and --force-halo.
void add_geometry_options(CLI::App& app, GeometryOptions& options);

/// The keyword, if the text is one in any letter case and no file has that name. Else the text.
std::string keyword_or_path(const std::string& text, std::initializer_list<const char*> keywords);

/// Which gauge field a result came from.
struct GaugeOrigin {
  Json json;
  std::string text;
  std::vector<std::string> warnings = {};
  GaugeMetadata metadata = {};

  /// Puts it at the head of the report.
  void add_to(Report& report) const;
};

/// --gauge, and what a field that is not read from a file needs.
class GaugeOptions {
 public:
  void add_to(CLI::App& app);
  GaugeField load(const Communicator& communicator, GaugeOrigin& origin) const;
  /// Empty for a unit or random field.
  std::optional<std::string> path() const;
  std::uint64_t seed() const { return seed_; }

 private:
  std::string source_;
  std::optional<Coordinate> size_;
  GroupOptions group_;
  std::optional<TimeBoundary> boundary_;
  std::uint64_t seed_ = 1;
  GeometryOptions geometry_;
};

}  // namespace latko::cli
