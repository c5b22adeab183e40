#include "hadron_settings.hpp"

#include <set>

namespace latko::detail {
namespace {

constexpr int kMostPositions = 4096;
constexpr std::size_t kMostMomenta = 1024;

template <class Hadron>
std::string names_setting(const char* key, const std::vector<Hadron>& hadrons) {
  std::set<std::string> names;
  for (const Hadron& hadron : hadrons) names.insert(hadron.name);
  return setting(key, fmt::to_string(fmt::join(names, ", ")));
}

/// Without repeats, and in a fixed order.
std::set<std::vector<int>> read_lists(const RunTable& table, const char* key, int length,
                                      std::size_t most, std::string& text) {
  const auto given = table.integer_lists(key, length);
  if (given.size() > most) table.refuse(key, formatted("there may be up to {} {}", most, key));
  std::set<std::vector<int>> lists(given.begin(), given.end());
  std::vector<std::string> words;
  words.reserve(lists.size());
  for (const std::vector<int>& list : lists)
    words.push_back(fmt::format("[{}]", fmt::join(list, ", ")));
  text += setting(key, fmt::to_string(fmt::join(words, ", ")));
  return lists;
}

void read_smearings(HadronSettings& settings, const RunTable& table) {
  HadronChoice& choice = settings.choice;
  for (const std::string key : {"smear_source", "smear_sink", "smear_links"}) {
    if (!table.has(key)) continue;
    const Scalars values = table.reals(key);
    table.checked([&] {
      if (key == "smear_source") choice.smear_source = gaussian_smearing_from(key, values);
      if (key == "smear_sink") choice.smear_sink = gaussian_smearing_from(key, values);
      if (key == "smear_links") choice.smear_links = link_smearing_from(key, values);
    });
    settings.text += setting(key, fmt::to_string(fmt::join(values, ", ")));
  }
}

void read_fixing(HadronSettings& settings, const RunTable& table) {
  GaugeFixing& fixing = settings.fixing;
  const bool is_wall = settings.choice.source == SourceKind::wall;
  const auto check = [&](const char* key) {
    if (!is_wall && table.has(key)) table.refuse(key, "only a wall source needs the gauge fixed");
    table.checked(key, [&] { check_gauge_fixing(fixing); });
  };
  fixing.tolerance = table.real("fix_tolerance", fixing.tolerance);
  check("fix_tolerance");
  fixing.max_iterations = table.count("fix_max_iterations", 1, 100000000, fixing.max_iterations);
  check("fix_max_iterations");
  fixing.overrelaxation = table.real("fix_overrelaxation", fixing.overrelaxation);
  check("fix_overrelaxation");
  if (is_wall) settings.text += setting("fix_tolerance", fixing.tolerance);
}

}  // namespace

HadronSettings::HadronSettings(const RunTable& table)
    : quarks(table), text(quarks.settings), fit(read_fit_range(table)), c_a(table.real("c_a", 0)) {
  if (table.has("c_a") && !has_pcac())
    table.refuse("c_a", "'c_a' is for the PCAC mass of Wilson and clover quarks");
  choice.source = table.choice("source", source_names(), "point");
  text += setting("source", name_in(source_names(), choice.source));
  if (table.is_list("positions")) {
    for (const std::vector<int>& x :
         read_lists(table, "positions", kDimensions, kMostPositions, text))
      positions.push_back({x[0], x[1], x[2], x[3]});
    sources = static_cast<int>(positions.size());
  } else if (table.has("positions")) {
    has_random_positions = true;
    sources = table.count("positions", 1, kMostPositions);
    text += setting("positions", sources);
  } else {
    text += setting("positions", "[0, 0, 0, 0]");
  }

  const RunTable::Names mesons =
      table.has("mesons") ? table.texts("mesons") : RunTable::Names{"pion"};
  table.checked("mesons", [&] { choice.mesons = mesons_named(mesons); });
  const RunTable::Names baryons = table.has("baryons") ? table.texts("baryons") : RunTable::Names{};
  table.checked("baryons", [&] { choice.baryons = baryons_named(baryons); });
  text += names_setting("mesons", choice.mesons) + names_setting("baryons", choice.baryons);
  if (table.has("momenta")) {
    choice.momenta.clear();
    for (const std::vector<int>& p : read_lists(table, "momenta", 3, kMostMomenta, text))
      choice.momenta.push_back({p[0], p[1], p[2]});
  }
  read_smearings(*this, table);
  read_fixing(*this, table);
  table.checked([&] { check_hadrons(choice, quarks.actions[0]); });
}

std::string momentum_suffix(const Momentum& p) {
  return p == Momentum{} ? "" : fmt::format(" momentum {}", fmt::join(p, ","));
}

}  // namespace latko::detail
