#include <latko/operators/detail/block/dense_vectors.hpp>

#include <latko/comms/block_assembly.hpp>
#include <latko/core/detail/block/placed_blocks.hpp>
#include <latko/core/detail/block/team.hpp>
#include <latko/core/detail/device/reduction.hpp>
#include <latko/operators/block_algebra.hpp>

namespace latko {
namespace detail {
namespace {

template <class E>
struct MultiplyVectors {
  // A CPU takes a vector's worth of rows at once, and reads past a block's edge like the multiply.
  static constexpr int kRun = kInGpuCode ? 1 : 8;

  PlacedBlocks<E> a;
  int block_rows;
  std::int64_t rows;
  std::int64_t columns;
  const E* x;
  E* y;
  E factor;

  LATKO_INLINE void operator()(std::int64_t team, int lane) const {
    const std::int64_t row = team % block_rows;
    const std::int64_t vector = team / block_rows;
    const int m = a.row_size[row];
    for (int r = lane * kRun; r < m; r += kTeamSize * kRun) {
      E sums[kRun] = {};
      for (std::int64_t b = a.row_start[row]; b < a.row_start[row + 1]; ++b) {
        const E* in = x + vector * columns + a.first_column[a.column[b]];
        const E* values = a.values + a.offset[b] + r;
        const int n = a.column_size[a.column[b]];
        LATKO_UNROLL_BY(4)
        for (int c = 0; c < n; ++c) {
          LATKO_UNROLL
          for (int k = 0; k < kRun; ++k) sums[k] += values[c * m + k] * in[c];
        }
      }
      LATKO_UNROLL
      for (int k = 0; k < kRun; ++k) {
        if (r + k < m) y[vector * rows + a.first_row[row] + r + k] = factor * sums[k];
      }
    }
  }
};

template <class E>
struct FillWithNoise {
  E* values;

  /// By the mixing function of SplitMix64.
  LATKO_INLINE void operator()(std::int64_t i) const {
    std::uint64_t bits = (static_cast<std::uint64_t>(i) + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    values[i] = static_cast<E>((static_cast<double>(bits >> 41U) + 0.5) * 0x1p-22 - 1);
  }
};

template <class E>
struct CombineVectors {
  static constexpr int kPiece = 128;

  std::int64_t length;
  E* y;
  const E* x;
  const E* z;
  E alpha;
  E beta;
  bool counts;
  PartialSums table;

  LATKO_INLINE void operator()(std::int64_t piece, Lane lane) const {
    double sum = 0;
    for (std::int64_t i = piece * kPiece + lane; i < least(length, (piece + 1) * kPiece);
         i += kTeamSize) {
      y[i] = alpha * y[i] + beta * x[i];
      sum += (conjugated(as_complex(z[i])) * as_complex(y[i])).real();
    }
    sum = team_sum(sum, lane);
    if (lane == 0) table.at(0, 0, static_cast<int>(piece)) = counts ? sum : 0;
  }
};

template <class E>
struct ScaleByVectors {
  PlacedBlocks<E> of;
  const E* left;
  const E* right;

