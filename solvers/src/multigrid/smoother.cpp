#include "smoother.hpp"

#include <Eigen/Dense>

namespace latko::detail {

void Smoother::fit(StencilOperator<float>& d, const Field<float>& powers, int least_terms) {
  // The share of the residual that p may leave. It gives a cycle about the same gain at any mass.
  constexpr double kEnough = 0.07;
  // A first step takes out the noise's easiest part, so that p attends to the rest.
  d.relax(powers.vector(1), powers.vector(0), {});
  copy(powers.vector(0), powers.vector(1));
  const int most = powers.vectors() - 1;
  for (int j = 0; j < most; ++j) d.relax(powers.vector(j + 1), powers.vector(j), {});
  // products(i, j) = Re (K^i v)† K^j v, a diagonal at a time.
  Eigen::MatrixXd products(most + 1, most + 1);
  Scalars dots;
  for (int distance = 0; distance <= most; ++distance) {
    const int count = most + 1 - distance;
    real_dot(dots, powers.subset(0, count), powers.subset(distance, count));
    for (int i = 0; i < count; ++i) products(i, i + distance) = products(i + distance, i) = dots[i];
  }
  if (!products.allFinite())
    throw ConvergenceError("multigrid has no smoother for this operator; use CG");

  // The residual is Σ_j q_j K^j v with Σ_j q_j = 1, and p has the partial sums of q. The small
  // additions keep rounding from giving q large terms that cancel.
  products.diagonal() *= 1 + 1e-6;
  products.diagonal().array() += 1e-12 * products(0, 0) + 1e-300;
  for (int terms = least_terms; terms <= most; ++terms) {
    const Eigen::VectorXd q =
        products.topLeftCorner(terms + 1, terms + 1).ldlt().solve(Eigen::VectorXd::Ones(terms + 1));
    coefficients_.resize(terms);
    for (int j = 0; j < terms; ++j) coefficients_[j] = q.tail(terms - j).sum() / q.sum();
    // The squared residual is 1 / Σ q, before q is normalised.
    if (kEnough * kEnough * products(0, 0) * q.sum() > 1) break;
  }
}

void Smoother::apply(StencilOperator<float>& d, const Field<float>& out, const Field<float>& in) {
  // K works in place only where it passes through the even sites.
  const Field<float> spare = in.parity() == Parity::all ? spare_.like(in) : out;
  const Field<float>* sum = &in;
  for (int j = terms() - 2; j >= 0; --j) {
    const Field<float>& next = j % 2 == 0 ? out : spare;
    d.relax(next, *sum, times(sum == &in ? coefficients_.back() : 1).plus(coefficients_[j], in));
    sum = &next;
  }
}

}  // namespace latko::detail
