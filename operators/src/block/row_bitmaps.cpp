#include "row_bitmaps.hpp"

namespace latko::detail {
namespace {

// A word and the empty ones before it take at most this many places.
constexpr int kLongestRun = 3;

/// Each row has room for the most words that it could need, so no row waits for another.
struct FillWords {
  BlockPatternView pattern;
  RowOfWords* rows;
  RowWord* words;
  std::int64_t room;  // of every row, or zero if that goes by its blocks

  LATKO_INLINE int word_of(std::int64_t block) const {
    return static_cast<int>(static_cast<unsigned>(pattern.column[block]) / RowWord::kBits);
  }

  LATKO_INLINE RowWord word_from(std::int64_t first, std::int64_t end) const {
    RowWord word{0, word_of(first), first};
    for (std::int64_t b = first; b < end && word_of(b) == word.index; ++b)
      word.bits |= RowWord::Bits{1} << (pattern.column[b] & (RowWord::kBits - 1));
    return word;
  }

  LATKO_INLINE void operator()(std::int64_t i, Lane lane) const {
    const std::int64_t begin = pattern.row_start[i];
    const std::int64_t end = pattern.row_start[i + 1];
    RowOfWords row{room > 0 ? i * room : kLongestRun * begin, 0, begin < end ? word_of(begin) : 0};
    for (std::int64_t b = begin + lane; b - lane < end; b += kTeamSize) {
      const int gap = b >= end ? 0 : b == begin ? 1 : word_of(b) - word_of(b - 1);
      const int run = gap > kLongestRun ? 1 : gap;
      const int places = row.count + running_sum(run, lane);
      for (int back = 0; back < run; ++back) {
        words[row.start + places - 1 - back] =
            back == 0 ? word_from(b, end) : RowWord{0, word_of(b) - back, b};
      }
      row.count = team_shuffle(places, kTeamSize - 1, lane);
    }
    if (lane == 0) rows[i] = row;
  }
};

}  // namespace

RowBitmaps::RowBitmaps(const Pattern& pattern) {
  const int rows = pattern.rows->count();
  const std::int64_t full_row = pattern.columns->count() / RowWord::kBits + 1;
  const std::int64_t room = std::min(full_row * rows, kLongestRun * pattern.blocks);
  rows_ = pattern.space.array<RowOfWords>("word starts", rows);
  words_ = pattern.space.array<RowWord>("row words", room);
  launch_teams(pattern.space, {"fill words"}, rows,
               FillWords{pattern.view(), rows_.data(), words_.data(),
                         room == full_row * rows ? full_row : 0});
}

}  // namespace latko::detail
