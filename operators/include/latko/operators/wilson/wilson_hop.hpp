#pragma once

#include <latko/operators/hop/hop.hpp>
#include <latko/operators/slice_matrix.hpp>
#include <latko/operators/wilson/site_factor.hpp>

namespace latko {

/// A factor that multiplies one of the two terms of an Epilogue. A hop with a dagger takes its
/// adjoint.
template <class T>
struct HopFactor {
  enum Term { result, addend };

  SiteFactor<T> factor = {};
  Term term = result;
};

/// The hopping term of the Wilson operator, from one checkerboard to the other:
///
///     H ψ(x) = Σ_μ [ (1 − γ_μ) U_μ(x) ψ(x+μ) + (1 + γ_μ) U_μ(x−μ)† ψ(x−μ) ]
///
/// With open boundaries it leaves out each term in which x or its neighbour lies on an end.
template <class T>
class WilsonHop : public Hop<T> {
 public:
  /// The number of slices that its fields will have only guides `Recon::automatic`.
  explicit WilsonHop(const GaugeField& gauge, const HopOptions& options = {}, int slices = 1);
  WilsonHop(const WilsonHop<double>& exact, const SplitGrid* grid) : Hop<T>(exact, grid) {}

  using Hop<T>::update;
  /// Takes new links in place. For double precision only.
  void update(const GaugeField& gauge);

  /// y = H in. `out` and `in` are spinor sets on opposite checkerboards.
  void apply(const Field<T>& out, const Field<T>& in, Dagger dagger = Dagger::no,
             const Epilogue<T>& epilogue = {}, const HopFactor<T>& with = {});

  /// y = the one term of H in that reads ψ(x+μ), for direction 2μ, or ψ(x−μ), for 2μ + 1.
  void apply_direction(const Field<T>& out, const Field<T>& in, int direction,
                       const Epilogue<T>& epilogue = {});

  /// Whether `apply_then` has a kernel for this K, which is then faster than two.
  bool can_join(const SliceMatrix<T>& k) const;
  /// y = K H in, or K† H† in, in one kernel.
  void apply_then(const SliceMatrix<T>& k, const Field<T>& out, const Field<T>& in,
                  Dagger dagger = Dagger::no, const Epilogue<T>& epilogue = {});

 private:
  // For links in blocks, whose kernel has too few colours at hand to apply a factor.
  SiteMultiplier<T> multiplier_;
  detail::Scratch<T> between_;
};

}  // namespace latko
