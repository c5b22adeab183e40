#include <cmath>

#include "low_mode_guard.hpp"

namespace latko {
namespace detail {
namespace {

/// r −= α q, with change = Re r† (r − old r)
struct CgResidual {
  static constexpr int kFlopsPerReal = 6;
  template <class V>
  LATKO_INLINE static void apply(RealSum<V> rr, RealSum<V> change, InOut<V> r, RealFactor<V> alpha,
                                 In<V> q) {
    const Complex<V> step = -alpha * q;
    r = r + step;
    rr += real_dot(r, r);
    change += real_dot(r, step);
  }
};

/// The same for q = (A + σ) p. The further sums give |p|² of the next direction, so that the shift
/// needs no pass of its own.
struct ShiftedCgResidual {
  static constexpr int kFlopsPerReal = 12;
  template <class V>
  LATKO_INLINE static void apply(RealSum<V> rr, RealSum<V> change, RealSum<V> rp, RealSum<V> pp,
                                 InOut<V> r, RealFactor<V> alpha, In<V> a_p, RealFactor<V> shift,
                                 In<V> p) {
    CgResidual::apply<V>(rr, change, r, alpha, a_p + shift * p);
    rp += real_dot(r, p);
    pp += real_dot(p, p);
  }
};

/// x += α w, and then p = r + β p. w may be p.
struct CgAdvance {
  static constexpr int kFlopsPerReal = 4;
  template <class V>
  LATKO_INLINE static void apply(InOut<V> x, RealFactor<V> alpha, In<V> w, InOut<V> p,
                                 RealFactor<V> beta, In<V> r) {
    x += alpha * w;
    Complex<V> next = r;
    next += beta * p;
    p = next;
  }
};

/// The same, and s += α p with the old p.
struct CgAdvanceAndCollect {
  static constexpr int kFlopsPerReal = 6;
  template <class V>
  LATKO_INLINE static void apply(InOut<V> x, RealFactor<V> alpha, In<V> w, InOut<V> p,
                                 RealFactor<V> beta, In<V> r, InOut<V> s) {
    s += alpha * p;
    CgAdvance::apply<V>(x, alpha, w, p, beta, r);
  }
};

/// CG on A = M, or on A = M M†. In the second case x gains α M† p where y would gain α p.
template <class T>
class ConjugateGradient : public KrylovMethod<T> {
 public:
  ConjugateGradient(bool is_positive, CgObserver<T>* observer)
      : is_positive_(is_positive), observer_(observer) {}

  const char* name() const override { return "CG"; }
  bool takes_shifts() const override { return is_positive_; }

  void start(const ActiveSet<T>& set) override {
    if (observer_ != nullptr) observer_->start(set);
    p_ = direction_.like(set.r());
    copy(p_, set.r());
    beta_.resize(set.count);
    overlaps_.reserve(set.count);
    old_rr_.reserve(set.count);
    factors_.resize(set.count);
    rp_.reserve(set.count);
    pp_ = set.rr;
    if constexpr (kIsGuarded) {
      guard_.start(set, observer_ == nullptr || observer_->allows_projection());
      if (guard_.is_on()) middle_.like(p_);
    }
  }

  void resume(ActiveSet<T>& set, std::vector<Progress>& before) override {
    if constexpr (kIsGuarded) guard_.start(set, false);
    carry_over(p_, set, before);
    pp_.resize(set.count);
    on_update(set, 0, set.count);
  }

  void step(ActiveSet<T>& set) override {
    const Field<T> p = p_.subset(0, set.count);
    const Field<T> q = product_.like(p);
    const Field<T> w = is_positive_ ? p : middle_.like(p);
    const bool is_shifted = !set.shifts.empty();
    if (is_positive_) {
      set.m.apply_with_dot(alpha_, q, p);
    } else {
      set.m.apply_twice(alpha_, q, w, p, Dagger::yes);
    }
    for (int v = 0; v < set.count; ++v) {
      if (is_shifted) alpha_[v] += set.shifts[v] * pp_[v];
      const bool is_sound = alpha_[v] > 0 && std::isfinite(alpha_[v]);
      if (!is_sound) set.break_down(v, "the operator is singular, not positive, or not finite");
      alpha_[v] = is_sound ? set.rr[v] / alpha_[v] : 0;
      beta_[v] = 1 / set.rr[v];
    }
    old_rr_ = set.rr;
    if (is_shifted) {
      run_vector_operation<ShiftedCgResidual>("cg residual", set.rr, change_, rp_, pp_, set.r(),
                                              alpha_, q, set.shifts, p);
    } else {
      run_vector_operation<CgResidual>("cg residual", set.rr, change_, set.r(), alpha_, q);
    }
    // Polak and Ribière's β equals the usual one in exact arithmetic, and copes better without it.
    for (int v = 0; v < set.count; ++v) {
      beta_[v] *= change_[v] > 0 ? change_[v] : set.rr[v];
      if (is_shifted) pp_[v] = set.rr[v] + beta_[v] * (2 * rp_[v] + beta_[v] * pp_[v]);
    }
    if (observer_ == nullptr || !observer_->advance(set, p, alpha_, beta_)) advance(set, w, p);
  }

