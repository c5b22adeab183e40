#pragma once

#include <memory>

#include <latko/operators/hop/epilogue.hpp>
#include <latko/operators/hop/hop_options.hpp>
#include <latko/operators/linear_operator.hpp>
#include <latko/operators/slice_matrix.hpp>

namespace latko {

/// A clover term (see clover_term.hpp) that multiplies one of the two terms of an Epilogue.
template <class T>
struct CloverFactor {
  enum Term { result, addend };

  const Field<RealOf<T>>* field = nullptr;
  Term term = result;
};

/// The hopping term of the Wilson operator, from one checkerboard to the other:
///
///     H ψ(x) = Σ_μ [ (1 − γ_μ) U_μ(x) ψ(x+μ) + (1 + γ_μ) U_μ(x−μ)† ψ(x−μ) ]
///
/// It keeps its own copy of the links, which only `update` changes.
template <class T>
class WilsonHop {
 public:
  explicit WilsonHop(const GaugeField& gauge, const HopOptions& options = {});
  WilsonHop(WilsonHop&& other) noexcept;
  WilsonHop& operator=(WilsonHop&& other) noexcept;
  ~WilsonHop();

  /// Whether `exact` can be had in precision T. Half is for fundamental SU(3) fermions, with
  /// boundary phases no larger than 1.
  static bool is_available(const WilsonHop<double>& exact);
  static WilsonHop from(const WilsonHop<double>& exact);
  /// The same hop on each sub-grid.
  static WilsonHop from(const WilsonHop<double>& exact, const SplitGrid& grid);

  /// Takes new links in place. For double precision only.
  void update(const GaugeField& gauge);
  /// Follows an update of the hop that this one was made from.
  void update(const WilsonHop<double>& exact);

  const Geometry& geometry() const;
  /// Of the fermions.
  int colors() const;
  int reals_per_link() const;
  double local_bytes() const;

  /// y = H in. `out` and `in` are spinor sets on opposite checkerboards.
  void apply(const Field<T>& out, const Field<T>& in, Dagger dagger = Dagger::no,
             const Epilogue<T>& epilogue = {}, const CloverFactor<T>& clover = {});

  /// Whether `apply_then` has a kernel for this K, which is then faster than two.
  bool can_join(const SliceMatrix<T>& k) const;
  /// y = K H in, or K† H† in, in one kernel.
  void apply_then(const SliceMatrix<T>& k, const Field<T>& out, const Field<T>& in,
                  Dagger dagger = Dagger::no, const Epilogue<T>& epilogue = {});

 private:
  template <class>
  friend class WilsonHop;
  struct State;
  explicit WilsonHop(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace latko
