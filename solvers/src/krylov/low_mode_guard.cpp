#include "low_mode_guard.hpp"

#include <cmath>
#include <numeric>

#include <latko/core/detail/lattice/basis_kernels.hpp>

namespace latko::detail {
namespace {

// The iterations of a stretch. Long solves need less detail, and take two at once.
constexpr int kStretch = 16;
constexpr int kLongSolve = 256;
// The iterations from here to twice as many tell whether there is a plateau.
constexpr int kWatched = 32;

// Once |r|² is within this of its target, what rounding adds stays below that.
constexpr double kNearTarget = 1e8;
// A solve that lowers |r|² by less than this is over before it meets much of that rounding.
template <class T>
constexpr double kLeastGuardedFall = std::is_same_v<T, Half> ? kNearTarget : 1e15;

template <class T>
bool has_far_to_go(const ActiveSet<T>& set, double fall) {
  for (int v = 0; v < set.count; ++v) {
    if (set.rr[v] > fall * set.progress[v].target) return true;
  }
  return false;
}

/// The eigenvector of a positive matrix with the least eigenvalue, by inverse iteration. It
/// overwrites the matrix with its Cholesky factor.
void least_eigenvector(double* v, double* matrix, int n) {
  const auto l = [&](int i, int j) -> double& { return matrix[i * n + j]; };
  for (int i = 0; i < n; ++i) {
    const double least = 1e-12 * l(i, i) + 1e-100;
    for (int j = 0; j <= i; ++j) {
      const double rest = l(i, j) - std::inner_product(&l(i, 0), &l(i, j), &l(j, 0), 0.0);
      l(i, j) = j < i ? rest / l(j, j) : std::sqrt(std::max(rest, least));
    }
    v[i] = 1;
  }
  for (int round = 0; round < 20; ++round) {
    for (int i = 0; i < n; ++i)
      v[i] = (v[i] - std::inner_product(v, v + i, &l(i, 0), 0.0)) / l(i, i);
    for (int i = n - 1; i >= 0; --i) {
      v[i] /= l(i, i);
      for (int j = 0; j < i; ++j) v[j] -= l(i, j) * v[i];
    }
    const double norm = std::sqrt(std::inner_product(v, v + n, v, 0.0));
    for (int i = 0; i < n; ++i) v[i] /= norm;
  }
}

/// G = H G H for H = 1 − 2 w wᵀ. `work` holds n numbers.
void reflect(double* g, const double* w, int n, double* work) {
  for (int i = 0; i < n; ++i)
    work[i] = std::inner_product(w, w + n, g + std::ptrdiff_t{i} * n, 0.0);
  const double wgw = std::inner_product(w, w + n, work, 0.0);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j)
      g[i * n + j] += 4 * wgw * w[i] * w[j] - 2 * (w[i] * work[j] + work[i] * w[j]);
  }
}

}  // namespace

int guard_fields(const FieldShape& shape) {
  // The smaller a vector is beside its links, the less time each further mode takes.
  return 1 + (shape.slices > 1 ? 4 : shape.reals == staggered_shape().reals ? 12 : 8);
}

template <class T>
void LowModeGuard<T>::start(const ActiveSet<T>& set, bool is_allowed) {
  kept_ = 0;
  basis_ = {};
  is_collecting_ = is_allowed && set.guards_low_modes && has_far_to_go(set, kLeastGuardedFall<T>);
  if (!is_collecting_) return;
  stride_ = set.count;
  FieldShape shape = set.residuals.shape();
  const std::size_t terms = guard_fields(shape);
  modes_ = guard_fields(shape) - 1;
  shape.vectors *= modes_ + 1;
  basis_ = memory_.get(set.residuals.geometry(), shape);
  set_zero(stretch(stride_));
  energy_.assign(stride_, 0);
  grams_.assign(stride_, Scalars(terms * terms));
  factors_.resize(stride_ * terms);
  work_.resize(terms * terms);
  earlier_rr_.resize(stride_);
  numbers_.reserve(shape.vectors);
  column_.resize(stride_);
  basis_.geometry().reduction().begin(2, shape.vectors,
                                      basis_.sites().template slots<Lanes<RealOf<T>>>());
}

template <class T>
void LowModeGuard<T>::advance(const ActiveSet<T>& set, const Scalars& alpha,
                              const Scalars& old_rr) {
  if (!is_collecting_) return;
  for (int v = 0; v < set.count; ++v) energy_[v] += alpha[v] * old_rr[v];
  if (set.iteration % (set.iteration > kLongSolve ? 2 * kStretch : kStretch) != 0) return;
  if (set.iteration == kWatched) std::copy_n(set.rr.begin(), set.count, earlier_rr_.begin());
  if (set.iteration == 2 * kWatched && is_fast(set)) {
    kept_ = 0;
    is_collecting_ = false;
    return;
  }
  keep_stretch(set.count);
  is_collecting_ = has_far_to_go(set, kNearTarget);
  set_zero(stretch(set.count));
}

