#include <latko/ensemble/detail/read_measurements.hpp>

#include "kinds.hpp"

namespace latko::detail {
namespace {

void check_name(const RunTable& table, const std::string& name, const Measurements& earlier) {
  constexpr std::size_t kLongestName = 100;
  if (name.size() > kLongestName || name.find('/') != std::string::npos || name[0] == '.')
    table.refuse("name", formatted("a name has up to {} bytes, no slash, and no dot at its start",
                                   kLongestName));
  for (const auto& other : earlier) {
    if (other->name == name)
      table.refuse("name",
                   formatted("two measurements are called '{}'; give each its own 'name'", name));
  }
}

}  // namespace

Measurements read_measurements(const RunTable& file, bool is_for_chain) {
  const std::map<std::string, MeasurementKind> kinds{{"hadrons", hadrons_kind()},
                                                     {"condensate", condensate_kind()},
                                                     {"gauge", gauge_kind()},
                                                     {"flow", flow_kind()},
                                                     {"wilson-loops", wilson_loops_kind()}};
  RunTable::Names shared{"kind", "name"};
  if (is_for_chain) shared.emplace_back("every");
  RunTable::Names all = shared;
  for (const auto& entry : kinds) {
    for (const std::string& key : entry.second.keys) {
      if (std::count(all.begin(), all.end(), key) == 0) all.push_back(key);
    }
  }
  Measurements measurements;
  for (const RunTable& any : file.tables("measure", all)) {
    const std::string kind = any.word("kind", words_in(kinds));
    RunTable::Names keys = shared;
    keys.insert(keys.end(), kinds.at(kind).keys.begin(), kinds.at(kind).keys.end());
    const RunTable table = any.narrowed("a measurement of the kind '" + kind + "'", keys);
    const std::shared_ptr<Measurement> measurement = kinds.at(kind).read(table);
    measurement->name = table.text("name", kind);
    check_name(table, measurement->name, measurements);
    measurement->settings.insert(0, setting("kind", kind));
    measurement->every = table.count("every", 1, 100000000, 1);
    measurements.push_back(measurement);
  }
  return measurements;
}

}  // namespace latko::detail
