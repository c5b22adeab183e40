#include "product_plan.hpp"

#include <numeric>

namespace latko::detail {

ProductPlan::ProductPlan(const ProductLayouts& layouts, const MultiplyOptions& options,
                         const NormedPattern& left, const NormedPattern& right,
                         const Pattern& start, int flops_of_multiply_add)
    : layouts_(layouts),
      options_(options),
      left_(left.pattern),
      right_(right.pattern),
      left_route_(Side::left, layouts.left, layouts.right, left),
      right_route_(Side::right, layouts.left, layouts.right, right),
      product_(agreed(layouts.result.grid(), [&] {
        return product_pattern(left_route_.strip(), right_route_.strip(), start, options.filter,
                               options.keep_pattern,
                               layouts.result.symmetry() != Symmetry::general);
      })) {
  layouts.result.grid().communicator().agree([&] {
    for (int step = 0; step < left_route_.steps(); ++step)
      indices_.emplace_back(left_route_.panel(step), right_route_.panel(step), product_.thresholds);
  });
  report_.ran_on_gpu = start.space.is_gpu();
  count_flops(flops_of_multiply_add);
}

void ProductPlan::count_flops(int flops_of_multiply_add) {
  std::vector<double> flops = product_.multiply_adds;
  for (double& entry : flops) entry *= flops_of_multiply_add;
  own_flops_ = std::accumulate(flops.begin(), flops.end(), 0.0);
  layouts_.result.grid().communicator().sum(flops.data(), static_cast<int>(flops.size()));
  auto entry = flops.begin();
  for (const int m : left_.rows->class_sizes()) {
    for (const int k : left_.columns->class_sizes()) {
      for (const int n : right_.columns->class_sizes()) {
        if (*entry > 0) report_.shapes.push_back({m, n, k, *entry});
        report_.flops += *entry++;
      }
    }
  }
}

}  // namespace latko::detail
