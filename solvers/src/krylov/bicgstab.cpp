#include <cmath>

#include <latko/core/random.hpp>

#include "iteration.hpp"

namespace latko {
namespace detail {
namespace {

constexpr RandomKey kShadowKey{0x5ad0};

struct DotAndNorm2 {
  static constexpr int kFlopsPerReal = 6;
  template <class V>
  LATKO_INLINE static void apply(ComplexSum<V> tr, RealSum<V> tt, In<V> t, In<V> r) {
    tr.add_dot(t, r);
    tt += real_dot(t, t);
  }
};

struct BicgstabAdvance {
  static constexpr int kFlopsPerReal = 18;
  template <class V>
  LATKO_INLINE static void apply(ComplexSum<V> rho, RealSum<V> rr, InOut<V> x,
                                 ComplexFactor<V> alpha, In<V> p, ComplexFactor<V> omega,
                                 InOut<V> r, In<V> t, In<V> shadow) {
    x = multiply_add(alpha, p, multiply_add(omega, r, x));
    r = r - omega * t;
    rho.add_dot(shadow, r);
    rr += real_dot(r, r);
  }
};

struct BicgstabDirection {
  static constexpr int kFlopsPerReal = 8;
  template <class V>
  LATKO_INLINE static void apply(InOut<V> p, In<V> r, ComplexFactor<V> beta, ComplexFactor<V> omega,
                                 In<V> v) {
    p = multiply_add(beta, p - omega * v, r);
  }
};

template <class T>
class Bicgstab : public KrylovMethod<T> {
 public:
  const char* name() const override { return "BiCGStab"; }
  bool can_diverge() const override { return true; }

  void start(const ActiveSet<T>& set) override {
    // The usual shadow residual, the source, breaks down at once for a point source. Noise does
    // not. Every vector gets the same, so the shadows stay put when vectors change places.
    const Field<T> shadow = shadow_.like(set.r());
    const Field<double> noise = noise_.like(shadow.vector(0));
    fill_gaussian(noise, kShadowKey);
    for (int v = 0; v < set.count; ++v) copy(shadow.vector(v), noise);

    p_ = direction_.like(shadow);
    copy(p_, set.r());
    dot(rho_, shadow, p_);
    minus_alpha_.resize(set.count);
    beta_.resize(set.count);
  }

  void resume(ActiveSet<T>& set, std::vector<Progress>& before) override {
    carry_over(p_, set, before);
    rho_.resize(set.count);
    on_update(set, 0, set.count);
  }

  void step(ActiveSet<T>& set) override {
    const Field<T> r = set.r();
    const Field<T> p = p_.subset(0, set.count);
    const Field<T> shadow = shadow_.like(p);
    const Field<T> v = first_product_.like(p);
    const Field<T> t = second_product_.like(p);
    set.m.apply(v, p, Dagger::no);
    dot(alpha_, shadow, v);
    for (int i = 0; i < set.count; ++i) {
      beta_[i] = 1.0 / alpha_[i];  // α / ρ
      alpha_[i] = rho_[i] * beta_[i];
      if (alpha_[i] == 0.0 || !std::isfinite(std::abs(alpha_[i]))) {
        set.break_down(i, "a scalar product vanished or is not finite; try CG");
        alpha_[i] = 0;
      }
      minus_alpha_[i] = -alpha_[i];
    }
    axpy(r, minus_alpha_, v);
    set.m.apply(t, r, Dagger::no);
    run_vector_operation<DotAndNorm2>("dot norm", omega_, tt_, t, r);
    for (int i = 0; i < set.count; ++i) omega_[i] = tt_[i] > 0 ? omega_[i] / tt_[i] : 0;
    run_vector_operation<BicgstabAdvance>("bicg advance", rho_, set.rr, set.x(), alpha_, p, omega_,
                                          r, t, shadow);
    // With ω = 0, either the half step has solved the system or the method must start afresh.
    for (int i = 0; i < set.count; ++i)
      beta_[i] = omega_[i] == 0.0 ? 0 : beta_[i] * rho_[i] / omega_[i];
    run_vector_operation<BicgstabDirection>("bicg direction", p, r, beta_, omega_, v);
  }

  void on_update(ActiveSet<T>& set, int first, int count) override {
    const Field<T> r = set.residuals.subset(first, count);
    dot(omega_, shadow_.like(r), r);
    std::copy(omega_.begin(), omega_.end(), rho_.begin() + first);
  }

  void move(int to, int from) override {
    swap_contents(p_.vector(to), p_.vector(from));
    rho_[to] = rho_[from];
  }

 private:
  Field<T> p_;
  Scratch<double> noise_;
  Scratch<T> shadow_;
  Scratch<T> direction_;
  Scratch<T> first_product_;
  Scratch<T> second_product_;
  ComplexScalars rho_;
  ComplexScalars alpha_;
  ComplexScalars minus_alpha_;
  ComplexScalars omega_;
  ComplexScalars beta_;
  Scalars tt_;
};

}  // namespace
}  // namespace detail

template <class X, class T>
UniqueSolver<X> make_bicgstab(LinearOperator<X>& m, LinearOperator<T>* sloppy) {
  return detail::iterate<X, T>(std::make_unique<detail::Bicgstab<T>>(), m, sloppy);
}

#define LATKO_INSTANTIATE(X, T) \
  template UniqueSolver<X> make_bicgstab(LinearOperator<X>&, LinearOperator<T>*);
LATKO_FOR_PRECISION_PAIRS(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
