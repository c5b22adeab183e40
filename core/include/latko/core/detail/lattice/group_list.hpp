// The one list of gauge groups, and the step from a choice at run
// time to the traits that a kernel is a template on.
#pragma once

#include <latko/core/detail/lattice/special_unitary.hpp>
#include <latko/core/detail/lattice/symplectic.hpp>
#include <latko/core/error.hpp>
#include <latko/core/lattice/groups.hpp>

namespace latko::detail {

template <class... Traits>
struct TraitList {};

using Su3 = SpecialUnitary<3>;

using AllGroups = TraitList<SpecialUnitary<2>, Su3, SpecialUnitary<4>, Symplectic<4>>;

template <class... Kept>
TraitList<Kept...> built_among(TraitList<Kept...> kept, TraitList<> rest);
template <class... Kept, class Next, class... Rest>
auto built_among(TraitList<Kept...> /*kept*/, TraitList<Next, Rest...> /*rest*/) {
  constexpr bool kIsLeftOut = kGroupsLeftOut.find(Next::kName) != std::string_view::npos;
  using More = std::conditional_t<kIsLeftOut, TraitList<Kept...>, TraitList<Kept..., Next>>;
  return decltype(built_among(More{}, TraitList<Rest...>{})){};
}

/// Those of this build.
using Groups = decltype(built_among(TraitList<>{}, AllGroups{}));

/// Calls `function` with the first entry that `matches`. If none does, it throws that error.
template <class First, class... Rest, class Match, class Function, class... Arguments>
auto with_first(TraitList<First, Rest...> /*list*/, const Match& matches, const Function& function,
                const char* error, const Arguments&... arguments) {
  if constexpr (sizeof...(Rest) > 0) {
    if (!matches(First{}))
      return with_first(TraitList<Rest...>{}, matches, function, error, arguments...);
  }
  require(matches(First{}), error, arguments...);
  return function(First{});
}

template <class Function>
auto with_group(Group group, const Function& function) {
  const auto matches = [&](auto traits) { return decltype(traits)::kName == group.name(); };
  return with_first(Groups{}, matches, function, "latko has no gauge group {}", group.name());
}

template <class... Traits>
constexpr bool has_size(TraitList<Traits...> /*list*/, int colors) {
  return ((Traits::kColors == colors) || ...);  // NOLINT(misc-redundant-expression)
}

/// Whether `with_colors` takes this number. Kernels keep fermions of such sizes in registers.
constexpr bool is_group_size(int colors) { return has_size(Groups{}, colors); }

/// For kernels that depend only on the number of colours. `function` gets it as a constant.
template <class List = Groups, class Function>
auto with_colors(int colors, const Function& function) {
  const auto matches = [&](auto traits) { return decltype(traits)::kColors == colors; };
  const auto call = [&](auto traits) {
    return function(std::integral_constant<int, decltype(traits)::kColors>{});
  };
  return with_first(List{}, matches, call, "latko has no kernel for {} colours", colors);
}

/// A group as a kernel for its number of colours sees it.
class GroupChoice {
 public:
  GroupChoice() = default;
  explicit GroupChoice(Group group) : index_(index_in(Groups{}, group.name())) {}

  /// The projection to the Lie algebra. Without a choice, that of SU(N).
  template <class V, int N>
  LATKO_INLINE ColorMatrix<V, N> to_algebra(const ColorMatrix<V, N>& m) const {
    return project<0>(Groups{}, traceless_antihermitian(m));
  }

 private:
  template <class... Traits>
  static int index_in(TraitList<Traits...> /*list*/, std::string_view name) {
    int index = 0;
    for (const std::string_view other : {Traits::kName...}) {
      if (other == name) break;
      ++index;
    }
    return index;
  }

  /// Only a subgroup has more to do.
  template <int Index, class G, class... Rest, class V, int N>
  LATKO_INLINE ColorMatrix<V, N> project(TraitList<G, Rest...> /*list*/,
                                         ColorMatrix<V, N> x) const {
    if constexpr (G::kColors == N && G::kGenerators < N * N - 1) {
      if (index_ == Index) x = G::to_algebra(x);
    }
    if constexpr (sizeof...(Rest) > 0) x = project<Index + 1>(TraitList<Rest...>{}, x);
    return x;
  }

  int index_ = -1;
};

}  // namespace latko::detail
