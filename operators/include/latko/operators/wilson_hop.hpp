#pragma once

#include <memory>

#include <latko/core/gauge_field.hpp>
#include <latko/operators/hop_options.hpp>
#include <latko/operators/linear_operator.hpp>

namespace latko {

/// What a hop does with its result while that is still in registers:
///
///     out = scale · H in + addend_scale · addend        norms = |out|²
template <class T>
struct HopEpilogue {
  double scale = 1;
  const Field<T>* addend = nullptr;  ///< may be `out` itself
  double addend_scale = 1;
  Scalars* norms = nullptr;
};

/// The hopping term of the Wilson operator, from one checkerboard to the other:
///
///     H ψ(x) = Σ_μ [ (1 − γ_μ) U_μ(x) ψ(x+μ) + (1 + γ_μ) U_μ(x−μ)† ψ(x−μ) ]
///
/// It keeps its own copy of the links, so later changes to the gauge field do not reach it.
template <class T>
class WilsonHop {
 public:
  explicit WilsonHop(const GaugeField& gauge, const HopOptions& options = {});
  WilsonHop(WilsonHop&& other) noexcept;
  WilsonHop& operator=(WilsonHop&& other) noexcept;
  ~WilsonHop();

  const Geometry& geometry() const;
  int colors() const;
  int reals_per_link() const;

  /// `out` and `in` are spinor sets on opposite checkerboards.
  void apply(const Field<T>& out, const Field<T>& in, Dagger dagger = Dagger::no,
             const HopEpilogue<T>& epilogue = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace latko
