// The rows of a pattern as bitmaps, so that whole words of blocks are united or matched at once.
#pragma once

#include <latko/core/detail/block/block_pattern.hpp>
#include <latko/core/detail/block/team.hpp>

namespace latko::detail {

/// Which of some adjacent block columns a row has. Long runs of empty words are left out.
struct alignas(kTiled ? kPackBytes : 8) RowWord {
  using Bits = std::conditional_t<kTiled, std::uint32_t, std::uint64_t>;
  static constexpr int kBits = 8 * sizeof(Bits);

  Bits bits;
  int index;  ///< the first column over kBits
  std::int64_t first_block;

  LATKO_INLINE std::int64_t block_at(int bit) const {
    return first_block + count_bits(bits & ((Bits{1} << bit) - 1));
  }
};

/// Where the words of a row are.
struct alignas(kPackBytes) RowOfWords {
  std::int64_t start;
  int count;
  int first_index;
};

struct RowBitmapsView {
  const RowOfWords* row;
  const RowWord* word;

  /// For a row that has a word. The indices of its words rise by at least one, which bounds a
  /// position from both sides. Where none is left out, the first guess is right.
  LATKO_INLINE const RowWord* at_or_near(const RowOfWords& in, int wanted) const {
    const RowWord* words = word + in.start;
    int high = least(wanted < in.first_index ? 0 : wanted - in.first_index, in.count - 1);
    const RowWord* found = words + high;
    if (found->index <= wanted) return found;
    for (int low = high - least(high, found->index - wanted);
         low < high && found->index != wanted;) {
      const int middle = (low + high) / 2;
      found = words + middle;
      if (found->index < wanted) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return found;
  }
};

class RowBitmaps {
 public:
  explicit RowBitmaps(const Pattern& pattern);

  RowBitmapsView view() const { return {rows_.data(), words_.data()}; }

 private:
  Pooled<RowOfWords> rows_;
  Pooled<RowWord> words_;
};

}  // namespace latko::detail
