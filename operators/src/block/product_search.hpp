// Finds the products that make a block of C while the multiply runs, so that no list of them all is
// ever stored. The lanes of a team each take a block of B's column, and look it up in a bitmap of
// A's row.
#pragma once

#include <latko/core/detail/block/team.hpp>

#include "product_pattern.hpp"

namespace latko::detail {

/// Which of 32 adjacent block columns a row of A has. Long runs of empty words are left out.
struct alignas(16) RowWord {
  static constexpr unsigned kBits = 32;

  std::uint32_t bits;
  int index;  ///< the first column over 32
  std::int64_t first_block;
};

struct alignas(16) ColumnEntry {
  std::int64_t offset;
  int row;
  int row_size;
};

struct ProductIndexView {
  const std::int64_t* word_start;
  const RowWord* word;
  const std::int64_t* left_offset;
  const std::int64_t* entry_start;
  const ColumnEntry* entry;
  // Null without a filter:
  const double* threshold;
  const double* left_norm;
  const double* entry_norm;
};

/// A by rows and B by columns, for one pair of panels.
class ProductIndex {
 public:
  ProductIndex(NormedPattern left, const NormedPattern& right, Pooled<double> thresholds);

  const Pattern& left() const { return left_.pattern; }
  const Totals& right() const { return right_; }
  ProductIndexView view() const;

 private:
  NormedPattern left_;
  Totals right_;
  Pooled<double> thresholds_;
  Pooled<std::int64_t> word_start_;
  Pooled<RowWord> words_;
  Pooled<std::int64_t> entry_start_;
  Pooled<ColumnEntry> entries_;
  Pooled<double> entry_norms_;
};

/// The numeric phase: c = factor × left × right, or c += that, on the blocks that c has.
template <class T>
void multiply_blocks(const LocalMatrix<T>& c, const ProductIndex& index, const T* left,
                     const T* right, double factor, bool adds, double flops);

template <class T>
struct Product {
  const T* left;
  const T* right;
  int depth;
};

/// The words of a row, which has at least one.
struct RowBitmap {
  const RowWord* words;
  int last;
  int first_index;

  /// The indices of the words rise by at least one, which bounds a position from both sides. Where
  /// none is left out, the first guess is right.
  LATKO_INLINE RowWord at_or_near(int wanted) const {
    int high = least(wanted < first_index ? 0 : wanted - first_index, last);
    RowWord word = words[high];
    if (word.index <= wanted || high == 0) return word;
    for (int low = high - least(high, word.index - wanted); low < high && word.index != wanted;) {
      const int middle = (low + high) / 2;
      word = words[middle];
      if (word.index < wanted) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return word;
  }
};

/// All lanes of a team call `visit(product)` for each product, by rising inner index.
template <class T, class Visit>
LATKO_INLINE void for_each_product(const ProductIndexView& index, const T* left, const T* right,
                                   int row, int column, Lane lane, Visit& visit) {
  const RowWord* words = index.word + index.word_start[row];
  const auto word_count = static_cast<int>(index.word_start[row + 1] - index.word_start[row]);
  std::int64_t position = index.entry_start[column] + lane;
  auto remaining = static_cast<int>(index.entry_start[column + 1] - index.entry_start[column]);
  if (word_count == 0) return;
  const RowBitmap bitmap{words, word_count - 1, words[0].index};
  for (; remaining > 0; remaining -= kTeamSize, position += kTeamSize) {
    const ColumnEntry entry = index.entry[lane < remaining ? position : 0];
    const auto wanted = static_cast<int>(entry.row / RowWord::kBits);
    const RowWord word = bitmap.at_or_near(wanted);
    // The entry's bit is now the highest, and those of the blocks before it are below.
    const std::uint32_t bits = word.bits << (RowWord::kBits - 1 - entry.row % RowWord::kBits);
    bool is_found = lane < remaining && word.index == wanted && bits >> (RowWord::kBits - 1) != 0;
    Product<T> own{left, right + entry.offset, entry.row_size};
    if (is_found) {
      const std::int64_t block = word.first_block + (count_bits(bits) - 1);
      own.left += index.left_offset[block];
      if (index.threshold != nullptr)
        is_found = !is_negligible(index.left_norm[block], index.entry_norm[position],
                                  index.threshold[row]);
    }
    LATKO_UNROLL_BY(1)
    for (LaneMask finders = team_ballot(is_found, lane); finders != 0; finders &= finders - 1) {
      const int finder = lowest_bit(finders);
      visit(Product<T>{team_shuffle(own.left, finder, lane), team_shuffle(own.right, finder, lane),
                       team_shuffle(own.depth, finder, lane)});
    }
  }
}

}  // namespace latko::detail
