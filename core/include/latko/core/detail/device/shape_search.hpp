#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <latko/core/device/kernel_info.hpp>

namespace latko::detail {

/// Finds the best shape for one kernel and problem, from the costs of its launches.
class ShapeSearch {
 public:
  explicit ShapeSearch(const LaunchShape& own);

  bool is_open() const { return !choice_; }
  /// The candidate to try next, or the choice.
  const LaunchShape& shape() const { return shapes_[choice_.value_or(candidate())]; }

  /// The cost of a launch with shape().
  void add_trial(double cost);
  /// A shape that is no candidate is ignored.
  void settle_on(const LaunchShape& shape);

 private:
  /// Each round starts one later, so that no rhythm of the program favours a candidate.
  std::size_t candidate() const { return (trials_ + trials_ / shapes_.size()) % shapes_.size(); }

  std::vector<LaunchShape> shapes_;  // the kernel's own comes first
  std::vector<double> costs_;
  std::size_t trials_ = 0;
  std::optional<std::size_t> choice_;
};

}  // namespace latko::detail
