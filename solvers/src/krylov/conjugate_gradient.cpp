#include <cmath>

#include "iteration.hpp"

namespace latko::detail {
namespace {

/// CG on A = M, or on A = M M†. In the second case x gains α M† p where y would gain α p.
template <class T>
class ConjugateGradient : public KrylovSolver {
 public:
  ConjugateGradient(LinearOperator<T>& inner, LinearOperator<double>& exact, bool is_positive,
                    CgFollower<T>* follower)
      : m_(inner),
        is_positive_(is_positive),
        follower_(follower),
        state_("CG", exact, is_positive) {}

  KrylovResult solve(const Field<double>& x, const Field<double>& b,
                     const KrylovControl& control) override {
    state_.start(x, b, control);
    if (follower_ != nullptr) follower_->start(state_);
    const Field<T> p = direction_.like(x);
    copy(p, state_.residual());
    beta_.resize(x.vectors());
    overlaps_.reserve(x.vectors());
    const typename Iteration<T>::OnUpdate on_update = [&](int first, int count) {
      realign(p.subset(first, count), first);
    };
    const typename Iteration<T>::OnExchange on_exchange = [&](int i, int j) {
      swap_contents(p.vector(i), p.vector(j));
    };
    while (state_.review(on_update, on_exchange)) step(p.subset(0, state_.count()));
    return state_.finish();
  }

 private:
  void step(const Field<T>& p) {
    const Field<T> q = product_.like(p);
    const Field<T> w = is_positive_ ? p : middle_.like(p);
    if (state_.has_shifts()) {
      m_.apply(q, p, Dagger::no);
      state_.add_shifts(alpha_, q, p);
    } else if (is_positive_) {
      m_.apply_with_dot(alpha_, q, p);
    } else {
      m_.apply_twice(alpha_, q, w, p, Dagger::yes);
    }
    for (int v = 0; v < p.vectors(); ++v) {
      const bool is_sound = alpha_[v] > 0 && std::isfinite(alpha_[v]);
      if (!is_sound) state_.break_down(v, "the operator is singular, not positive, or not finite");
      alpha_[v] = is_sound ? state_.rr[v] / alpha_[v] : 0;
      beta_[v] = 1 / state_.rr[v];
    }
    KrylovOps<T>::cg_residual(state_.rr, change_, state_.residual(), alpha_, q);
    // Polak and Ribière's β equals the usual one in exact arithmetic, and copes better without it.
    for (int v = 0; v < p.vectors(); ++v) beta_[v] *= change_[v] > 0 ? change_[v] : state_.rr[v];
    if (follower_ != nullptr) follower_->advance(state_, alpha_, beta_);
    KrylovOps<T>::cg_advance(state_.steps(), alpha_, w, p, beta_, state_.residual());
  }

  /// Restores r† p = |r|², on which the step length rests, for a residual that has been replaced.
  void realign(const Field<T>& p, int first) {
    const Field<T> r = state_.residual().subset(first, p.vectors());
    dot(overlaps_, r, p);
    for (int v = 0; v < p.vectors(); ++v) {
      overlaps_[v] = state_.rr[first + v] > 0 ? 1.0 - overlaps_[v] / state_.rr[first + v] : 0;
    }
    axpy(p, overlaps_, r);
  }

  LinearOperator<T>& m_;
  bool is_positive_;
  CgFollower<T>* follower_;
  Iteration<T> state_;
  Scratch<T> direction_;
  Scratch<T> middle_;
  Scratch<T> product_;
  Scalars alpha_;
  Scalars beta_;
  Scalars change_;
  ComplexScalars overlaps_;
};

}  // namespace

template <class T>
std::unique_ptr<KrylovSolver> make_cg(LinearOperator<T>& inner, LinearOperator<double>& exact,
                                      bool is_positive, CgFollower<T>* follower) {
  return std::make_unique<ConjugateGradient<T>>(inner, exact, is_positive, follower);
}

template std::unique_ptr<KrylovSolver> make_cg(LinearOperator<Half>&, LinearOperator<double>&, bool,
                                               CgFollower<Half>*);
template std::unique_ptr<KrylovSolver> make_cg(LinearOperator<float>&, LinearOperator<double>&,
                                               bool, CgFollower<float>*);
template std::unique_ptr<KrylovSolver> make_cg(LinearOperator<double>&, LinearOperator<double>&,
                                               bool, CgFollower<double>*);

}  // namespace latko::detail
