#pragma once

#include <memory>

#include <latko/comms/split_grid.hpp>
#include <latko/core/lattice/gauge_kind.hpp>
#include <latko/operators/hop/epilogue.hpp>
#include <latko/operators/hop/hop_options.hpp>

namespace latko {
namespace detail {
struct HopLinks;
template <class T>
struct HopState;
}  // namespace detail

/// What the Wilson and the staggered hop share: a copy of the links in precision T, which only
/// `update` changes, and a halo. A hop in double precision is the source of all others.
template <class T>
class Hop {
 public:
  /// The hop `exact` in this precision or, with a grid, on each of its sub-grids.
  Hop(const Hop<double>& exact, const SplitGrid* grid);
  Hop(Hop&& other) noexcept;
  Hop& operator=(Hop&& other) noexcept;
  ~Hop();

  /// Whether `exact` can be had in precision T. A Wilson hop in half precision needs fundamental
  /// SU(3) links, and boundary phases no larger than 1.
  static bool is_available(const Hop<double>& exact);

  /// Follows an update of the hop that this one was made from.
  void update(const Hop<double>& exact);

  const Geometry& geometry() const;
  /// Of the fermions.
  int colors() const;
  /// Of the gauge field.
  GaugeKind kind() const;
  /// The furthest that it hops: 1 or 3.
  int reach() const;
  /// Of the links that hop furthest.
  int reals_per_link() const;
  double local_bytes() const;

 protected:
  explicit Hop(const detail::HopLinks& links);

  template <class>
  friend class Hop;
  std::unique_ptr<detail::HopState<T>> state_;
};

}  // namespace latko
