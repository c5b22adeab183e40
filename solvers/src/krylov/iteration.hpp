// A Krylov method gives the steps. `iterate` makes a solver of it, by adding the initial guess, the
// stopping tests and reliable updates.
#pragma once

#include <latko/core/detail/lattice/vector_kernel.hpp>
#include <latko/solvers/krylov.hpp>

namespace latko::detail {

/// y = a x
struct Scale {
  static constexpr int kFlopsPerReal = 1;
  template <class V>
  LATKO_INLINE static void apply(Out<V> y, RealFactor<V> a, In<V> x) {
    y.set(a * x);
  }
};

/// q += σ p
struct AddShift {
  static constexpr int kFlopsPerReal = 2;
  template <class V>
  LATKO_INLINE static void apply(InOut<V> q, RealFactor<V> shift, In<V> p) {
    q += shift * p;
  }
};

/// How far one vector has come.
struct Progress {
  int source = 0;
  double unit = 1;  ///< the work fields are the true ones divided by this, and so rr by its square
  double target = 0;
  double peak = 0;     ///< of rr since the last reliable update
  double of_zero = 0;  ///< the rr that x = 0 would have
  double held = 0;     ///< the true rr of the last reliable update
  double best = 0;     ///< of those
  int best_iteration = 0;
  int failures = 0;
  bool stalled = false;  ///< which gives it up
};

/// The vectors that still iterate, in precision T. They are kept at the front of every work field,
/// so that operators just see a shorter set. A *place* is an index into the work fields and into
/// these lists, and a *source* is one into the caller's fields.
template <class T>
struct ActiveSet {
  const char* method;
  LinearOperator<T>& m;
  bool guards_low_modes = false;  ///< which takes reliable updates
  int iteration = 0;
  int count = 0;
  Scalars rr = {};  ///< |r|²
  Scalars shifts = {};
  std::vector<Progress> progress = {};
  Field<T> residuals = {};
  /// The sums of the steps. 16 bits would lose the small ones, so these are never Half.
  Field<RealOf<T>> solutions = {};

  Field<T> r() const { return residuals.subset(0, count); }
  Field<RealOf<T>> x() const { return solutions.subset(0, count); }

  /// A lower precision only stalls, as the caller can go on in a higher one.
  void break_down(int place, const char* cause) {
    if (std::is_same_v<T, double>)
      throw Error(formatted("{} broke down at iteration {}: {}", method, iteration, cause));
    progress[place].stalled = true;
  }
};

template <class T>
class KrylovMethod {
 public:
  virtual ~KrylovMethod() = default;

  virtual const char* name() const = 0;
  virtual bool takes_shifts() const { return false; }
  /// Whether a larger residual means a worse x, which for CG it does not.
  virtual bool can_diverge() const { return false; }

  virtual void start(const ActiveSet<T>& set) = 0;
  /// In place of `start`, for the residuals that the last solve ended with, at the places `before`.
  virtual void resume(ActiveSet<T>& set, std::vector<Progress>& /*before*/) { start(set); }
  /// Advances x, r and rr.
  virtual void step(ActiveSet<T>& set) = 0;
  /// Adds to x at these places what `step` has put off.
  virtual void complete(const ActiveSet<T>& /*set*/, int /*first*/, int /*count*/) {}
  /// A reliable update has replaced the residuals at these places.
  virtual void on_update(ActiveSet<T>& set, int first, int count) = 0;
  /// The vector at `from` takes the place of one that has finished.
  virtual void move(int to, int from) = 0;
};

/// For `resume`: brings the vectors of a work field to the places and the units of a new solve.
template <class T>
void carry_over(const Field<T>& work, const ActiveSet<T>& set, std::vector<Progress>& before) {
  Scalars factors(set.count);
  for (int place = 0; place < set.count; ++place) {
    for (int home = 0; (home = before[place].source) != place;) {
      swap_contents(work.vector(place), work.vector(home));
      std::swap(before[place], before[home]);
    }
    factors[place] = set.rr[place] > 0 ? before[place].unit / set.progress[place].unit : 0;
  }
  run_vector_operation<Scale>("scale", work, factors, work);
}

template <class T>
using UniqueMethod = std::unique_ptr<KrylovMethod<T>>;

template <class X, class T>
UniqueSolver<X> iterate(UniqueMethod<T> method, LinearOperator<X>& m, LinearOperator<T>* sloppy);

/// Sees the steps of a CG.
template <class T>
class CgObserver {
 public:
  virtual ~CgObserver() = default;

  virtual void start(const ActiveSet<T>& set) = 0;
  /// Whether r may be changed by other steps than those of CG, once `start` has been called.
  virtual bool allows_projection() const = 0;
  /// After r −= α A p. It may also make CG's own step, x += α p and then p = r + β p, and says
  /// whether it has.
  virtual bool advance(const ActiveSet<T>& set, const Field<T>& p, const Scalars& alpha,
                       const Scalars& beta) = 0;
};

template <class T>
UniqueMethod<T> make_cg_method(bool is_positive, CgObserver<T>* observer);

}  // namespace latko::detail

/// Calls F(X, T) for each precision X, with each T that is no higher.
#define LATKO_FOR_PRECISION_PAIRS(F) \
  F(double, double) F(double, float) F(double, Half) F(float, float) F(float, Half) F(Half, Half)
