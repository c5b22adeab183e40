#include <latko/core/detail/runtime/interrupt.hpp>

#include "iteration.hpp"

#include "norms.hpp"

namespace latko::detail {
namespace {

// Residuals are scaled to a norm of about 2 to this power. The squares on the way from there to the
// tightest tolerance then lie in the middle of the range of a float.
constexpr int kStartExponent = 24;

// The inner precision has stalled if, this many times in a row, the true residual is both no better
// than before and this much larger than the iterated one, or if it has not improved for so long.
constexpr int kFailuresAllowed = 2;
constexpr double kLargestDrift = 2;
// The factor by which |r|² has grown in a CG that has lost its way.
constexpr double kDivergedCg = 4e4;
template <class T>
constexpr int kPatience = std::is_same_v<T, Half> ? 1000 : 5000;

// A reliable update takes this many vectors at once, for which it has work fields of precision X.
constexpr int kMostUpdated = 4;

struct FlushSteps {
  static constexpr int kFlopsPerReal = 2;
  template <class V>
  LATKO_INLINE static void apply(InOut<V> x, RealFactor<V> unit, InOut<V> steps) {
    x += unit * steps;
    steps = Complex<V>{};
  }
};

/// r = a (b − c product)
struct ScaledResidual {
  static constexpr int kFlopsPerReal = 5;
  template <class V>
  LATKO_INLINE static void apply(RealSum<V> rr, Out<V> r, RealFactor<V> a, In<V> b, RealFactor<V> c,
                                 In<V> product) {
    Complex<V> residual = b;
    residual -= c * product;
    residual = a * residual;
    r.set(residual);
    rr += real_dot(residual, residual);
  }
};

template <class X, class T>
class Iteration : public KrylovSolver<X> {
 public:
  Iteration(UniqueMethod<T> method, LinearOperator<X>& m, LinearOperator<T>& inner)
      : method_(std::move(method)), exact_(m), set_{method_->name(), inner} {}

  KrylovResult solve(const Field<X>& x, const Field<X>& b, const KrylovControl& control) override {
    check(x, b, control);
    control_ = &control;
    x_ = x;
    b_ = b;
    start();
    const bool continues = control.continues && static_cast<int>(ended_.size()) == set_.count;
    continues ? method_->resume(set_, ended_) : method_->start(set_);
    ended_.clear();
    while (review()) method_->step(set_);
    finish();
    return result_;
  }

 private:
  static constexpr bool kIsMixed = !std::is_same_v<X, T>;
  /// Whether the steps go straight into the caller's x.
  static constexpr bool kIsInPlace = !kIsMixed && !std::is_same_v<T, Half>;

  void check(const Field<X>& x, const Field<X>& b, const KrylovControl& control) const {
    const char* name = set_.method;
    const auto vectors = static_cast<std::size_t>(x.vectors());
    require_shape(name, b, x.geometry(), x.shape());
    require(control.targets.size() == (control.tolerance ? 0 : vectors),
            "{} needs a target for each vector, or else a tolerance", name);
    require(control.tolerance.value_or(0) >= 0 && control.tolerance.value_or(0) < 1,
            "{} needs a tolerance from 0 to under 1", name);
    require(!x.overlaps(b), "{} needs separate fields for the solution and the source", name);
    check_reliable_delta(control.reliable_delta);
    require(control.shifts.empty() || (method_->takes_shifts() && control.shifts.size() == vectors),
            "shifts are for CG on a positive operator, and it needs one for each vector");
  }

  void start() {
    const int count = set_.count = x_.vectors();
    set_.iteration = 0;
    set_.shifts = control_->shifts;
    set_.guards_low_modes = kIsMixed && control_->guards_low_modes;
    set_.progress.assign(count, {});
    result_ = {std::vector<int>(count, 0)};
    factors_.resize(count);
    true_rr_.reserve(count);
    norm2(set_.rr, b_);
    require_finite("source", set_.rr);
    for (int v = 0; v < count; ++v) {
      const auto& tolerance = control_->tolerance;
      set_.progress[v] = {v, 1,
                          tolerance ? *tolerance * *tolerance * set_.rr[v] : control_->targets[v]};
      set_.progress[v].of_zero = set_.rr[v];
    }
    if (!control_->has_guess) set_zero(x_);
    const Field<X> r = control_->has_guess ? residual_of_guess() : b_;

    if constexpr (kIsInPlace) {
      set_.solutions = x_;
    } else {
      set_.solutions = solution_memory_.like(x_);
      kIsMixed ? set_zero(set_.solutions) : copy(set_.solutions, x_);
    }
    if constexpr (kIsMixed) {
      start_scaled(r);
    } else {
      if (control_->has_guess) copy(b_, r);
      set_.residuals = b_;
    }
  }

