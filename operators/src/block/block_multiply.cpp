#include <latko/operators/block_multiply.hpp>

#include <algorithm>

#include <latko/comms/block_assembly.hpp>
#include <latko/core/profiler.hpp>

#include "product_plan.hpp"
#include "product_tiling.hpp"

namespace latko {
namespace detail {
namespace {

BlockLayout layout_of(const BlockLayout& layout, Transpose op) {
  return op == Transpose::no ? layout : layout.transposed();
}

ProductLayouts match_layouts(const BlockLayout& a, const BlockLayout& b, const BlockLayout& c,
                             const MultiplyOptions& options) {
  require(options.filter >= 0 && std::isfinite(options.filter),
          "the filter must be 0 or positive, not {}", options.filter);
  require(options.tile >= 0 && options.tile <= kLargestBlock,
          "the side of a tile must be 0 to {}, not {}", kLargestBlock, options.tile);
  const BlockLayout left = layout_of(a, options.a);
  const BlockLayout right = layout_of(b, options.b);
  require(left.block_columns().sizes == right.block_rows().sizes,
          "cannot multiply a matrix of {} by one of {}{}", describe(left), describe(right),
          left.columns() == right.rows() ? ": the inner block sizes differ"
                                         : ": the inner sizes differ");
  const BlockLayout product = left.with_columns_of(right);
  require(c.grid() == a.grid(), "the matrices are on different BlockGrids");
  require(product.has_blocks_of(c),
          "the product is {}, and does not have the block sizes of the result, which is {}",
          describe(product), describe(c));
  return {c.with_columns_of(left), right.with_columns_of(c), c};
}

/// The factors of a multiply, on its layouts and in the place where it runs.
template <class T>
struct Factors {
  const Workspace& space;
  LocalMatrix<T> left;
  LocalMatrix<T> right;
};

template <class T>
Factors<T> prepare(const ProductLayouts& layouts, const BlockMatrix<T>& a, const BlockMatrix<T>& b,
                   const MultiplyOptions& options) {
  const BlockGrid& grid = layouts.result.grid();
  const Workspace& space = grid.multiplies_on_host() ? grid.host() : grid.device();
  const LocalMatrix<T> left = local_on(layouts.left, a, options.a);
  const bool is_square = &a == &b && options.a == options.b && layouts.left == layouts.right;
  const LocalMatrix<T> right = is_square ? left : local_on(layouts.right, b, options.b);
  return agreed(grid, [&] { return Factors<T>{space, left.in(space), right.in(space)}; });
}

/// α left × right + β old. It works in place if that is allowed and `old` has the result's pattern.
template <class T>
LocalMatrix<T> compute(const ProductPlan& plan, T alpha, const Factors<T>& factors, T beta,
                       const LocalMatrix<T>& old, bool may_overwrite) {
  const Region region("numeric");
  const bool adds = beta != T{0};
  const bool is_real = std::imag(alpha) == 0;
  LocalMatrix<T> left = factors.left;
  LocalMatrix<T> result = agreed(plan.layouts().result.grid(), [&] {
    if (!is_real) left = spread_over(left.pattern, alpha, left);
    if (!may_overwrite || !old.pattern.is(plan.result()))
      return adds ? spread_over(plan.result(), beta, old) : LocalMatrix<T>::on(plan.result());
    if (adds && beta != T{1}) scale_values(old, beta, old);
    return old;
  });
  plan.run(result, left, factors.right, is_real ? std::real(alpha) : 1, adds);
  mirror_diagonal_blocks(result, mirror_of<T>(plan.layouts().result.symmetry()));
  return result;
}

template <class T>
MultiplyReport multiply_as_blocks(const ProductLayouts& layouts, T alpha, const BlockMatrix<T>& a,
                                  const BlockMatrix<T>& b, T beta, BlockMatrix<T>& c,
                                  const MultiplyOptions& options) {
  const BlockGrid grid = c.layout().grid();
  const Factors<T> factors = prepare(layouts, a, b, options);
  const bool filters = options.filter > 0;
  const auto normed = [&](const LocalMatrix<T>& matrix) {
    return agreed(grid, [&] {
      return NormedPattern{matrix.pattern, filters ? block_norms(matrix) : Pooled<double>{}};
    });
  };
  const LocalMatrix<T> old = agreed(grid, [&] {
    if (beta != T{0} || options.keep_pattern) return c.local().in(factors.space);
    return LocalMatrix<T>{empty_pattern(frame_of(c.layout(), factors.space)), {}};
  });
  MultiplyOptions scaled = options;
  if (filters) scaled.filter /= std::abs(alpha);
  const NormedPattern left = normed(factors.left);
  const bool is_square = factors.left.values.data() == factors.right.values.data();
  const ProductPlan plan(layouts, scaled, left, is_square ? left : normed(factors.right),
                         old.pattern, kFlopsOfMultiplyAdd<T>);
  // Emptying C early lets its memory serve for the product.
  if (beta == T{0} && !options.keep_pattern && &c != &a && &c != &b)
    c = BlockMatrix<T>(layouts.result);
  const LocalMatrix<T> result = compute<T>(plan, alpha, factors, beta, old, false);
  c = {layouts.result, agreed(grid, [&] {
         return (filters && !options.keep_pattern ? filtered(result, options.filter) : result)
             .in(grid.device());
       })};
  return plan.report();
}

/// The report, with the copies that were made since `before`.
MultiplyReport with_copies(MultiplyReport report, const Profile& before) {
  const auto since = [](const CopyProfile& now, const CopyProfile& then) {
    return CopyProfile{now.count - then.count, now.bytes - then.bytes};
  };
  report.host_to_device = since(profile().host_to_device, before.host_to_device);
  report.device_to_host = since(profile().device_to_host, before.device_to_host);
  return report;
}

}  // namespace
}  // namespace detail

MultiplyReport& MultiplyReport::operator+=(const MultiplyReport& other) {
  ran_on_gpu = other.ran_on_gpu;
  tile = std::max(tile, other.tile);
  flops += other.flops;
  for (const ShapeFlops& shape : other.shapes) {
    const auto comes_before = [](const ShapeFlops& a, const ShapeFlops& b) {
      return std::tie(a.m, a.k, a.n) < std::tie(b.m, b.k, b.n);
    };
    const auto place = std::lower_bound(shapes.begin(), shapes.end(), shape, comes_before);
    if (place == shapes.end() || comes_before(shape, *place)) {
      shapes.insert(place, shape);
    } else {
      place->flops += shape.flops;
    }
  }
  const auto add = [](CopyProfile& sum, const CopyProfile& more) {
    sum = {sum.count + more.count, sum.bytes + more.bytes, sum.seconds + more.seconds};
  };
  add(host_to_device, other.host_to_device);
  add(device_to_host, other.device_to_host);
  return *this;
}

BlockLayout product_layout(const BlockLayout& a, const BlockLayout& b,
                           const MultiplyOptions& options) {
  return detail::layout_of(a, options.a).with_columns_of(detail::layout_of(b, options.b));
}

template <class T>
MultiplyReport multiply(detail::Factor<T> alpha, const BlockMatrix<T>& a, const BlockMatrix<T>& b,
                        detail::Factor<T> beta, BlockMatrix<T>& c, const MultiplyOptions& options) {
  const Region region("multiply");
  const Profile before = profile();
  const auto layouts = detail::match_layouts(a.layout(), b.layout(), c.layout(), options);
  detail::require_factor(c.layout(), beta);
  const int tile = [&] {
    const detail::Operand old(c, Transpose::no);
    return detail::tile_for_product({a, options.a}, {b, options.b},
                                    beta != T{0} || options.keep_pattern ? &old : nullptr, options);
  }();
  return detail::with_copies(
      tile > 1 ? detail::multiply_as_tiles<T>(tile, alpha, a, b, beta, c, options)
               : detail::multiply_as_blocks<T>(layouts, alpha, a, b, beta, c, options),
      before);
}

template <class T>
MultiplyPlan<T>::MultiplyPlan(const BlockMatrix<T>& a, const BlockMatrix<T>& b,
                              const BlockMatrix<T>& c, const MultiplyOptions& options) {
  const Region region("plan multiply");
  detail::require(options.filter == 0, "a filter depends on the values, so a plan cannot have one");
  const auto layouts = detail::match_layouts(a.layout(), b.layout(), c.layout(), options);
  const detail::Factors<T> factors = detail::prepare(layouts, a, b, options);
  const auto start =
      detail::agreed(c.layout().grid(), [&] { return c.local().in(factors.space).pattern; });
  plan_ = std::make_shared<detail::ProductPlan>(
      layouts, options, detail::NormedPattern{factors.left.pattern},
      detail::NormedPattern{factors.right.pattern}, start, detail::kFlopsOfMultiplyAdd<T>);
}

template <class T>
MultiplyReport MultiplyPlan<T>::apply(T alpha, const BlockMatrix<T>& a, const BlockMatrix<T>& b,
                                      T beta, BlockMatrix<T>& c) const {
  const Region region("planned multiply");
  const Profile before = profile();
  const detail::ProductPlan& plan = *plan_;
  const BlockLayout& layout = plan.layouts().result;
  detail::require(c.layout() == layout,
                  "the result does not have the layout that the plan was made for");
  detail::require_factor(layout, beta);
  const detail::Factors<T> factors = detail::prepare(plan.layouts(), a, b, plan.options());
  const auto old = detail::agreed(layout.grid(), [&] {
    detail::LocalMatrix<T> local = c.local().in(factors.space);
    detail::require(have_same_blocks(plan.left(), factors.left.pattern) &&
                        have_same_blocks(plan.right(), factors.right.pattern) &&
                        united(plan.result(), local.pattern).is(plan.result()),
                    "a matrix has other blocks than when the plan was made; make a new plan");
    return local;
  });
  const detail::LocalMatrix<T> result =
      detail::compute(plan, alpha, factors, beta, old, &c != &a && &c != &b);
  c = {layout, detail::agreed(layout.grid(), [&] { return result.in(layout.grid().device()); })};
  return detail::with_copies(plan.report(), before);
}

#define LATKO_INSTANTIATE(T)                                                                  \
  template MultiplyReport multiply(detail::Factor<T>, const BlockMatrix<T>&,                  \
                                   const BlockMatrix<T>&, detail::Factor<T>, BlockMatrix<T>&, \
                                   const MultiplyOptions&);                                   \
  template class MultiplyPlan<T>;
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
