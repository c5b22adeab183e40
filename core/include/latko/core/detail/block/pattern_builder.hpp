// Makes patterns on the device. A team collects the columns of a row in a bitmap of its own, which
// sorts them and drops repeats. The memory depends on the number of columns, and not on how often
// each is marked.
#pragma once

#include <climits>

#include <latko/core/detail/block/block_pattern.hpp>
#include <latko/core/detail/block/team.hpp>

namespace latko::detail {

/// One lane's handle on its team's bitmap. A second level has a bit for each word of the first,
/// so that reading it out skips what is empty. It is all zeros between rows.
class ColumnSet {
 public:
  using Word = unsigned long long;
  static constexpr int kBits = 64;
  static constexpr int kColumnsOfTop = kBits * kBits;

  LATKO_INLINE static int tops_for(int columns) { return columns / kColumnsOfTop + 1; }
  LATKO_INLINE static std::int64_t words_for(int columns) {
    // Whole cache lines, which CPU threads then do not share.
    return std::int64_t{tops_for(columns)} * kBits + std::int64_t{tops_for(columns) + 15} / 16 * 16;
  }

  LATKO_INLINE ColumnSet(Word* words, int columns)
      : words_(words), tops_(words + std::int64_t{tops_for(columns)} * kBits) {}

  LATKO_INLINE bool contains(int column) const {
    return (read(words_ + word_of(column)) & bit_of(column)) != 0;
  }

  LATKO_INLINE void mark(int column) {
    if (!kInGpuCode || !contains(column)) mark_from(column, 1);
  }

  /// Bit i stands for the column `first` + i. They must all lie in one word, and one must be set.
  LATKO_INLINE void mark_from(int first, Word bits) {
    const int word = word_of(first);
    set(words_ + word, bits << (first & (kBits - 1)));
    set(tops_ + word_of(word), bit_of(word));
    first_ = least(first_, word);
    last_ = last_ < word ? word : last_;
  }

  /// Empties the set, and returns its size. Lists the columns in order, unless `out` is null.
  LATKO_INLINE int drain(Lane lane, int* out) {
    team_barrier(lane);
    const auto lower = [](int a, int b) { return least(a, b); };
    const int last = -team_reduce(-last_, lane, lower);
    int count = 0;
    for (int base = word_of(team_reduce(first_, lane, lower)); base * kBits <= last;
         base += kTeamSize) {
      // Each lane reads a word of the second level, and then they share out the words it names.
      const Word used = (base + lane) * kBits <= last ? read(tops_ + base + lane) : 0;
      if (used != 0) tops_[base + lane] = 0;
      for (DealtBits<Word> dealt(used, lane); dealt.next(lane);) {
        count += drain_words((base + dealt.owner) * kBits + dealt.bit, dealt.exists, lane,
                             out == nullptr ? out : out + count);
      }
    }
    team_barrier(lane);
    return count;
  }

 private:
  LATKO_INLINE static int word_of(int index) { return index >> 6; }
  LATKO_INLINE static Word bit_of(int index) { return Word{1} << (index & (kBits - 1)); }

  /// On a GPU it bypasses the L1 cache, which atomics do not update.
  LATKO_INLINE static Word read(const Word* word) {
    return kInGpuCode ? *static_cast<const volatile Word*>(word) : *word;
  }

  LATKO_INLINE static void set(Word* word, Word bits) {
    if constexpr (kInGpuCode) {
      Kokkos::atomic_fetch_or(word, bits);
    } else {
      *word |= bits;
    }
  }

  /// Each lane takes one word.
  LATKO_INLINE int drain_words(int index, bool is_used, Lane lane, int* out) const {
    Word word = is_used ? read(words_ + index) : 0;
    if (is_used) words_[index] = 0;
    const int end = running_sum(count_bits(word), lane);
    for (int place = end - count_bits(word); out != nullptr && word != 0; word &= word - 1)
      out[place++] = index * kBits + lowest_bit(word);
    return team_shuffle(end, kTeamSize - 1, lane);
  }

  Word* words_;
  Word* tops_;
  int first_ = INT_MAX / 2;
  int last_ = -1;
};

/// A row, and the team and lane that mark its columns.
struct RowTeam {
  int row;
  int team;
  Lane lane;
  bool is_first_pass;
};

template <class Source>
struct CollectColumns {
  Source source;
  ColumnSet::Word* bitmaps;
  int teams;
  int rows;
  int columns;
  std::int64_t* row_start;
  // Null in the first pass, which counts:
  int* row;
  int* column;

