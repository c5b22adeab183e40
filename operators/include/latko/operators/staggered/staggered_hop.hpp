#pragma once

#include <memory>

#include <latko/comms/split_grid.hpp>
#include <latko/operators/hop/epilogue.hpp>
#include <latko/operators/hop/hop_options.hpp>

namespace latko {

/// Fields of `link_shape(3)`, without staggered phases or boundary signs.
struct StaggeredLinks {
  Field<double> one_hop;         ///< F
  Field<double> three_hop = {};  ///< L, or empty for none
};

/// What an Epilogue's `norms` receive.
enum class EpilogueSum { norm2, dot_with_addend };

/// The staggered derivative, from one checkerboard to the other. It is anti-Hermitian.
///
///     D ψ(x) = Σ_μ η_μ(x) [ F_μ(x) ψ(x+μ) − F_μ(x−μ)† ψ(x−μ) + L_μ(x) ψ(x+3μ) − L_μ(x−3μ)† ψ(x−3μ)
///     ] η_t = 1      η_x = (−1)^t      η_y = (−1)^(t+x)      η_z = (−1)^(t+x+y)
///
/// It keeps its own copy of the links, which only `update` changes.
template <class T>
class StaggeredHop {
 public:
  explicit StaggeredHop(const StaggeredLinks& links, const HopOptions& options = {});
  StaggeredHop(StaggeredHop&& other) noexcept;
  StaggeredHop& operator=(StaggeredHop&& other) noexcept;
  ~StaggeredHop();

  /// Whether this build has the kernel for `exact` in precision T.
  static bool is_available(const StaggeredHop<double>& exact);
  static StaggeredHop from(const StaggeredHop<double>& exact);
  /// The same hop on each sub-grid.
  static StaggeredHop from(const StaggeredHop<double>& exact, const SplitGrid& grid);

  /// Takes new links in place. For double precision only.
  void update(const StaggeredLinks& links);
  /// Follows an update of the hop that this one was made from.
  void update(const StaggeredHop<double>& exact);

  const Geometry& geometry() const;
  /// The furthest that it hops: 1 or 3.
  int reach() const;
  /// Of the links that hop furthest.
  int reals_per_link() const;
  double local_bytes() const;

  /// y = D in. `out` and `in` are sets of `staggered_shape` on opposite checkerboards.
  void apply(const Field<T>& out, const Field<T>& in, const Epilogue<T>& epilogue = {},
             EpilogueSum sum = EpilogueSum::norm2);

 private:
  template <class>
  friend class StaggeredHop;
  struct State;
  explicit StaggeredHop(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace latko
