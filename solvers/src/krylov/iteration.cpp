#include "iteration.hpp"

#include <algorithm>
#include <cmath>

#include "driver/passes.hpp"

namespace latko::detail {
namespace {

// Sources are scaled to about this norm, which centres the squares met on the way from there to the
// tightest tolerance in the range of a float.
constexpr int kStartExponent = 24;

// The inner precision has stalled if, this many times in a row, the true residual is both no better
// than before and this much larger than the iterated one, or if it has not improved for so long.
constexpr int kFailuresAllowed = 2;
constexpr double kLargestDrift = 2;
template <class T>
constexpr int kPatience = std::is_same_v<T, Half> ? 1000 : 5000;

}  // namespace

template <class T>
void Iteration<T>::check(const Field<double>& x, const Field<double>& b,
                         const KrylovControl& control) const {
  require_shape(method_, b, x.geometry(), x.shape());
  require(static_cast<int>(control.targets.size()) == x.vectors(),
          "{} needs a target for each vector", method_);
  require(!x.overlaps(b), "{} needs separate fields for the solution and the source", method_);
  check_reliable_delta(control.reliable_delta);
  require(
      control.shifts.empty() || (takes_shifts_ && control.shifts.size() == control.targets.size()),
      "shifts are for CG on a positive operator, and it needs one for each vector");
}

template <class T>
void Iteration<T>::start(const Field<double>& x, const Field<double>& b,
                         const KrylovControl& control) {
  check(x, b, control);
  count_ = x.vectors();
  control_ = &control;
  x_ = x;
  b_ = b;
  iteration_ = 0;
  result_ = {std::vector<int>(count_, 0)};
  tracks_.assign(count_, {});
  factors_.resize(count_);
  true_rr_.reserve(count_);
  set_zero(x);
  norm2(rr, b);
  for (int v = 0; v < count_; ++v) {
    require(std::isfinite(rr[v]), "source {} holds a number that is not finite", v);
    Track& track = tracks_[v];
    track.source = v;
    if (!kIsExact && rr[v] > 0)
      track.unit = std::ldexp(1.0, std::ilogb(rr[v]) / 2 - kStartExponent);
    factors_[v] = 1 / track.unit;
    track.target = control.targets[v] * factors_[v] * factors_[v];
    track.peak = track.best = rr[v] * factors_[v] * factors_[v];
  }
  if constexpr (kIsExact) {
    residual_ = b;
    steps_ = x;
  } else {
    residual_ = residual_memory_.like(b);
    steps_ = steps_memory_.like(x);
    set_zero(steps_);
    KrylovOps<T>::scaled_residual(rr, residual_, factors_, b, 0, b);
    // Updates come in sets of any size. Let the operator make its work fields now, not then.
    const Field<double> product = product_memory_.like(x);
    if (count_ > largest_set_) exact_.apply(product, x, Dagger::no);
    largest_set_ = std::max(largest_set_, count_);
  }
}

template <class T>
void Iteration<T>::add_shifts(Scalars& pq, const Field<T>& q, const Field<T>& p) {
  for (int place = 0; place < count_; ++place) factors_[place] = control_->shifts[source(place)];
  KrylovOps<T>::add_shift(pq, q, factors_, p);
}

template <class T>
void Iteration<T>::break_down(int place, const char* cause) {
  if (kIsExact)
    throw Error(formatted("{} broke down at iteration {}: {}", method_, iteration_, cause));
  tracks_[place].stalled = true;
}

template <class T>
bool Iteration<T>::review(const OnUpdate& on_update, const OnExchange& on_exchange) {
  for (int place = 0; place < count_; ++place) {
    if (!std::isfinite(rr[place])) break_down(place, "its residual is not a finite number");
  }
  if (!kIsExact && iteration_ > 0) update_where_due(on_update);

  double excess = 0;
  for (int place = count_ - 1; place >= 0; --place) {
    const Track& track = tracks_[place];
    result_.iterations[track.source] = iteration_;
    if (rr[place] > 0) excess = std::max(excess, std::sqrt(rr[place] / track.target));
    if (rr[place] > track.target && !track.stalled) continue;
    result_.stalled = result_.stalled || !(rr[place] <= track.target);
    retire(place, on_exchange);
  }
  if (control_->on_iteration && iteration_ > 0) control_->on_iteration(iteration_, excess);
  return count_ > 0 && iteration_++ < control_->max_iterations;
}

template <class T>
void Iteration<T>::update_where_due(const OnUpdate& on_update) {
  const double delta = control_->reliable_delta;
  const auto is_due = [&](int place, double fall) {
    const Track& track = tracks_[place];
    const bool overdue = (iteration_ - track.best_iteration) % kPatience<T> == 0;
    return !track.stalled &&
           (rr[place] < fall * track.peak || rr[place] <= track.target || overdue);
  };
  bool any_due = false;
  for (int place = 0; place < count_; ++place) {
    tracks_[place].peak = std::max(tracks_[place].peak, rr[place]);
    any_due = any_due || is_due(place, delta * delta);
  }
  // Vectors that are half-way there come along, so that they share the links' traffic.
  for (int first = 0; any_due && first < count_;) {
    int count = 0;
    while (first + count < count_ && is_due(first + count, delta) &&
           tracks_[first + count].source == tracks_[first].source + count) {
      ++count;
    }
    if (count > 0) {
      update(first, count);
      on_update(first, count);
    }
    first += std::max(count, 1);
  }
}

template <class T>
void Iteration<T>::fold(int first, int count) {
  for (int i = 0; i < count; ++i) factors_[i] = tracks_[first + i].unit;
  KrylovOps<T>::fold(x_.subset(tracks_[first].source, count), factors_,
                     steps_.subset(first, count));
}

template <class T>
void Iteration<T>::update(int first, int count) {
  fold(first, count);
  const int source = tracks_[first].source;
  const Field<double> product = product_memory_.like(x_.subset(source, count));
  exact_.apply(product, x_.subset(source, count), Dagger::no);
  if (has_shifts()) {
    std::copy_n(control_->shifts.begin() + source, count, factors_.begin());
    KrylovOps<double>::add_shift(true_rr_, product, factors_, x_.subset(source, count));
  }
  for (int i = 0; i < count; ++i) factors_[i] = 1 / unit(first + i);
  KrylovOps<T>::scaled_residual(true_rr_, residual_.subset(first, count), factors_,
                                b_.subset(source, count), 1, product);
  result_.reliable_updates += count;

  for (int i = 0; i < count; ++i) {
    Track& track = tracks_[first + i];
    if (true_rr_[i] < track.best) {
      track.best = true_rr_[i];
      track.best_iteration = iteration_;
      track.failures = 0;
    } else if (!(true_rr_[i] < kLargestDrift * kLargestDrift * rr[first + i])) {
      ++track.failures;
    }
    const int waited = iteration_ - track.best_iteration;
    track.stalled = track.failures > kFailuresAllowed || !std::isfinite(true_rr_[i]) ||
                    waited >= std::max(kPatience<T>, track.best_iteration);
    rr[first + i] = track.peak = true_rr_[i];
  }
}

template <class T>
void Iteration<T>::retire(int place, const OnExchange& on_exchange) {
  // The caller goes on from x, so a vector that has run away starts afresh.
  const Track& track = tracks_[place];
  const double start = std::ldexp(4.0, 2 * kStartExponent);
  if (track.stalled && !(track.peak < start * 1e4)) set_zero(x_.vector(track.source));

  const int last = --count_;
  if (place == last) return;
  std::swap(tracks_[place], tracks_[last]);
  std::swap(rr[place], rr[last]);
  swap_contents(residual_.vector(place), residual_.vector(last));
  swap_contents(steps_.vector(place), steps_.vector(last));
  on_exchange(place, last);
}

template <class T>
KrylovResult Iteration<T>::finish() {
  if constexpr (kIsExact) {
    for (int place = 0; place < x_.vectors(); ++place) {
      for (int home = 0; (home = tracks_[place].source) != place;) {
        swap_contents(x_.vector(place), x_.vector(home));
        std::swap(tracks_[place], tracks_[home]);
      }
    }
  } else {
    for (int place = 0; place < count_; ++place) fold(place, 1);
  }
  x_ = b_ = {};
  residual_ = {};
  steps_ = {};
  return result_;
}

template class Iteration<Half>;
template class Iteration<float>;
template class Iteration<double>;

}  // namespace latko::detail
