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
                               options.keep_pattern);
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

template <class T>
void ProductPlan::run(const LocalMatrix<T>& c, const LocalMatrix<T>& left,
                      const LocalMatrix<T>& right, double factor, bool adds) const {
  const int steps = left_route_.steps();
  PanelRoute::Arrival<T> a = left_route_.start(0, left);
  PanelRoute::Arrival<T> b = right_route_.start(0, right);
  for (int step = 0; step < steps; ++step) {
    a.finish();
    b.finish();
    const Pooled<T> left_panel = a.values;
    const Pooled<T> right_panel = b.values;
    if (step + 1 < steps) {
      a = left_route_.start(step + 1, left);
      b = right_route_.start(step + 1, right);
    }
    multiply_blocks(c, indices_[step], left_panel.data(), right_panel.data(), factor,
                    adds || step > 0, own_flops_ / steps);
  }
}

#define LATKO_INSTANTIATE(T)                                                   \
  template void ProductPlan::run(const LocalMatrix<T>&, const LocalMatrix<T>&, \
                                 const LocalMatrix<T>&, double, bool) const;
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
