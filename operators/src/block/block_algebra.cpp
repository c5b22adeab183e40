// Copies, sums and products of matrices, element by element.

#include <latko/operators/block_algebra.hpp>

#include <latko/comms/block_assembly.hpp>
#include <latko/core/detail/block/block_element.hpp>
#include <latko/core/detail/block/pattern_builder.hpp>

namespace latko {
namespace detail {
namespace {

template <class To, class From>
struct ConvertValues {
  To* out;
  const From* in;
  bool takes_imaginary;

  LATKO_INLINE void operator()(std::int64_t i) const {
    const Kokkos::complex<double> value = as_complex(in[i]);
    out[i] = static_cast<To>(takes_imaginary ? value.imag() : value.real());
  }
};

template <class To, class From>
BlockMatrix<To> part_as(const BlockLayout& layout, const LocalMatrix<From>& matrix,
                        bool takes_imaginary) {
  const Pattern& pattern = matrix.pattern;
  const auto result = agreed(layout.grid(), [&] { return LocalMatrix<To>::on(pattern); });
  launch_in(pattern.space, {"convert blocks"}, pattern.values,
            ConvertValues<Element<To>, Element<From>>{
                elements(result.values.data()), elements(matrix.values.data()), takes_imaginary});
  return {layout, result};
}

template <class E>
struct MultiplyElements {
  BlockView<E> out;
  BlockView<const E> a;
  BlockView<const E> b;

  LATKO_INLINE void operator()(std::int64_t block, int lane) const {
    const E* x = values_like(a, out, block);
    const E* y = values_like(b, out, block);
    if (x == nullptr || y == nullptr) return;
    const auto count = static_cast<int>(out.offset[block + 1] - out.offset[block]);
    for (int i = lane; i < count; i += kTeamSize) out.values[out.offset[block] + i] = x[i] * y[i];
  }
};

}  // namespace
}  // namespace detail

template <class T>
void copy(BlockMatrix<T>& target, const BlockMatrix<T>& source, const CopyOptions& options) {
  const BlockLayout layout = target.layout();
  if (!options.keep_pattern) {
    target = redistributed(source, layout, options.op);
    return;
  }
  const detail::LocalMatrix<T> values = detail::local_on(layout, source, options.op);
  target = {layout, detail::agreed(layout.grid(),
                                   [&] { return spread_over(target.local().pattern, 1, values); })};
}

template <class To, class From>
BlockMatrix<To> converted(const BlockMatrix<From>& matrix) {
  BlockMatrix<To> result = detail::part_as<To>(matrix.layout(), matrix.local(), false);
  if constexpr (sizeof(To) < sizeof(From)) {
    detail::require(
        std::isfinite(largest_element(result)) || !std::isfinite(largest_element(matrix)),
        "an element is too large for single precision");
  }
  return result;
}

BlockMatrix<double> real_part(const ComplexBlockMatrix& matrix) {
  return detail::part_as<double>(matrix.layout(), matrix.local(), false);
}

BlockMatrix<double> imaginary_part(const ComplexBlockMatrix& matrix) {
  const BlockLayout layout = matrix.layout().general();
  return detail::part_as<double>(layout, detail::local_on(layout, matrix), true);
}

template <class T>
BlockMatrix<T> combination(detail::Factor<T> alpha, const BlockMatrix<T>& a, detail::Factor<T> beta,
                           const BlockMatrix<T>& b) {
  detail::require_factor(a.layout(), alpha);
  detail::require_factor(a.layout(), beta);
  const detail::LocalMatrix<T> other = detail::local_on(a.layout(), b);
  return {a.layout(), detail::agreed(a.layout().grid(), [&] {
            return combined_on(united(a.local().pattern, other.pattern), alpha, a.local(), beta,
                               other);
          })};
}

void add(std::complex<double> alpha, ComplexBlockMatrix& a, std::complex<double> beta,
         const BlockMatrix<double>& b) {
  // A real triangle has either symmetry.
  const bool are_triangles =
      a.layout().symmetry() != Symmetry::general && b.layout().symmetry() != Symmetry::general;
  add(alpha, a, beta,
      detail::part_as<std::complex<double>>(
          are_triangles ? b.layout().with_symmetry(a.layout().symmetry()) : b.layout(), b.local(),
          false));
}

template <class T>
BlockMatrix<T> hadamard_product(const BlockMatrix<T>& a, const BlockMatrix<T>& b) {
  const bool are_alike =
      detail::mirror_of<T>(a.layout().symmetry()) == detail::mirror_of<T>(b.layout().symmetry());
  const BlockLayout layout = are_alike ? a.layout() : a.layout().general();
  const detail::LocalMatrix<T> x = detail::local_on(layout, a);
  const detail::LocalMatrix<T> y = detail::local_on(layout, b);
  const auto product = detail::agreed(layout.grid(), [&] {
    return detail::LocalMatrix<T>::on(
        select_blocks(x.pattern, detail::IsInBoth{x.pattern.list(), y.pattern.view()}).pattern);
  });
  launch_teams(
      product.pattern.space, {"multiply elements"}, product.pattern.blocks,
      detail::MultiplyElements<detail::Element<T>>{view_of(product), read_view(x), read_view(y)});
  // A complex product may round its two halves differently.
  mirror_diagonal_blocks(product, detail::mirror_of<T>(layout.symmetry()));
  return {layout, product};
}

template <class T>
void scale(BlockMatrix<T>& matrix, detail::Factor<T> factor) {
  detail::require_factor(matrix.layout(), factor);
  scale_values(matrix.local_to_change(), factor, matrix.local());
}

template <class T>
void filter(BlockMatrix<T>& matrix, double threshold) {
  detail::require(threshold >= 0, "the filter must be 0 or positive, not {}", threshold);
  matrix = {matrix.layout(), detail::agreed(matrix.layout().grid(),
                                            [&] { return filtered(matrix.local(), threshold); })};
}

#define LATKO_INSTANTIATE(T)                                                                       \
  template void copy(BlockMatrix<T>&, const BlockMatrix<T>&, const CopyOptions&);                  \
  template BlockMatrix<T> converted(const BlockMatrix<float>&);                                    \
  template BlockMatrix<T> converted(const BlockMatrix<double>&);                                   \
  template BlockMatrix<T> combination(detail::Factor<T>, const BlockMatrix<T>&, detail::Factor<T>, \
                                      const BlockMatrix<T>&);                                      \
  template BlockMatrix<T> hadamard_product(const BlockMatrix<T>&, const BlockMatrix<T>&);          \
  template void scale(BlockMatrix<T>&, detail::Factor<T>);                                         \
  template void filter(BlockMatrix<T>&, double);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
