#pragma once

#include <algorithm>

#include <latko/core/communicator.hpp>
#include <latko/core/profile.hpp>

namespace latko::detail {

/// Decides after which trajectories a checkpoint is written.
class CheckpointPace {
 public:
  explicit CheckpointPace(int interval) : interval_(interval) {}

  /// Called whenever the run polls for a request to stop, so that it knows the longest gap.
  void poll() {
    longest_wait_ = std::max(longest_wait_, since_poll_.seconds());
    since_poll_ = {};
  }

  /// Collective.
  bool is_due(int trajectory, bool can_be_stopped, const Communicator& ranks) {
    // A checkpoint holds the whole history, and writing that must stay a small share of the time.
    constexpr double kSecondsPerEntry = 2e-6;
    constexpr int kShortHistory = 1000;
    // mpirun kills its ranks a second after it has told them to stop.
    constexpr double kSafeSeconds = 0.3;
    constexpr double kLeastWorkPerWrite = 4;
    poll();
    is_interval_over_ = is_interval_over_ || trajectory % interval_ == 0;
    const double work = since_write_.seconds();
    const bool could_stop_too_late =
        can_be_stopped && longest_wait_ + write_seconds_ > kSafeSeconds;
    longest_wait_ = 0;
    const bool is_due =
        (is_interval_over_ && work > kSecondsPerEntry * (trajectory - kShortHistory)) ||
        (could_stop_too_late && work > kLeastWorkPerWrite * write_seconds_);
    return ranks.any(is_due);
  }

  void has_written(double seconds) {
    write_seconds_ = seconds;
    is_interval_over_ = false;
    since_write_ = since_poll_ = {};
  }

 private:
  int interval_;
  bool is_interval_over_ = false;
  double write_seconds_ = 0;
  double longest_wait_ = 0;
  Stopwatch since_write_;
  Stopwatch since_poll_;
};

}  // namespace latko::detail
