#include <latko/core/lattice/groups.hpp>

#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/report/text.hpp>

namespace latko {
namespace {

template <class... Traits>
std::vector<std::string_view> names_in(detail::TraitList<Traits...> /*list*/) {
  return {Traits::kName...};
}

std::string word_for(std::string_view name) {
  std::string word = detail::lower_case(detail::trimmed(name));
  const auto is_bracket = [](char letter) { return letter == '(' || letter == ')'; };
  word.erase(std::remove_if(word.begin(), word.end(), is_bracket), word.end());
  return word;
}

}  // namespace

std::vector<Group> built_groups() {
  std::vector<Group> groups;
  for (const std::string_view name : names_in(detail::Groups{})) {
    groups.push_back({});
    groups.back().name_ = name;
  }
  return groups;
}

Group::Group(int colors) : Group(named(detail::formatted("SU({})", colors))) {}

Group Group::named(std::string_view name) {
  for (const Group group : built_groups()) {
    if (group.word() == word_for(name)) return group;
  }
  std::string known;
  for (const std::string_view other : names_in(detail::AllGroups{})) {
    detail::require(word_for(other) != word_for(name),
                    "this build of latko lacks {}; build it again without {} in the CMake option "
                    "LATKO_WITHOUT_GROUPS",
                    other, word_for(other));
    known += (known.empty() ? "" : ", ") + std::string(other);
  }
  throw InputError(detail::formatted("latko has the gauge groups {}, not {}", known,
                                     detail::shortened(name, 40)));
}

int Group::colors() const {
  return detail::with_group(*this, [](auto traits) { return decltype(traits)::kColors; });
}

std::string Group::word() const { return word_for(name_); }

bool Group::is_special_unitary() const { return name_.substr(0, 3) == "SU("; }

int dimension_of(Representation rep, Group group) {
  return detail::with_group(group, [&](auto traits) {
    using G = decltype(traits);
    constexpr int kN = G::kColors;
    if (rep == Representation::fundamental) return kN;
    if (rep == Representation::adjoint) return G::kGenerators;
    if (rep == Representation::symmetric) return kN * (kN + 1) / 2;
    detail::require(rep == Representation::antisymmetric, "latko has no such representation of {}",
                    group.name());
    // Ω itself does not transform, and is left out unless it is all that there is.
    return kN * (kN - 1) / 2 - (G::kIsSymplectic && kN > 2 ? 1 : 0);
  });
}

bool is_real(Representation rep, Group group) {
  if (rep == Representation::fundamental) return false;
  return rep == Representation::adjoint ||
         (rep == Representation::antisymmetric && group.colors() == 4) ||
         detail::with_group(group, [](auto traits) { return decltype(traits)::kIsSymplectic; });
}

}  // namespace latko