  Field<X> residual_of_guess() {
    norm2(true_rr_, x_);
    require_finite("guess", true_rr_);
    Field<X> r = product_with_x(0, 0, set_.count);
    axpby(r, 1, b_, -1);
    norm2(set_.rr, r);
    return r;
  }

  void start_scaled(const Field<X>& r) {
    for (int v = 0; v < set_.count; ++v) {
      Progress& progress = set_.progress[v];
      if (set_.rr[v] > 0)
        progress.unit = std::ldexp(1.0, std::ilogb(set_.rr[v]) / 2 - kStartExponent);
      factors_[v] = 1 / progress.unit;
      progress.target = progress.target * factors_[v] * factors_[v];
      progress.of_zero = progress.of_zero * factors_[v] * factors_[v];
      progress.peak = progress.held = progress.best = set_.rr[v] * factors_[v] * factors_[v];
    }
    set_.residuals = residual_memory_.like(r);
    run_vector_operation<ScaledResidual>("true residual", set_.rr, set_.r(), factors_, r, 0.0, r);
    // Have the operator allocate its work fields now, and not in an iteration.
    const Field<X> x = x_.subset(0, std::min(set_.count, kMostUpdated));
    const Field<X> product = product_memory_.like(x);
    if (x.vectors() > largest_set_) exact_.apply(product, x, Dagger::no);
    largest_set_ = std::max(largest_set_, x.vectors());
  }

  /// (M + shift) x for `count` vectors, which follow each other both as places and as sources.
  Field<X> product_with_x(int place, int source, int count) {
    const Field<X> x = x_.subset(source, count);
    Field<X> product = product_memory_.like(x);
    exact_.apply(product, x, Dagger::no);
    if (set_.shifts.empty()) return product;
    std::copy_n(set_.shifts.begin() + place, count, factors_.begin());
    run_vector_operation<AddShift>("add shift", product, factors_, x);
    return product;
  }

  /// Makes the reliable updates that are due, retires the finished vectors, and says whether
  /// another step is wanted.
  bool review() {
    poll_(x_.geometry().communicator());
    const Scalars& rr = set_.rr;
    for (int place = 0; place < set_.count; ++place) {
      if (!std::isfinite(rr[place])) set_.break_down(place, "its residual is not a finite number");
    }
    if constexpr (kIsMixed) {
      if (set_.iteration > 0) update_where_due();
    }
    double excess = 0;
    for (int place = set_.count - 1; place >= 0; --place) {
      const Progress& progress = set_.progress[place];
      result_.iterations[progress.source] = set_.iteration;
      if (rr[place] > 0) excess = std::max(excess, std::sqrt(rr[place] / progress.target));
      if (rr[place] > progress.target && !progress.stalled) continue;
      result_.stalled = result_.stalled || !(rr[place] <= progress.target);
      retire(place);
    }
    if (control_->on_iteration && set_.iteration > 0)
      control_->on_iteration(set_.iteration, excess);
    if (control_->is_hopeless && set_.iteration > 0 && set_.count > 0 &&
        control_->is_hopeless(set_.iteration, excess)) {
      result_.stalled = true;
      return false;
    }
    return set_.count > 0 && set_.iteration++ < control_->max_iterations;
  }

  void update_where_due() {
    const double delta = control_->reliable_delta;
    std::vector<Progress>& all = set_.progress;
    const auto is_due = [&](int place, double fall) {
      const Progress& progress = all[place];
      const double rr = set_.rr[place];
      const bool overdue = (set_.iteration - progress.best_iteration) % kPatience<T> == 0;
      return !progress.stalled && (rr < fall * progress.peak || rr <= progress.target || overdue);
    };
    bool any_due = false;
    for (int place = 0; place < set_.count; ++place) {
      all[place].peak = std::max(all[place].peak, set_.rr[place]);
      any_due = any_due || is_due(place, delta * delta);
    }
    // Vectors that are half-way to their own update join in, so that they share the link loads.
    for (int first = 0; any_due && first < set_.count;) {
      int count = 0;
      while (count < kMostUpdated && first + count < set_.count && is_due(first + count, delta) &&
             all[first + count].source == all[first].source + count) {
        ++count;
      }
      if (count > 0) update(first, count);
      first += std::max(count, 1);
    }
  }

  void flush_steps(int first, int count) {
    method_->complete(set_, first, count);
    for (int i = 0; i < count; ++i) factors_[i] = set_.progress[first + i].unit;
    run_vector_operation<FlushSteps>("fold", x_.subset(set_.progress[first].source, count),
                                     factors_, set_.solutions.subset(first, count));
  }

