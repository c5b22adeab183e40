#include <latko/hmc/detail/fermion_matrix.hpp>

#include <algorithm>
#include <cmath>

namespace latko::detail {

MultiShiftResult FermionMatrix::try_cg(const std::vector<Field<double>>& x, const Field<double>& b,
                                       const Scalars& shifts, double tolerance,
                                       int max_iterations) {
  // An update takes as long as several iterations. A larger fall between them costs light quarks
  // more iterations than that saves.
  constexpr double kReliableDelta = 1e-2;
  if (!solver_)
    solver_.emplace(k(), MultiShiftOptions{tolerance, max_iterations, sloppy_, kReliableDelta});
  solver_->set_tolerance(tolerance);
  solver_->set_max_iterations(max_iterations);
  MultiShiftResult result = solver_->solve(x, b, shifts);
  int shared = 0;
  for (const ShiftResult& shift : result.shifts) {
    shared = std::max(shared, shift.iterations[0]);
    iterations_ += shift.refinements[0];
  }
  iterations_ += shared;
  return result;
}

void FermionMatrix::solve(const std::vector<Field<double>>& x, const Field<double>& b,
                          const Scalars& shifts, double tolerance) {
  constexpr int kMostIterations = 100000;
  const std::int64_t before = iterations_;
  const MultiShiftResult result = try_cg(x, b, shifts, tolerance, kMostIterations);
  if (result.converged) return;
  double worst = 0;
  for (const ShiftResult& shift : result.shifts) worst = std::max(worst, shift.true_residuals[0]);
  throw ConvergenceError(
      formatted("a solve reached a residual of {} after {} iterations, and not its tolerance of "
                "{}; raise that tolerance or the mass",
                worst, iterations_ - before, tolerance));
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
