#include <latko/solvers/conjugate_gradient.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <latko/core/error.hpp>

namespace latko {
namespace {

/// Keeps the unconverged vectors at the front of their sets, so that operators see a shorter set.
class ActiveSet {
 public:
  explicit ActiveSet(int vectors) : source_(vectors), count_(vectors) {
    std::iota(source_.begin(), source_.end(), 0);
  }

  int count() const { return count_; }
  /// The original index of the vector now at `place`.
  int source(int place) const { return source_[place]; }

  /// Exchanges `place` with the last active one, in each of the fields too.
  template <class... Fields>
  void retire(int place, const Fields&... fields) {
    if (place != --count_) exchange(place, count_, fields...);
  }

  template <class T>
  void restore_order(const Field<T>& field) {
    for (int place = 0; place < field.vectors(); ++place) {
      while (source_[place] != place) exchange(place, source_[place], field);
    }
  }

 private:
  template <class... Fields>
  void exchange(int a, int b, const Fields&... fields) {
    std::swap(source_[a], source_[b]);
    (swap_contents(fields.vector(a), fields.vector(b)), ...);
  }

  std::vector<int> source_;
  int count_;
};

void check_curvature(double curvature, int iteration) {
  if (curvature > 0 && std::isfinite(curvature)) return;
  throw Error(detail::concat("CG broke down at iteration ", iteration, ": p†Ap is ", curvature,
                             ", so the operator is singular, not positive, or has entries that "
                             "are not finite"));
}

}  // namespace

template <class T>
std::vector<int> ConjugateGradient<T>::solve(const Field<T>& x, const Field<T>& residual,
                                             const Scalars& targets, int max_iterations,
                                             const IterationCallback& callback) {
  const int vectors = x.vectors();
  detail::require_shape("CG", residual, x.geometry(), x.shape());
  detail::require(static_cast<int>(targets.size()) == vectors, "CG needs a target for each vector");
  detail::require(!x.overlaps(residual), "CG needs separate fields for solution and residual");
  const Field<T> direction = direction_.get(x.geometry(), x.shape());
  const Field<T> product = product_.get(x.geometry(), x.shape());
  set_zero(x);
  copy(direction, residual);

  Scalars rr = norm2(residual);
  Scalars next_rr(vectors);
  Scalars alpha(vectors);
  Scalars beta(vectors);
  std::vector<int> iterations(vectors, 0);
  ActiveSet active(vectors);
  for (int iteration = 0;; ++iteration) {
    double excess = 0;
    for (int v = active.count() - 1; v >= 0; --v) {
      if (!std::isfinite(rr[v])) throw Error("CG met a residual that is not a finite number");
      iterations[active.source(v)] = iteration;
      const double target = targets[active.source(v)];
      if (rr[v] > 0) excess = std::max(excess, std::sqrt(rr[v] / target));
      if (rr[v] > target) continue;
      active.retire(v, x, residual, direction);
      rr[v] = rr[active.count()];
    }
    if (callback && iteration > 0) callback(iteration, excess);
    const int count = active.count();
    if (count == 0 || iteration >= max_iterations) break;

    const Field<T> r = residual.subset(0, count);
    const Field<T> p = direction.subset(0, count);
    const Field<T> ap = product.subset(0, count);
    a_.apply_with_dot(alpha, ap, p);
    for (int v = 0; v < count; ++v) {
      check_curvature(alpha[v], iteration + 1);
      alpha[v] = rr[v] / alpha[v];
    }
    subtract_and_norm2(next_rr, r, alpha, ap);
    for (int v = 0; v < count; ++v) beta[v] = next_rr[v] / rr[v];
    rr.swap(next_rr);
    advance_and_redirect(x.subset(0, count), alpha, p, beta, r);
  }
  active.restore_order(x);
  return iterations;
}

template class ConjugateGradient<float>;
template class ConjugateGradient<double>;

}  // namespace latko
