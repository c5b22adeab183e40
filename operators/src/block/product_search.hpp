// Finds the products that make a block of C while the multiply runs, so that no list of them all is
// ever stored. The lanes of a team each match a word of B's column with the same word of A's row.
#pragma once

#include "product_pattern.hpp"
#include "row_bitmaps.hpp"

namespace latko::detail {

/// A block of B, in the order of the columns.
struct alignas(kPackBytes) ColumnEntry {
  std::int64_t offset;
  int row_size;
};

struct ProductIndexView {
  RowBitmapsView left_rows;
  RowBitmapsView right_columns;
  const std::int64_t* left_offset;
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
  ProductIndex(NormedPattern left, const NormedPattern& right, const Pattern& by_columns,
               Pooled<double> thresholds);

  NormedPattern left_;
  Totals right_;
  Pooled<double> thresholds_;
  RowBitmaps left_rows_;
  RowBitmaps right_columns_;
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

/// A word of B's column, the one of A's row that is nearest to it, and the blocks that both have.
struct WordPair {
  const RowWord* left;
  const RowWord* right;
  RowWord::Bits common;

  LATKO_INLINE static WordPair at(const RowWord* right, const RowBitmapsView& left_rows,
                                  const RowOfWords& row) {
    const RowWord* left = left_rows.at_or_near(row, right->index);
    const RowWord a = *left;
    const RowWord b = *right;
    return {left, right, a.index == b.index ? a.bits & b.bits : 0};
  }
};

/// Hands the products that some lanes have found to the whole team, `AtOnce` at a time. A lane gets
/// the one that its number names, modulo that, or else one without depth.
template <int AtOnce, class T, class Visit>
LATKO_INLINE void share_products(const Product<T>& own, bool is_found, Lane lane, Visit& visit) {
  LATKO_UNROLL_BY(1)
  for (LaneMask finders = team_ballot(is_found, lane); finders != 0;) {
    LaneMask rest = finders;
    LATKO_UNROLL
    for (int i = 0; i < AtOnce; ++i) {
      if (i == lane % AtOnce) rest = finders;
      finders &= finders - 1;
    }
    const int finder = rest == 0 ? 0 : lowest_bit(rest);
    const int depth = team_shuffle(own.depth, finder, lane);
    visit(Product<T>{team_shuffle(own.left, finder, lane), team_shuffle(own.right, finder, lane),
                     rest == 0 ? 0 : depth});
  }
}

/// The products that make one block of C.
template <class T>
struct ProductSearch {
  const ProductIndexView& index;
  const T* left;
  const T* right;
  int row;
  int column;
  Lane lane;

  /// All lanes of a team call `visit(product)` for each, by rising inner index.
  template <int AtOnce, class Visit>
  LATKO_INLINE void for_each(Visit& visit) const {
    constexpr int kBatch = kTeamSize > 1 ? kTeamSize : kWordsOfThread;
    const RowOfWords left_row = index.left_rows.row[row];
    const RowOfWords right_column = index.right_columns.row[column];
    if (left_row.count == 0) return;
    const RowWord* words = index.right_columns.word + right_column.start;
    LATKO_UNROLL_BY(1)
    for (int rest = right_column.count; rest > 0; rest -= kBatch, words += kBatch) {
      if constexpr (kTeamSize > 1) {
        match_in_team<AtOnce>(left_row, words, rest, visit);
      } else {
        match_alone(left_row, words, least(rest, kBatch), visit);
      }
    }
  }

 private:
  static constexpr int kWordsOfThread = 32;

  template <int AtOnce, class Visit>
  LATKO_INLINE void match_in_team(const RowOfWords& left_row, const RowWord* words, int count,
                                  Visit& visit) const {
    const RowWord::Bits common =
        lane < count ? WordPair::at(words + lane, index.left_rows, left_row).common : 0;
    for (DealtBits<RowWord::Bits> dealt(common, lane); dealt.next(lane);) {
      // Finding the words again takes fewer registers than keeping them.
      const WordPair pair = WordPair::at(words + dealt.owner, index.left_rows, left_row);
      offer<AtOnce>(pair, dealt.bit, dealt.exists, visit);
    }
  }

  /// Whether a word has a match is a toss of a coin, so neither loop branches on it.
  template <class Visit>
  LATKO_INLINE void match_alone(const RowOfWords& left_row, const RowWord* words, int count,
                                Visit& visit) const {
    WordPair pairs[kWordsOfThread];
    WordPair* end = pairs;
    for (int w = 0; w < count; ++w) {
      *end = WordPair::at(words + w, index.left_rows, left_row);
      end += static_cast<int>(end->common != 0);
    }
    for (WordPair* pair = pairs; pair != end; pair += static_cast<int>(pair->common == 0)) {
      offer<1>(*pair, lowest_bit(pair->common), true, visit);
      pair->common &= pair->common - 1;
    }
  }

  template <int AtOnce, class Visit>
  LATKO_INLINE void offer(const WordPair& pair, int bit, bool exists, Visit& visit) const {
    const std::int64_t a = pair.left->block_at(bit);
    const std::int64_t b = pair.right->block_at(bit);
    const ColumnEntry entry = index.entry[b];
    const bool counts =
        index.threshold == nullptr ||
        !is_negligible(index.left_norm[a], index.entry_norm[b], index.threshold[row]);
    share_products<AtOnce>(
        Product<T>{left + index.left_offset[a], right + entry.offset, entry.row_size},
        exists && counts, lane, visit);
  }
};

}  // namespace latko::detail
