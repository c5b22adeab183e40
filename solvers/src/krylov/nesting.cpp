// The adaptors that make one solver the preconditioner of another.

#include <cmath>

#include "iteration.hpp"

namespace latko {
namespace {

template <class T>
class SolverOperator : public LinearOperator<T> {
 public:
  SolverOperator(UniqueSolver<T> solver, KrylovControl control)
      : solver_(std::move(solver)), control_(std::move(control)) {}

  void apply(const Field<T>& out, const Field<T>& in, Dagger dagger) override {
    detail::require(dagger == Dagger::no, "a solver that serves as an operator has no dagger");
    const Field<T> b = source_.like(in);
    copy(b, in);
    solver_->solve(out, b, control_);
  }

 private:
  UniqueSolver<T> solver_;
  KrylovControl control_;
  detail::Scratch<T> source_;
};

template <class X, class T>
class ConvertedOperator : public LinearOperator<X> {
 public:
  explicit ConvertedOperator(SharedOperator<T> m) : m_(std::move(m)) {}

  void apply(const Field<X>& out, const Field<X>& in, Dagger dagger) override {
    const Field<T> low_in = in_.like(in);
    const Field<T> low_out = out_.like(out);
    // The square of a small residual underflows in a float, so each vector is scaled to about 1.
    norm2(factors_, in);
    for (double& factor : factors_)
      factor = std::isnormal(factor) ? std::ldexp(1.0, -std::ilogb(factor) / 2) : 1;
    detail::run_vector_operation<detail::Scale>("scale", low_in, factors_, in);
    m_->apply(low_out, low_in, dagger);
    for (double& factor : factors_) factor = 1 / factor;
    detail::run_vector_operation<detail::Scale>("scale", out, factors_, low_out);
  }

 private:
  SharedOperator<T> m_;
  detail::Scratch<T> in_;
  detail::Scratch<T> out_;
  Scalars factors_;
};

}  // namespace

template <class T>
SharedOperator<T> as_operator(UniqueSolver<T> solver, double tolerance, int max_iterations) {
  detail::require(solver && max_iterations > 0,
                  "as_operator needs a solver, and a limit of at least one iteration");
  KrylovControl control{{}, max_iterations};
  control.tolerance = tolerance;
  return std::make_shared<SolverOperator<T>>(std::move(solver), control);
}

template <class X, class T>
SharedOperator<X> in_precision(SharedOperator<T> m) {
  detail::require(m != nullptr, "in_precision needs an operator");
  if constexpr (std::is_same_v<X, T>) {
    return m;
  } else {
    return std::make_shared<ConvertedOperator<X, T>>(std::move(m));
  }
}

template SharedOperator<double> as_operator(UniqueSolver<double>, double, int);
template SharedOperator<float> as_operator(UniqueSolver<float>, double, int);
template SharedOperator<Half> as_operator(UniqueSolver<Half>, double, int);
#define LATKO_INSTANTIATE(X, T) template SharedOperator<X> in_precision<X, T>(SharedOperator<T>);
LATKO_FOR_PRECISION_PAIRS(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
