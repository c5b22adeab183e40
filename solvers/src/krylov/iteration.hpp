// What the Krylov methods share: the set of unconverged vectors, and reliable updates.
#pragma once

#include <latko/solvers/detail/krylov_ops.hpp>
#include <latko/solvers/krylov.hpp>

namespace latko::detail {

/// The unconverged vectors are kept at the front of every work field, so that operators just see a
/// shorter set. A *place* is an index into those fields, and a *source* one into the caller's.
template <class T>
class Iteration {
 public:
  static constexpr bool kIsExact = std::is_same_v<T, double>;

  /// What a method does when its residuals at these places have been replaced.
  using OnUpdate = std::function<void(int first, int count)>;
  /// What a method does with its own state when two places are exchanged.
  using OnExchange = std::function<void(int a, int b)>;

  Iteration(const char* method, LinearOperator<double>& exact, bool takes_shifts = false)
      : method_(method), exact_(exact), takes_shifts_(takes_shifts) {}

  /// Throws for arguments that `start` would refuse.
  void check(const Field<double>& x, const Field<double>& b, const KrylovControl& control) const;

  void start(const Field<double>& x, const Field<double>& b, const KrylovControl& control);

  /// To be called before the first step and after each, with `rr` up to date. Makes the reliable
  /// updates that are due, retires the finished vectors, and says whether another step is wanted.
  bool review(const OnUpdate& on_update, const OnExchange& on_exchange);

  /// Completes x.
  KrylovResult finish();

  /// In double precision this throws. Otherwise the vector is given up, as stalled.
  void break_down(int place, const char* cause);

  int count() const { return count_; }
  int source(int place) const { return tracks_[place].source; }
  /// The work fields hold the true ones divided by this. So do `target` and `rr`, squared.
  double unit(int place) const { return tracks_[place].unit; }
  double target(int place) const { return tracks_[place].target; }

  /// Whether the systems are shifted, and if so, q += shift p and pq = Re p† q at each place.
  bool has_shifts() const { return !control_->shifts.empty(); }
  void add_shifts(Scalars& pq, const Field<T>& q, const Field<T>& p);

  Field<T> residual() const { return residual_.subset(0, count_); }
  Field<RealOf<T>> steps() const { return steps_.subset(0, count_); }

  Scalars rr;  ///< |residual|² at each place

 private:
  struct Track {
    int source = 0;
    double unit = 1;
    double target = 0;
    double peak = 0;  // of rr since the last update
    double best = 0;  // of the true rr
    int best_iteration = 0;
    int failures = 0;
    bool stalled = false;
  };

  void update_where_due(const OnUpdate& on_update);
  void update(int first, int count);
  void fold(int first, int count);
  void retire(int place, const OnExchange& on_exchange);

  const char* method_;
  LinearOperator<double>& exact_;
  bool takes_shifts_;
  const KrylovControl* control_ = nullptr;
  Field<double> x_;
  Field<double> b_;
  Field<T> residual_;
  Field<RealOf<T>> steps_;
  Scratch<T> residual_memory_;
  Scratch<RealOf<T>> steps_memory_;
  Scratch<double> product_memory_;
  std::vector<Track> tracks_;
  Scalars factors_;
  Scalars true_rr_;
  KrylovResult result_;
  int count_ = 0;
  int iteration_ = 0;
  int largest_set_ = 0;
};

/// Sees the steps of a CG.
template <class T>
class CgFollower {
 public:
  virtual ~CgFollower() = default;

  virtual void start(const Iteration<T>& state) = 0;
  /// After r −= α A p, where β is that of the next direction p = r + β p.
  virtual void advance(const Iteration<T>& state, const Scalars& alpha, const Scalars& beta) = 0;
};

template <class T>
std::unique_ptr<KrylovSolver> make_cg(LinearOperator<T>& inner, LinearOperator<double>& exact,
                                      bool is_positive, CgFollower<T>* follower = nullptr);

template <class T>
std::unique_ptr<KrylovSolver> make_bicgstab(LinearOperator<T>& inner,
                                            LinearOperator<double>& exact);

}  // namespace latko::detail
