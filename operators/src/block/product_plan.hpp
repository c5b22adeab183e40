#pragma once

#include <latko/operators/block_multiply.hpp>

#include "product_search.hpp"

namespace latko::detail {

/// The layouts of op(A), op(B) and C in a multiply: the factors have the rows and columns of C.
struct ProductLayouts {
  BlockLayout left;
  BlockLayout right;
  BlockLayout result;
};

/// All of a multiply that depends only on the patterns and the norms. Collective.
class ProductPlan {
 public:
  /// The result also has the blocks of `start`. The filter has been divided by |α|.
  ProductPlan(const ProductLayouts& layouts, const MultiplyOptions& options,
              const NormedPattern& left, const NormedPattern& right, const Pattern& start,
              int flops_of_multiply_add);

  const ProductLayouts& layouts() const { return layouts_; }
  const MultiplyOptions& options() const { return options_; }
  const Pattern& left() const { return left_; }
  const Pattern& right() const { return right_; }
  const Pattern& result() const { return product_.pattern; }
  /// Without the copies.
  const MultiplyReport& report() const { return report_; }

  /// c = factor × left × right, or c += that. Each step's kernel overlaps the next one's transfer.
  template <class T>
  void run(const LocalMatrix<T>& c, const LocalMatrix<T>& left, const LocalMatrix<T>& right,
           double factor, bool adds) const {
    const int steps = left_route_.steps();
    PanelRoute::Transfer<T> a = left_route_.start(0, left);
    PanelRoute::Transfer<T> b = right_route_.start(0, right);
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

 private:
  void count_flops(int flops_of_multiply_add);

  ProductLayouts layouts_;
  MultiplyOptions options_;
  Pattern left_;
  Pattern right_;
  PanelRoute left_route_;
  PanelRoute right_route_;
  ProductPattern product_;
  std::vector<ProductIndex> indices_;  // of each step
  double own_flops_ = 0;
  MultiplyReport report_;
};

}  // namespace latko::detail