  void update(int first, int count) {
    flush_steps(first, count);
    const int source = set_.progress[first].source;
    const Field<X> product = product_with_x(first, source, count);
    for (int i = 0; i < count; ++i) factors_[i] = 1 / set_.progress[first + i].unit;
    run_vector_operation<ScaledResidual>("true residual", true_rr_,
                                         set_.residuals.subset(first, count), factors_,
                                         b_.subset(source, count), 1.0, product);
    result_.reliable_updates += count;

    for (int i = 0; i < count; ++i) {
      Progress& progress = set_.progress[first + i];
      if (true_rr_[i] < progress.best) {
        progress.best = true_rr_[i];
        progress.best_iteration = set_.iteration;
        progress.failures = 0;
      } else if (!(true_rr_[i] < kLargestDrift * kLargestDrift * set_.rr[first + i])) {
        ++progress.failures;
      }
      const int waited = set_.iteration - progress.best_iteration;
      progress.stalled = progress.failures > kFailuresAllowed || !std::isfinite(true_rr_[i]) ||
                         waited >= std::max(kPatience<T>, progress.best_iteration);
      set_.rr[first + i] = progress.peak = progress.held = true_rr_[i];
    }
    // Vectors that have arrived take no further step.
    bool any_goes_on = false;
    for (int i = 0; i < count; ++i)
      any_goes_on = any_goes_on || true_rr_[i] > set_.progress[first + i].target;
    if (any_goes_on) method_->on_update(set_, first, count);
  }

  /// Completes x. The caller goes on from there, so an x that is worse than zero becomes zero.
  void settle(int place) {
    const Progress& progress = set_.progress[place];
    const double rr = set_.rr[place];
    const bool can_diverge = method_->can_diverge();
    if constexpr (kIsMixed) {
      const bool has_steps = !progress.stalled && rr > progress.target;
      const bool takes_steps = has_steps && (!can_diverge || rr < progress.held);
      if (takes_steps) flush_steps(place, 1);
      const double worst = (can_diverge ? 1 : kDivergedCg) * progress.of_zero;
      if ((can_diverge || progress.stalled) && !((takes_steps ? rr : progress.held) <= worst))
        set_zero(x_.vector(progress.source));
    } else {
      method_->complete(set_, place, 1);
      if (!std::isfinite(rr) || (can_diverge && rr > progress.of_zero))
        set_zero(set_.solutions.vector(place));
    }
  }

  void retire(int place) {
    settle(place);
    const int last = --set_.count;
    if (place == last) return;
    std::swap(set_.progress[place], set_.progress[last]);
    set_.rr[place] = set_.rr[last];
    if (!set_.shifts.empty()) set_.shifts[place] = set_.shifts[last];
    swap_contents(set_.residuals.vector(place), set_.residuals.vector(last));
    swap_contents(set_.solutions.vector(place), set_.solutions.vector(last));
    method_->move(place, last);
  }

  void finish() {
    for (int place = 0; place < set_.count; ++place) settle(place);
    // A direction that has led nowhere is not worth keeping.
    if (set_.count == 0 && !result_.stalled) ended_ = set_.progress;
    if constexpr (!kIsMixed) {
      for (int place = 0; place < x_.vectors(); ++place) {
        for (int home = 0; (home = set_.progress[place].source) != place;) {
          swap_contents(set_.solutions.vector(place), set_.solutions.vector(home));
          std::swap(set_.progress[place], set_.progress[home]);
        }
      }
      if (!kIsInPlace) copy(x_, set_.solutions);
    }
    // These handles would keep the caller's fields alive.
    x_ = b_ = {};
    set_.residuals = {};
    set_.solutions = {};
  }

  UniqueMethod<T> method_;
  LinearOperator<X>& exact_;
  ActiveSet<T> set_;
  const KrylovControl* control_ = nullptr;
  Field<X> x_;
  Field<X> b_;
  Scratch<T> residual_memory_;
  Scratch<RealOf<T>> solution_memory_;
  Scratch<X> product_memory_;
  Scalars factors_;
  Scalars true_rr_;
  KrylovResult result_;
  std::vector<Progress> ended_;  // how the last solve left its places, if it can be continued
  int largest_set_ = 0;
  InterruptPoll poll_;
};

}  // namespace

template <class X, class T>
UniqueSolver<X> iterate(UniqueMethod<T> method, LinearOperator<X>& m, LinearOperator<T>* sloppy) {
  if constexpr (std::is_same_v<X, T>) sloppy = &m;
  if (sloppy == nullptr)
    throw InputError(formatted("the operator has no {} precision", name_of(kPrecisionOf<T>)));
  return std::make_unique<Iteration<X, T>>(std::move(method), m, *sloppy);
}

#define LATKO_INSTANTIATE(X, T) \
  template UniqueSolver<X> iterate(UniqueMethod<T>, LinearOperator<X>&, LinearOperator<T>*);
LATKO_FOR_PRECISION_PAIRS(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
