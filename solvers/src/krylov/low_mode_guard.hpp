// Keeps rounding from bringing back the low modes that a CG on A has already solved for.
//
// Isolated low modes hold CG up on a plateau. Single precision puts about 1e-7 of that residual
// back into them, and once the rest has fallen so far, CG would cross the plateau again. In exact
// arithmetic the residual stays orthogonal to all earlier steps α p, and the sum of a *stretch* of
// those is rich in low modes. The guard keeps the few combinations y of such sums that have the
// least y† A y / y† y. Each reliable update then restores y† r = 0.
#pragma once

#include "iteration.hpp"

namespace latko::detail {

template <class T>
class LowModeGuard {
 public:
  void start(const ActiveSet<T>& set, bool is_allowed);
  bool is_on() const { return !basis_.empty(); }

  /// Whether the next step α p is to be added to the `stretch`.
  bool is_collecting() const { return is_collecting_; }
  Field<T> stretch(int count) const { return term(kept_, count); }

  /// A step has been taken, whose (α p)† A (α p) is α times the old |r|².
  void advance(const ActiveSet<T>& set, const Scalars& alpha, const Scalars& old_rr);

  bool has_modes() const { return kept_ > 0; }
  /// step = Σ y y† r at the places from `first` on, and zero where r has met its target.
  void solve_in_modes(const Field<T>& step, const ActiveSet<T>& set, int first);

  void move(int to, int from);

 private:
  Field<T> term(int index, int count) const { return basis_.subset(index * stride_, count); }
  bool is_fast(const ActiveSet<T>& set) const;
  void keep_stretch(int count);
  void drop_highest(int count);

  Scratch<T> memory_;
  Field<T> basis_;  // [mode, then the stretch][place]; empty if this solve needs no guard
  int stride_ = 0;
  int modes_ = 0;
  int kept_ = 0;
  bool is_collecting_ = false;
  Scalars energy_;              // s† A s of the stretch s
  Scalars earlier_rr_;          // for `is_fast`
  std::vector<Scalars> grams_;  // y_i† y_j of each place, where y_i† A y_j is the identity
  Scalars factors_;
  Scalars work_;
  ComplexScalars numbers_;
  ComplexScalars column_;
};

}  // namespace latko::detail
