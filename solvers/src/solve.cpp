#include <latko/solvers/solve.hpp>

#include <algorithm>
#include <cmath>

#include <latko/core/error.hpp>
#include <latko/solvers/conjugate_gradient.hpp>

namespace latko {
namespace {

using detail::require;

// Aiming a little low keeps rounding from leaving the true residual just above the tolerance.
constexpr double kMargin = 0.98;
// No iteration can tell residuals below this apart, and iterating on would end in underflow.
constexpr double kSmallestTarget = 1e-17;
// A restart that does not cut the true residual by this much has hit the limit of rounding.
constexpr double kLeastGain = 0.7;

template <class T>
T largest(const std::vector<T>& values) {
  return *std::max_element(values.begin(), values.end());
}

}  // namespace

Solution solve(EvenOddOperator& dirac, const Field<double>& sources, const SolveOptions& options) {
  require(options.tolerance > 0 && std::isfinite(options.tolerance),
          "the tolerance must be a positive number, not ", options.tolerance);
  require(options.max_iterations >= 0, "the iteration limit must not be negative");
  const Geometry& geometry = dirac.geometry();
  const int vectors = sources.vectors();
  detail::require_shape("a solve", sources, geometry, dirac.shape(vectors));

  const Scalars source_norms = norm2(sources);
  const double aim = std::max(kMargin * options.tolerance, kSmallestTarget);
  Scalars targets(vectors);
  for (int v = 0; v < vectors; ++v) {
    require(std::isfinite(source_norms[v]), "source ", v, " holds a number that is not finite");
    targets[v] = aim * aim * source_norms[v];
  }

  Solution solution{Field<double>(geometry, sources.shape(), "solution"), false,
                    std::vector<int>(vectors, 0), Scalars(vectors, 0.0)};
  const Field<double> defect(geometry, sources.shape(), "defect");
  const Field<double> y(geometry, sources.odd().shape(), "cg solution");
  NormalOperator<double> normal(dirac.schur(), Dagger::yes);
  ConjugateGradient<double> cg(normal);

  copy(defect, sources);
  for (double previous = HUGE_VAL;;) {
    const int done = largest(solution.iterations);
    dirac.reduce_source(defect);
    const std::vector<int> iterations = cg.solve(
        y, defect.odd(), targets, options.max_iterations - done, [&](int iteration, double excess) {
          if (options.on_progress) options.on_progress({done + iteration, excess * aim});
        });
    dirac.schur().apply(defect.odd(), y, Dagger::yes);
    axpby(solution.x.odd(), 1, defect.odd(), 1);
    dirac.reconstruct(solution.x, sources);

    dirac.apply(defect, solution.x, Dagger::no);
    axpby(defect, 1, sources, -1);
    const Scalars defect_norms = norm2(defect);
    for (int v = 0; v < vectors; ++v) {
      if (!std::isfinite(defect_norms[v])) throw Error("the solution is not a finite number");
      solution.iterations[v] += iterations[v];
      if (source_norms[v] > 0) {
        solution.true_residuals[v] = std::sqrt(defect_norms[v] / source_norms[v]);
      }
    }
    const double worst = largest(solution.true_residuals);
    solution.converged = worst <= options.tolerance;
    if (solution.converged || worst > kLeastGain * previous ||
        largest(solution.iterations) >= options.max_iterations) {
      return solution;
    }
    previous = worst;
  }
}

}  // namespace latko
