#include <cmath>

#include <latko/core/random.hpp>

#include "iteration.hpp"

namespace latko::detail {
namespace {

constexpr RandomKey kShadowKey{0x5ad0};

bool is_usable(const std::complex<double>& z) { return z != 0.0 && std::isfinite(std::abs(z)); }

template <class T>
class Bicgstab : public KrylovSolver {
 public:
  Bicgstab(LinearOperator<T>& inner, LinearOperator<double>& exact)
      : m_(inner), state_("BiCGStab", exact) {}

  KrylovResult solve(const Field<double>& x, const Field<double>& b,
                     const KrylovControl& control) override {
    // The usual shadow residual, the source, breaks down at once for a point source. Noise does
    // not, and as every vector gets the same, the shadows need not follow when vectors change
    // places.
    const Field<T> shadow = shadow_.like(x);
    state_.check(x, b, control);
    fill_gaussian(x.vector(0), kShadowKey);
    for (int v = 0; v < x.vectors(); ++v) copy(shadow.vector(v), x.vector(0));

    state_.start(x, b, control);
    const Field<T> p = direction_.like(x);
    copy(p, state_.residual());
    dot(rho_, shadow, p);
    step_back_.resize(x.vectors());
    beta_.resize(x.vectors());
    const typename Iteration<T>::OnUpdate on_update = [&](int first, int count) {
      dot(omega_, shadow.subset(0, count), state_.residual().subset(first, count));
      std::copy(omega_.begin(), omega_.end(), rho_.begin() + first);
    };
    const typename Iteration<T>::OnExchange on_exchange = [&](int i, int j) {
      swap_contents(p.vector(i), p.vector(j));
      std::swap(rho_[i], rho_[j]);
    };
    while (state_.review(on_update, on_exchange)) {
      step(p.subset(0, state_.count()), shadow.subset(0, state_.count()));
    }
    return state_.finish();
  }

 private:
  void step(const Field<T>& p, const Field<T>& shadow) {
    const Field<T> r = state_.residual();
    const Field<T> v = first_product_.like(p);
    const Field<T> t = second_product_.like(p);
    m_.apply(v, p, Dagger::no);
    dot(alpha_, shadow, v);
    for (int i = 0; i < p.vectors(); ++i) {
      beta_[i] = 1.0 / alpha_[i];  // α / ρ
      alpha_[i] = rho_[i] * beta_[i];
      if (!is_usable(alpha_[i])) {
        state_.break_down(i, "a scalar product vanished or is not finite; try CG");
        alpha_[i] = 0;
      }
      step_back_[i] = -alpha_[i];
    }
    axpy(r, step_back_, v);
    m_.apply(t, r, Dagger::no);
    KrylovOps<T>::dot_and_norm2(omega_, norms_, t, r);
    for (int i = 0; i < p.vectors(); ++i) omega_[i] = norms_[i] > 0 ? omega_[i] / norms_[i] : 0;
    KrylovOps<T>::bicgstab_advance(rho_, state_.rr, state_.steps(), alpha_, p, omega_, r, t,
                                   shadow);
    // With ω = 0, either the half step has solved the system or the method must start afresh.
    for (int i = 0; i < p.vectors(); ++i)
      beta_[i] = omega_[i] == 0.0 ? 0 : beta_[i] * rho_[i] / omega_[i];
    KrylovOps<T>::bicgstab_direction(p, r, beta_, omega_, v);
  }

  LinearOperator<T>& m_;
  Iteration<T> state_;
  Scratch<T> shadow_;
  Scratch<T> direction_;
  Scratch<T> first_product_;
  Scratch<T> second_product_;
  ComplexScalars rho_;
  ComplexScalars alpha_;
  ComplexScalars step_back_;
  ComplexScalars omega_;
  ComplexScalars beta_;
  Scalars norms_;
};

}  // namespace

template <class T>
std::unique_ptr<KrylovSolver> make_bicgstab(LinearOperator<T>& inner,
                                            LinearOperator<double>& exact) {
  return std::make_unique<Bicgstab<T>>(inner, exact);
}

template std::unique_ptr<KrylovSolver> make_bicgstab(LinearOperator<Half>&,
                                                     LinearOperator<double>&);
template std::unique_ptr<KrylovSolver> make_bicgstab(LinearOperator<float>&,
                                                     LinearOperator<double>&);
template std::unique_ptr<KrylovSolver> make_bicgstab(LinearOperator<double>&,
                                                     LinearOperator<double>&);

}  // namespace latko::detail
