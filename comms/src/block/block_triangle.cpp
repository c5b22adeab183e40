#include <latko/comms/detail/block/block_triangle.hpp>

#include <latko/core/detail/block/block_element.hpp>
#include <latko/core/detail/block/block_sums.hpp>
#include <latko/core/detail/block/pattern_builder.hpp>

namespace latko::detail {
namespace {

const char* name_of(Transpose mirror) {
  return mirror == Transpose::conjugate ? "Hermitian" : "symmetric";
}

template <class E>
struct IsLopsided {
  BlockView<const E> of;
  bool conjugates;
  double rounding;
  double typical;  // the norm of a row of blocks, and the unit of the sums

  LATKO_INLINE bool operator()(std::int64_t block) const {
    if (of.row[block] != of.column[block]) return false;
    const E* values = of.values + of.offset[block];
    const int m = of.row_size[of.row[block]];
    double size = 1;
    double defect = 0;
    for (int c = 0; c < m; ++c) {
      for (int r = 0; r < m; ++r) {
        const E image = conjugates ? conjugated(values[c + r * m]) : values[c + r * m];
        size += squared_modulus(image / typical);
        defect += squared_modulus((values[r + c * m] - image) / typical) / 4;
      }
    }
    return defect > rounding * size;
  }
};

}  // namespace

template <class T>
LocalMatrix<T> whole_of(const BlockLayout& layout, const LocalMatrix<T>& upper, Transpose mirror) {
  // On one rank, the lower triangle need not be laid out by itself.
  const bool is_alone = layout.grid().communicator().size() == 1;
  const LocalMatrix<T> lower = is_alone ? upper : deliver(layout, upper, mirror);
  const BlockListView images = is_alone ? lower.pattern.list().mirrored() : lower.pattern.list();
  return agreed(layout.grid(), [&] {
    auto whole = LocalMatrix<T>::on(united(upper.pattern, images));
    scatter(whole, images, lower.values.data(), {1, is_alone ? mirror : Transpose::no});
    scatter(whole, upper.pattern.list(), upper.values.data());
    return whole;
  });
}

template <class T>
LocalMatrix<T> triangle_of(const BlockLayout& layout, const LocalMatrix<T>& whole, Transpose mirror,
                           const char* name) {
  const BlockGrid& grid = layout.grid();
  const LocalMatrix<T> image = deliver(layout, whole, mirror);
  const Pattern upper = agreed(grid, [&] {
    return select_band(united(whole.pattern, image.pattern), 0, kMostBlockRows).pattern;
  });
  const auto half = [&](double sign) {
    return agreed(grid, [&] { return combined_on<T>(upper, 0.5, whole, 0.5 * sign, image); });
  };
  if (name == nullptr) return half(1);
  const double defect = norm_of(grid, half(-1), mirror);
  LocalMatrix<T> triangle = half(1);
  const double size = std::hypot(norm_of(grid, triangle, mirror), defect);
  require(std::isfinite(size), "{} holds a value that is too large or not a number", name);
  require(defect <= std::sqrt(kRounding<T>) * size,
          "{} is not {}: the part that changes sign is {:.2g} of its norm; if only one triangle is "
          "given, declare it as that",
          name, name_of(mirror), defect / size);
  return triangle;
}

template <class T>
void settle_diagonal_blocks(const BlockLayout& layout, const LocalMatrix<T>& triangle) {
  const Transpose mirror = mirror_of<T>(layout.symmetry());
  if (mirror == Transpose::no) return;
  const Pattern& pattern = triangle.pattern;
  const double typical =
      norm_of(layout.grid(), triangle) / std::sqrt(std::max(pattern.rows->count(), 1));
  if (typical == 0) return;
  layout.grid().communicator().agree([&] {
    const std::int64_t found =
        find_any(pattern.space, pattern.blocks,
                 IsLopsided<Element<T>>{read_view(triangle), mirror == Transpose::conjugate,
                                        kRounding<T>, typical});
    if (found < 0) return;
    throw InputError(formatted("{} is not {}; a block on the diagonal is given whole",
                               name_of_block(pattern.space, pattern.list(), found),
                               name_of(mirror)));
  });
  mirror_diagonal_blocks(triangle, mirror);
}

#define LATKO_INSTANTIATE(T)                                                                \
  template LocalMatrix<T> whole_of(const BlockLayout&, const LocalMatrix<T>&, Transpose);   \
  template LocalMatrix<T> triangle_of(const BlockLayout&, const LocalMatrix<T>&, Transpose, \
                                      const char*);                                         \
  template void settle_diagonal_blocks(const BlockLayout&, const LocalMatrix<T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
