#pragma once

#include <algorithm>
#include <random>

namespace latko::detail {

/// Picks the launches of one kernel and problem that are timed, and estimates the others. It picks
/// at random, so that no rhythm of the program biases the estimate.
class LaunchSampler {
 public:
  /// One launch is timed in about `period` seconds of the kernel's own time.
  explicit LaunchSampler(double period) : period_(period) {}

  bool picks_next() {
    return samples_ < kFirstSamples || std::uniform_real_distribution<>(0, period_)(dice_) <=
                                           std::max(estimate_, period_ / kMostSkipped);
  }

  void add_sample(double seconds) {
    samples_ = std::min(samples_ + 1, kMemory);
    estimate_ += (seconds - estimate_) / samples_;
  }

  double estimate() const { return estimate_; }

 private:
  static constexpr int kFirstSamples = 4;
  static constexpr int kMemory = 16;  // the estimate follows about this many samples
  static constexpr int kMostSkipped = 512;

  double period_;
  double estimate_ = 0;
  int samples_ = 0;
  std::minstd_rand dice_;
};

}  // namespace latko::detail
