#include <latko/core/detail/device/shape_search.hpp>

#include <algorithm>
#include <limits>

namespace latko::detail {

ShapeSearch::ShapeSearch(const LaunchShape& own) : shapes_{own} {
  for (const int group : {64, 128, 256}) {
    if (group != own.group_size) shapes_.push_back({group, own.slab_bytes});
  }
  shapes_.push_back({own.group_size, own.slab_bytes / 4});
  if (own.slab_bytes < std::numeric_limits<int>::max() / 4)
    shapes_.push_back({own.group_size, own.slab_bytes * 4});
  costs_.assign(shapes_.size(), std::numeric_limits<double>::infinity());
}

void ShapeSearch::add_trial(double cost) {
  // Each candidate is tried this often, in turns, and judged by its best time.
  constexpr std::size_t kRounds = 4;
  // A kernel keeps its own shape unless another saves this much, which noise seldom does.
  constexpr double kLeastGain = 0.03;
  costs_[candidate()] = std::min(costs_[candidate()], cost);
  if (++trials_ < kRounds * shapes_.size()) return;
  const auto best = std::min_element(costs_.begin(), costs_.end());
  choice_ = *best < (1 - kLeastGain) * costs_[0] ? best - costs_.begin() : 0;
}

void ShapeSearch::settle_on(const LaunchShape& shape) {
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    if (shapes_[i].group_size == shape.group_size && shapes_[i].slab_bytes == shape.slab_bytes)
      choice_ = i;
  }
}

}  // namespace latko::detail