  /// Restores r† p = |r|², on which the step length rests.
  void on_update(ActiveSet<T>& set, int first, int count) override {
    if constexpr (kIsGuarded) {
      if (guard_.has_modes()) remove_low_modes(set, first, count);
    }
    const Field<T> r = set.residuals.subset(first, count);
    const Field<T> p = p_.subset(first, count);
    dot(overlaps_, r, p);
    for (int v = 0; v < count; ++v)
      overlaps_[v] = set.rr[first + v] > 0 ? 1.0 - overlaps_[v] / set.rr[first + v] : 0;
    axpy(p, overlaps_, r);
    if (set.shifts.empty()) return;
    norm2(rp_, p);
    std::copy(rp_.begin(), rp_.end(), pp_.begin() + first);
  }

  void move(int to, int from) override {
    swap_contents(p_.vector(to), p_.vector(from));
    pp_[to] = pp_[from];
    if constexpr (kIsGuarded) guard_.move(to, from);
  }

 private:
  static constexpr bool kIsGuarded = !std::is_same_v<T, double>;

  void advance(const ActiveSet<T>& set, const Field<T>& w, const Field<T>& p) {
    if constexpr (kIsGuarded) {
      if (guard_.is_collecting()) {
        run_vector_operation<CgAdvanceAndCollect>("cg advance", set.x(), alpha_, w, p, beta_,
                                                  set.r(), guard_.stretch(set.count));
        return guard_.advance(set, alpha_, old_rr_);
      }
    }
    run_vector_operation<CgAdvance>("cg advance", set.x(), alpha_, w, p, beta_, set.r());
  }

  /// Takes the step that the guard gives, with a length of 1.
  void remove_low_modes(ActiveSet<T>& set, int first, int count) {
    const Field<T> r = set.residuals.subset(first, count);
    const Field<T> w = middle_.like(r);
    const Field<T> q = product_.like(r);
    guard_.solve_in_modes(is_positive_ ? w : q, set, first);
    if (!is_positive_) set.m.apply(w, q, Dagger::yes);
    set.m.apply(q, w, Dagger::no);
    if (!set.shifts.empty()) {
      std::copy_n(set.shifts.begin() + first, count, factors_.begin());
      run_vector_operation<AddShift>("add shift", q, factors_, w);
    }
    run_vector_operation<CgResidual>("cg residual", old_rr_, change_, r, 1.0, q);
    // With β = 0 it leaves a copy of r in q, which is not used.
    run_vector_operation<CgAdvance>("cg advance", set.solutions.subset(first, count), 1.0, w, q,
                                    0.0, r);
    // Only a true residual may end a solve.
    for (int v = 0; v < count; ++v) {
      const double target = set.progress[first + v].target;
      if (set.rr[first + v] > target && old_rr_[v] > target) set.rr[first + v] = old_rr_[v];
    }
  }

  bool is_positive_;
  CgObserver<T>* observer_;
  Field<T> p_;
  Scratch<T> direction_;
  Scratch<T> middle_;
  Scratch<T> product_;
  Scalars alpha_;
  Scalars beta_;
  Scalars change_;
  Scalars old_rr_;
  Scalars rp_;
  Scalars pp_;  // |p|², which only shifts keep up to date
  Scalars factors_;
  LowModeGuard<T> guard_;
  ComplexScalars overlaps_;
};

}  // namespace

template <class T>
UniqueMethod<T> make_cg_method(bool is_positive, CgObserver<T>* observer) {
  return std::make_unique<ConjugateGradient<T>>(is_positive, observer);
}

template UniqueMethod<double> make_cg_method(bool, CgObserver<double>*);
template UniqueMethod<float> make_cg_method(bool, CgObserver<float>*);

}  // namespace detail

template <class X, class T>
UniqueSolver<X> make_cg(LinearOperator<X>& m, bool is_positive, LinearOperator<T>* sloppy) {
  return detail::iterate(detail::make_cg_method<T>(is_positive, nullptr), m, sloppy);
}

#define LATKO_INSTANTIATE(X, T) \
  template UniqueSolver<X> make_cg(LinearOperator<X>&, bool, LinearOperator<T>*);
LATKO_FOR_PRECISION_PAIRS(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
