#include "product_search.hpp"

namespace latko::detail {
namespace {

// A word and the empty ones before it take at most this many places.
constexpr int kLongestRun = 3;

LATKO_INLINE int word_of(int column) { return column / static_cast<int>(RowWord::kBits); }

void make_words(const Pattern& left, std::int64_t* word_start, RowWord* word) {
  const Workspace& space = left.space;
  const BlockPatternView a = left.view();
  const auto places = space.array<std::int64_t>("word places", a.blocks + 1);
  std::int64_t* const place = places.data();
  launch_in(
      space, {"find words"}, a.blocks, LATKO_LAMBDA(std::int64_t b) {
        const int run = b == 0 || a.row[b] != a.row[b - 1]
                            ? 1
                            : word_of(a.column[b]) - word_of(a.column[b - 1]);
        place[b] = run > kLongestRun ? 1 : run;
      });
  prefix_sum(space, place, a.blocks);
  launch_in(
      space, {"word starts"}, left.rows->count() + 1,
      LATKO_LAMBDA(std::int64_t i) { word_start[i] = place[a.row_start[i]]; });
  launch_in(
      space, {"fill words"}, a.blocks, LATKO_LAMBDA(std::int64_t first) {
        const std::int64_t end = place[first + 1];
        if (end == place[first]) return;
        RowWord own{0, word_of(a.column[first]), first};
        for (std::int64_t b = first; b < a.blocks && place[b + 1] == end; ++b)
          own.bits |= 1U << (a.column[b] % RowWord::kBits);
        for (std::int64_t i = end - 1; i >= place[first]; --i, own = {0, own.index - 1, first})
          word[i] = own;
      });
}

void make_entries(const NormedPattern& right, const Pattern& by_columns, ColumnEntry* entry,
                  double* entry_norm) {
  const BlockPatternView b = right.pattern.view();
  const BlockPatternView mirror = by_columns.view();
  const double* const norm = right.norms.data();
  launch_in(
      by_columns.space, {"column entries"}, b.blocks, LATKO_LAMBDA(std::int64_t block) {
        const int k = b.row[block];
        const std::int64_t place = mirror.find(b.column[block], k);
        entry[place] = {b.offset[block], k, b.row_size[k]};
        if (norm != nullptr) entry_norm[place] = norm[block];
      });
}

}  // namespace

ProductIndex::ProductIndex(NormedPattern left, const NormedPattern& right,
                           Pooled<double> thresholds)
    : left_(std::move(left)), right_(right.pattern), thresholds_(std::move(thresholds)) {
  const Workspace& space = right.pattern.space;
  word_start_ = space.array<std::int64_t>("word starts", left_.pattern.rows->count() + 1);
  const std::int64_t words_of_full_row = word_of(left_.pattern.columns->count()) + 1;
  words_ =
      space.array<RowWord>("row words", std::min(kLongestRun * left_.pattern.blocks,
                                                 words_of_full_row * left_.pattern.rows->count()));
  make_words(left_.pattern, word_start_.data(), words_.data());

  const Pattern by_columns =
      pattern_of(right.pattern.mirrored(), right.pattern.list().mirrored(), right_);
  entry_start_ = by_columns.row_start;
  entries_ = space.array<ColumnEntry>("column entries", right_.blocks);
  if (right.norms.data() != nullptr)
    entry_norms_ = space.array<double>("block norms", right_.blocks);
  make_entries(right, by_columns, entries_.data(), entry_norms_.data());
}

ProductIndexView ProductIndex::view() const {
  return {word_start_.data(), words_.data(),      left().offset.data(), entry_start_.data(),
          entries_.data(),    thresholds_.data(), left_.norms.data(),   entry_norms_.data()};
}

}  // namespace latko::detail