/// A solve without a plateau has nothing to guard. Five-dimensional fields share their links, so
/// collecting takes more of their time, and must promise more.
template <class T>
bool LowModeGuard<T>::is_fast(const ActiveSet<T>& set) const {
  const double fall = basis_.shape().slices > 1 ? 1e-1 : 1e-2;
  for (int v = 0; v < set.count; ++v) {
    if (set.rr[v] > fall * earlier_rr_[v]) return false;
  }
  return true;
}

/// The stretches are conjugate, so scaling each to s† A s = 1 makes them orthonormal under A.
template <class T>
void LowModeGuard<T>::keep_stretch(int count) {
  const Field<T> s = stretch(count);
  const int n = modes_ + 1;
  for (int v = 0; v < count; ++v) factors_[v] = energy_[v] > 0 ? 1 / std::sqrt(energy_[v]) : 0;
  std::fill(energy_.begin(), energy_.end(), 0);
  run_vector_operation<Scale>("scale", s, factors_, s);
  with_chunk_size<T, T>("CG", s.shape().reals, [&](auto reals) {
    project_set<T, decltype(reals)::value>(numbers_, {basis_, stride_, kept_ + 1}, s);
  });
  for (int v = 0; v < count; ++v) {
    for (int i = 0; i <= kept_; ++i)
      grams_[v][i * n + kept_] = grams_[v][kept_ * n + i] = numbers_[v * (kept_ + 1) + i].real();
  }
  kept_ < modes_ ? void(++kept_) : drop_highest(count);
}

/// A reflection 1 − 2 w wᵀ moves the shortest combination to the place of the stretch.
template <class T>
void LowModeGuard<T>::drop_highest(int count) {
  const int n = modes_ + 1;
  for (int v = 0; v < count; ++v) {
    double* w = factors_.data() + std::ptrdiff_t{v} * n;
    work_ = grams_[v];
    least_eigenvector(w, work_.data(), n);
    const double length = std::sqrt(2 + 2 * std::abs(w[modes_]));
    w[modes_] += std::copysign(1.0, w[modes_]);
    for (int i = 0; i < n; ++i) w[i] /= length;
    reflect(grams_[v].data(), w, n, work_.data());
    for (int i = 0; i < modes_; ++i) numbers_[v * modes_ + i] = w[i] / w[modes_];
  }
  // s = Σ w_i y_i / w_last, and then y_i −= 2 w_i w_last s.
  const Field<T> s = stretch(count);
  with_chunk_size<T, T>("CG", s.shape().reals, [&](auto reals) {
    combine_set<T, T, decltype(reals)::value, false>(s, numbers_.data(), {basis_, stride_, modes_},
                                                     s);
  });
  for (int i = 0; i < modes_; ++i) {
    for (int v = 0; v < count; ++v)
      column_[v] = -2 * factors_[v * n + i] * factors_[v * n + modes_];
    axpy(term(i, count), column_, s);
  }
}

template <class T>
void LowModeGuard<T>::solve_in_modes(const Field<T>& step, const ActiveSet<T>& set, int first) {
  const Field<T> r = set.residuals.subset(first, step.vectors());
  const Basis<T> modes{basis_.subset(first, basis_.vectors() - first), stride_, kept_};
  set_zero(step);
  with_chunk_size<T, T>("CG", r.shape().reals, [&](auto reals) {
    project_set<T, decltype(reals)::value>(numbers_, modes, r);
    for (int v = 0; v < r.vectors(); ++v) {
      if (!(set.rr[first + v] > set.progress[first + v].target))
        std::fill_n(numbers_.begin() + std::ptrdiff_t{v} * kept_, kept_, 0);
    }
    combine_set<T, T, decltype(reals)::value, false>(step, numbers_.data(), modes, r);
  });
}

template <class T>
void LowModeGuard<T>::move(int to, int from) {
  if (!is_on()) return;
  energy_[to] = energy_[from];
  earlier_rr_[to] = earlier_rr_[from];
  grams_[to].swap(grams_[from]);
  for (int i = 0; i < kept_ + (is_collecting_ ? 1 : 0); ++i)
    copy(basis_.vector(i * stride_ + to), basis_.vector(i * stride_ + from));
}

template class LowModeGuard<float>;
template class LowModeGuard<Half>;

}  // namespace latko::detail