  LATKO_INLINE void operator()(std::int64_t team, Lane lane) const {
    for (auto i = static_cast<int>(team); i < rows; i += teams) {
      ColumnSet set(bitmaps + team * ColumnSet::words_for(columns), columns);
      source(set, RowTeam{i, static_cast<int>(team), lane, row == nullptr});
      const int count = set.drain(lane, row == nullptr ? nullptr : column + row_start[i]);
      if (row == nullptr) {
        if (lane == 0) row_start[i] = count;
        continue;
      }
      for (int k = lane; k < count; k += kTeamSize) row[row_start[i] + k] = i;
    }
  }
};

/// The number of teams that `build_pattern` uses.
int row_teams(const Frame& frame);

/// Gives a pattern whose `row_start` is complete its other arrays, unfilled.
void allocate_blocks(Pattern& pattern, const std::optional<Totals>& known);
/// Adds the offsets to a pattern whose rows and columns are filled.
void complete_pattern(Pattern& pattern, const std::optional<Totals>& known);

/// `source(set, row_team)` marks the columns of a row. It is called twice for each. If it
/// marks no more than one of the `parts` has, which it all marks, then that is the result.
template <class Source>
Pattern build_pattern(const KernelInfo& kernel, const Frame& frame, const Source& source,
                      const std::optional<Totals>& known = std::nullopt,
                      std::initializer_list<const Pattern*> parts = {}) {
  const Workspace& space = frame.space;
  const int rows = frame.rows->count();
  const int columns = frame.columns->count();
  const int teams = row_teams(frame);
  const std::int64_t words = teams * ColumnSet::words_for(columns);
  const auto bitmaps = space.array<ColumnSet::Word>("row bitmaps", words);
  set_zero_bytes(space, bitmaps.data(), words * sizeof(ColumnSet::Word));

  Pattern pattern{frame, {}, space.array<std::int64_t>("row starts", rows + 1)};
  CollectColumns<Source> collect{source,  bitmaps.data(),           teams,   rows,
                                 columns, pattern.row_start.data(), nullptr, nullptr};
  launch_teams(space, kernel, teams, collect);
  prefix_sum(space, pattern.row_start.data(), rows);
  allocate_blocks(pattern, known);
  for (const Pattern* part : parts) {
    if (part->blocks == pattern.blocks) return *part;
  }
  collect.row = pattern.row.data();
  collect.column = pattern.column.data();
  launch_teams(space, kernel, teams, collect);
  complete_pattern(pattern, known);
  return pattern;
}

LATKO_INLINE void mark_row(ColumnSet& set, const BlockPatternView& pattern, const RowTeam& at) {
  const std::int64_t end = pattern.row_start[at.row + 1];
  for (std::int64_t b = pattern.row_start[at.row] + at.lane; b < end; b += kTeamSize)
    set.mark(pattern.column[b]);
}

/// Whether another pattern has a listed block too.
struct IsInBoth {
  BlockListView list;
  BlockPatternView other;

  LATKO_INLINE bool operator()(std::int64_t b) const {
    return other.find(list.row[b], list.column[b]) >= 0;
  }
};

template <class Predicate>
struct NoteAny {
  Predicate holds;
  std::int64_t* found;

  LATKO_INLINE void operator()(std::int64_t i) const {
    if (holds(i)) *found = i + 1;
  }
};

/// One of the numbers below `count` for which the predicate holds, or −1.
template <class Predicate>
std::int64_t find_any(const Workspace& space, std::int64_t count, const Predicate& holds) {
  const auto found = space.array<std::int64_t>("found", 1);
  set_zero_bytes(space, found.data(), sizeof(std::int64_t));
  launch_in(space, {"check input"}, count, NoteAny<Predicate>{holds, found.data()});
  return space.fetch(found.data(), 1)[0] - 1;
}

template <class Predicate>
struct SetFlags {
  Predicate holds;
  std::int64_t* flag;

  LATKO_INLINE void operator()(std::int64_t i) const { flag[i] = holds(i) ? 1 : 0; }
};

/// The blocks b for which `keep(b)` is true.
template <class Predicate>
Selection select_blocks(const Pattern& pattern, const Predicate& keep) {
  const auto flags = pattern.space.array<std::int64_t>("block flags", pattern.blocks + 1);
  launch_in(pattern.space, {"flag blocks"}, pattern.blocks,
            SetFlags<Predicate>{keep, flags.data()});
  return select_flagged(pattern, flags.data());
}

}  // namespace latko::detail
