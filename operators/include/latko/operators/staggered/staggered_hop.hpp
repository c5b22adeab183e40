#pragma once

#include <latko/operators/hop/hop.hpp>

namespace latko {

/// Fields of `link_shape(3)`, without staggered phases or boundary signs.
struct StaggeredLinks {
  Field<double> one_hop;         ///< F
  Field<double> three_hop = {};  ///< L, or empty for none
};

/// What an Epilogue's `sums` receive.
enum class EpilogueSum { norm2, dot_with_addend };

/// The staggered derivative, from one checkerboard to the other. It is anti-Hermitian.
///
///     D ψ(x) = Σ_μ η_μ(x) [ F_μ(x) ψ(x+μ) − F_μ(x−μ)† ψ(x−μ)
///                         + L_μ(x) ψ(x+3μ) − L_μ(x−3μ)† ψ(x−3μ) ]
///
///     η_t = 1      η_x = (−1)^t      η_y = (−1)^(t+x)      η_z = (−1)^(t+x+y)
template <class T>
class StaggeredHop : public Hop<T> {
 public:
  explicit StaggeredHop(const StaggeredLinks& links, const HopOptions& options = {});
  StaggeredHop(const StaggeredHop<double>& exact, const SplitGrid* grid) : Hop<T>(exact, grid) {}

  using Hop<T>::update;
  /// Takes new links in place. For double precision only.
  void update(const StaggeredLinks& links);

  /// y = D in. `out` and `in` are sets of `staggered_shape` on opposite checkerboards.
  void apply(const Field<T>& out, const Field<T>& in, const Epilogue<T>& epilogue = {},
             EpilogueSum sum = EpilogueSum::norm2);
};

}  // namespace latko
