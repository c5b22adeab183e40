#include <latko/operators/measure/hadrons.hpp>

#include <algorithm>
#include <map>
#include <optional>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/error.hpp>
#include <latko/core/lattice/coordinate.hpp>

namespace latko {
namespace {

std::optional<Gamma> gamma_named(std::string_view name) {
  constexpr std::string_view kLetters = "xyzt5";
  if (name == "1") return Gamma{};
  if (name.empty() || name.size() % 2 != 0 || name.size() > 2 * kLetters.size())
    return std::nullopt;
  Gamma product;
  for (; !name.empty(); name.remove_prefix(2)) {
    const std::size_t mu = kLetters.find(name[1]);
    if (name[0] != 'g' || mu == std::string_view::npos) return std::nullopt;
    product = product * (mu < kDimensions ? gamma(static_cast<int>(mu)) : gamma5());
  }
  return product;
}

template <class Hadron>
void add_unless_there(std::vector<Hadron>& hadrons, const Hadron& hadron) {
  const auto is_repeat = [&](const Hadron& other) { return other.name == hadron.name; };
  if (std::none_of(hadrons.begin(), hadrons.end(), is_repeat)) hadrons.push_back(hadron);
}

}  // namespace

bool operator==(const Gamma& a, const Gamma& b) {
  return a.column == b.column && a.turns == b.turns;
}

bool Meson::is_diagonal() const {
  return std::all_of(pairs.begin(), pairs.end(),
                     [](const GammaPair& pair) { return pair.sink == pair.source; });
}

Meson meson_named(const std::string& name) {
  const std::map<std::string, std::vector<std::string>> particles{{"pion", {"g5"}},
                                                                  {"rho", {"gx", "gy", "gz"}},
                                                                  {"a0", {"1"}},
                                                                  {"a1", {"gxg5", "gyg5", "gzg5"}},
                                                                  {"b1", {"gygz", "gxgz", "gxgy"}}};
  Meson meson{std::string(detail::trimmed(name)), {}};
  const std::string word = detail::lower_case(meson.name);
  for (const std::string& part :
       particles.count(word) > 0 ? particles.at(word) : std::vector{word}) {
    const std::size_t colon = part.find(':');
    const auto sink = gamma_named(part.substr(0, colon));
    const auto source = colon == std::string::npos ? sink : gamma_named(part.substr(colon + 1));
    detail::require(sink && source,
                    "there is no meson '{}'; give pion, rho, a0, a1 or b1, or a product of gx, gy, "
                    "gz, gt and g5 such as gtg5, or 1, or SINK:SOURCE of two of those",
                    detail::shortened(name, 40));
    meson.pairs.push_back({*sink, *source});
  }
  return meson;
}

std::vector<Meson> mesons_named(const std::vector<std::string>& names) {
  constexpr std::size_t kMostNames = 512;
  detail::require(names.size() <= kMostNames, "there may be up to {} mesons", kMostNames);
  std::vector<Meson> mesons;
  const auto add = [&](const std::string& name) { add_unless_there(mesons, meson_named(name)); };
  for (const std::string& name : names) {
    if (detail::lower_case(detail::trimmed(name)) != "all") {
      add(name);
      continue;
    }
    for (const char* each : {"1", "g5", "gx", "gy", "gz", "gt", "gxg5", "gyg5", "gzg5", "gtg5",
                             "gxgy", "gxgz", "gxgt", "gygz", "gygt", "gzgt"})
      add(each);
  }
  return mesons;
}

Baryon baryon_named(const std::string& name) {
  const std::string given(detail::trimmed(name));
  const std::string word = detail::lower_case(given);
  const Gamma charge_conjugation = gamma(1) * gamma(kTime);
  if (word == "nucleon") return {given, charge_conjugation * gamma5(), 1, 1};
  detail::require(word == "delta", "there is no baryon '{}'; give nucleon or delta",
                  detail::shortened(name, 40));
  return {given, charge_conjugation * gamma(0), 2, 4};
}

std::vector<Baryon> baryons_named(const std::vector<std::string>& names) {
  std::vector<Baryon> baryons;
  for (const std::string& name : names) add_unless_there(baryons, baryon_named(name));
  return baryons;
}

}  // namespace latko
