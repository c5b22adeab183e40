#include <latko/hmc/detail/fermion_matrix.hpp>

#include <algorithm>
#include <cmath>

namespace latko::detail {

void FermionMatrix::solve(const std::vector<Field<double>>& x, const Field<double>& b,
                          const Scalars& shifts, double tolerance) {
  constexpr int kMostIterations = 100000;
  if (!solver_) solver_.emplace(k(), MultiShiftOptions{tolerance, kMostIterations, sloppy_});
  solver_->set_tolerance(tolerance);
  const MultiShiftResult result = solver_->solve(x, b, shifts);
  int shared = 0;
  double worst = 0;
  for (const ShiftResult& shift : result.shifts) {
    shared = std::max(shared, shift.iterations[0]);
    iterations_ += shift.refinements[0];
    worst = std::max(worst, shift.true_residuals[0]);
  }
  iterations_ += shared;
  if (result.converged) return;
  throw ConvergenceError(
      formatted("a solve reached a residual of {} after {} iterations, and not its tolerance of "
                "{}; raise that tolerance or the mass",
                worst, shared, tolerance));
}

void FactoredMatrix::add_through(double weight, const Field<double>& y, const Field<double>& x) {
  const Field<double> image = work_.like(y);
  m().apply(image, y, Dagger::no);
  add_factor_derivative(weight, image, x);
}

void FactoredMatrix::add_mixed_derivative(double weight, const Field<double>& y,
                                          const Field<double>& x) {
  add_through(weight, y, x);
  add_through(weight, x, y);
}

void FactoredMatrix::draw(const Field<double>& out, double shift, const RandomKey& key) {
  if (shift != 0) throw Error("a factored matrix cannot draw noise with a shift");
  const Field<double> noise = work_.like(out);
  draw_noise(noise, key);
  m().apply(out, noise, Dagger::yes);
}

void draw_noise(const Field<double>& out, const RandomKey& key) {
  fill_gaussian(out, key);
  axpby(out, 0, out, M_SQRT1_2);
}

}  // namespace latko::detail
