#include <latko/core/lattice/groups.hpp>

#include <latko/core/detail/lattice/group_list.hpp>

namespace latko {
namespace {

template <class... Traits>
std::string names_in(detail::TraitList<Traits...> /*list*/) {
  return ((", " + std::string(Traits::kName)) + ...).substr(2);
}

}  // namespace

Group::Group(int colors) {
  const std::string wanted = detail::formatted("SU({})", colors);
  name_ = detail::with_first(
      detail::Groups{}, [&](auto traits) { return decltype(traits)::kName == wanted; },
      [](auto traits) { return decltype(traits)::kName; }, "latko has the gauge groups {}, not {}",
      names_in(detail::Groups{}), wanted);
}

int Group::colors() const {
  return detail::with_group(*this, [](auto traits) { return decltype(traits)::kColors; });
}

int dimension_of(Representation rep, Group group) {
  return detail::with_fermions(group, rep, [](auto traits) { return decltype(traits)::kColors; });
}

}  // namespace latko