  LATKO_INLINE void operator()(std::int64_t block, int lane) const {
    const int m = of.row_size[of.row[block]];
    const auto count = static_cast<int>(of.offset[block + 1] - of.offset[block]);
    for (int i = lane; i < count; i += kTeamSize) {
      E& value = of.values[of.offset[block] + i];
      if (left != nullptr) value *= left[of.first_row[of.row[block]] + i % m];
      if (right != nullptr) value *= right[of.first_column[of.column[block]] + i / m];
    }
  }
};

}  // namespace

template <class T>
DenseVectors<T>::DenseVectors(BlockGrid grid, std::int64_t length)
    : grid_(std::move(grid)),
      length_(length),
      values_(agreed(grid_, [&] { return grid_.device().array<T>("vectors", length); })) {
  set_zero_bytes(grid_.device(), data(), length * sizeof(T));
}

template <class T>
DenseVectors<T>::DenseVectors(BlockGrid grid, std::int64_t length, const std::vector<T>& values,
                              const char* name)
    : grid_(std::move(grid)), length_(length), values_(agreed(grid_, [&] {
        require(static_cast<std::int64_t>(values.size()) == length,
                "{} must have {} entries on every rank, not {}", name, length, values.size());
        return grid_.device().copy_of("vectors", values.data(), length, Memory::pinned_host);
      })) {}

template <class T>
std::vector<T> DenseVectors<T>::summed_over_ranks() const {
  constexpr std::size_t kMostPerSum = std::size_t{1} << 28U;
  using Wide = std::conditional_t<kIsComplex<T>, T, double>;
  std::vector<T> own = agreed(grid_, [&] { return grid_.device().fetch(data(), length_); });
  if (grid_.communicator().size() == 1) return own;
  std::vector<Wide> sums(own.begin(), own.end());
  for (std::size_t i = 0; i < sums.size(); i += kMostPerSum) {
    grid_.communicator().sum(
        reinterpret_cast<double*>(&sums[i]),
        static_cast<int>(std::min(kMostPerSum, sums.size() - i)) * (kIsComplex<T> ? 2 : 1));
  }
  return {sums.begin(), sums.end()};
}

template <class T>
void DenseVectors<T>::fill_with_noise() const {
  launch_in(grid_.device(), {"noise vector"}, length_, FillWithNoise<Element<T>>{elements(data())});
}

template <class T>
void DenseVectors<T>::set_to_own_product(const LocalMatrix<T>& a, const DenseVectors& x, int count,
                                         double factor) const {
  const Pattern& pattern = a.pattern;
  const double products = static_cast<double>(pattern.values) * count;
  launch_teams(
      pattern.space,
      {"blocks times vectors", (kIsComplex<T> ? 8 : 2) * products, products * sizeof(T)},
      std::int64_t{pattern.rows->count()} * count,
      MultiplyVectors<Element<T>>{placed(a), pattern.rows->count(), pattern.rows->starts().back(),
                                  pattern.columns->starts().back(), elements(x.data()),
                                  elements(data()), static_cast<Element<T>>(factor)});
}

template <class T>
void DenseVectors<T>::set_to_product(const LocalMatrix<T>& a, const DenseVectors& x,
                                     double factor) const {
  set_to_own_product(a, x, 1, factor);
  if (grid_.communicator().size() == 1) return;
  Workspace::transfer(data(), Memory::device, summed_over_ranks().data(), Memory::pinned_host,
                      length_ * sizeof(T));
}

template <class T>
double DenseVectors<T>::combine(double alpha, double beta, const DenseVectors& x,
                                const DenseVectors& z) const {
  using Kernel = CombineVectors<Element<T>>;
  const auto pieces = static_cast<int>(length_ / Kernel::kPiece + 1);
  // All ranks have the same terms, so the first alone counts them.
  launch_teams(grid_.device(), {"combine vectors"}, pieces,
               Kernel{length_, elements(data()), elements(x.data()), elements(z.data()),
                      static_cast<Element<T>>(alpha), static_cast<Element<T>>(beta),
                      grid_.communicator().rank() == 0, grid_.reduction().begin(1, 1, pieces)});
  return *grid_.reduction().finish(1);
}

template class DenseVectors<float>;
template class DenseVectors<double>;
template class DenseVectors<std::complex<double>>;

}  // namespace detail

template <class T>
std::vector<T> multiply_vectors(const BlockMatrix<T>& a, const std::vector<T>& x, int count,
                                Transpose op) {
  detail::require(count >= 0, "there cannot be {} vectors", count);
  const BlockLayout layout = (op == Transpose::no ? a.layout() : a.layout().transposed()).general();
  const detail::DenseVectors<T> in(layout.grid(), layout.columns() * count, x, "the vectors");
  const detail::DenseVectors<T> out(layout.grid(), layout.rows() * count);
  out.set_to_own_product(detail::local_on(layout, a, op), in, count);
  return out.summed_over_ranks();
}

template <class T>
void scale(BlockMatrix<T>& matrix, const std::vector<T>& left, const std::vector<T>& right) {
  const BlockLayout& layout = matrix.layout();
  const Transpose mirror = detail::mirror_of<T>(layout.symmetry());
  const auto is_image = [&](T x, T y) {
    return mirror == Transpose::conjugate ? std::conj(x) == std::complex<decltype(std::abs(y))>(y)
                                          : x == y;
  };
  layout.grid().communicator().agree([&] {
    detail::require(mirror == Transpose::no ||
                        std::equal(left.begin(), left.end(), right.begin(), right.end(), is_image),
                    "these factors would break the matrix's symmetry; give the same for both "
                    "sides{}, or store it as general",
                    mirror == Transpose::conjugate ? ", conjugated for one" : "");
  });
  const detail::DenseVectors<T> of_rows(layout.grid(), left.empty() ? 0 : layout.rows(), left,
                                        "the factors of the rows");
  const detail::DenseVectors<T> of_columns(layout.grid(), right.empty() ? 0 : layout.columns(),
                                           right, "the factors of the columns");
  launch_teams(layout.grid().device(), {"scale by vectors"}, matrix.local().pattern.blocks,
               detail::ScaleByVectors<detail::Element<T>>{
                   detail::placed(matrix.local_to_change()),
                   left.empty() ? nullptr : detail::elements(of_rows.data()),
                   right.empty() ? nullptr : detail::elements(of_columns.data())});
  mirror_diagonal_blocks(matrix.local(), mirror);
}

#define LATKO_INSTANTIATE(T)                                                                  \
  template std::vector<T> multiply_vectors(const BlockMatrix<T>&, const std::vector<T>&, int, \
                                           Transpose);                                        \
  template void scale(BlockMatrix<T>&, const std::vector<T>&, const std::vector<T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
