#include "product_pattern.hpp"

#include <latko/core/detail/block/pattern_builder.hpp>

#include "row_bitmaps.hpp"

namespace latko::detail {
namespace {

using Count = unsigned long long;

/// Adds to a table. Consecutive amounts for one entry are summed first, which saves atomics. On a
/// CPU each team has a table of its own.
class Tally {
 public:
  LATKO_INLINE explicit Tally(Count* table) : table_(table) {}

  LATKO_INLINE void add(int entry, Count amount) {
    if (entry != entry_) flush();
    entry_ = entry;
    held_ += amount;
  }

  LATKO_INLINE void flush() {
    if (held_ == 0) return;
    if constexpr (kInGpuCode) {
      Kokkos::atomic_fetch_add(table_ + entry_, held_);
    } else {
      table_[entry_] += held_;
    }
    held_ = 0;
  }

 private:
  Count* table_;
  int entry_ = 0;
  Count held_ = 0;
};

/// The multiply-adds of each triple of size classes, in a table for each of some teams.
struct FlopTables {
  const int* m_class;
  const int* k_class;
  const int* n_class;
  int k_classes;
  int n_classes;
  Count* data;
  int count;
  int stride;

  LATKO_INLINE Tally tally_of(int team) const {
    return Tally(data + std::int64_t{team % count} * stride);
  }
  LATKO_INLINE int first_entry(int row, int inner_class) const {
    return (m_class[row] * k_classes + inner_class) * n_classes;
  }
};

/// Marks the products block by block, as some of them do not count.
struct ProductColumns {
  BlockPatternView left;
  BlockPatternView right;
  BlockPatternView start;
  const double* left_norm;
  const double* right_norm;
  const double* threshold;
  bool keep;
  bool is_triangle;
  FlopTables tables;

  /// A block A(i, k), and the row k of B that it multiplies.
  struct RightRow {
    std::int64_t begin;
    std::int64_t end;
    double norm;
    int inner_class;
    int inner_size;

    LATKO_INLINE RightRow from_lane(int source, Lane lane) const {
      const auto theirs = [&](auto value) { return team_shuffle(value, source, lane); };
      return {theirs(begin), theirs(end), theirs(norm), theirs(inner_class), theirs(inner_size)};
    }
  };

  template <bool Counts>
  LATKO_INLINE void mark_row_of(const RightRow& right_row, ColumnSet& set, Tally& tally,
                                const RowTeam& at) const {
    const bool filters = threshold != nullptr;
    const double limit = filters ? threshold[at.row] : 0;
    const int entries = tables.first_entry(at.row, right_row.inner_class);
    const Count area = static_cast<Count>(left.row_size[at.row]) * right_row.inner_size;
    for (std::int64_t b = right_row.begin + at.lane; b < right_row.end; b += kTeamSize) {
      const int j = right.column[b];
      if (is_triangle && j < at.row) continue;
      if (filters && is_negligible(right_row.norm, right_norm[b], limit)) continue;
      if (keep && !set.contains(j)) continue;
      set.mark(j);
      if constexpr (Counts) tally.add(entries + tables.n_class[j], area * right.column_size[j]);
    }
  }

  template <bool Counts>
  LATKO_INLINE void mark_products(ColumnSet& set, const RowTeam& at) const {
    Tally tally = tables.tally_of(at.team);
    const std::int64_t row_end = left.row_start[at.row + 1];
    // Each lane looks up one row of B, so that the latencies of their loads overlap.
    for (std::int64_t first = left.row_start[at.row]; first < row_end; first += kTeamSize) {
      const std::int64_t a = least(first + at.lane, row_end - 1);
      const int k = left.column[a];
      const RightRow own{right.row_start[k], right.row_start[k + 1],
                         threshold != nullptr ? left_norm[a] : 0, tables.k_class[k],
                         left.column_size[k]};
      for (int m = 0; m < kTeamSize && first + m < row_end; ++m)
        mark_row_of<Counts>(own.from_lane(m, at.lane), set, tally, at);
    }
    tally.flush();
  }

  LATKO_INLINE void operator()(ColumnSet& set, const RowTeam& at) const {
    mark_row(set, start, at);
    team_barrier(at.lane);
    if (at.is_first_pass) {
      mark_products<true>(set, at);
    } else if (!keep) {
      mark_products<false>(set, at);
    }
  }
};

/// Where every product counts, a row of C is the union of rows of B, which is taken word by word.
struct UnitedRows {
  BlockPatternView left;
  RowBitmapsView right;
  BlockPatternView start;
  const Count* widths;  // of each row of B, in the columns of each class
  FlopTables tables;

  LATKO_INLINE void count_flops(const RowTeam& at) const {
    Tally tally = tables.tally_of(at.team);
    for (int n = 0; n < tables.n_classes; ++n) {
      for (std::int64_t a = left.row_start[at.row] + at.lane; a < left.row_start[at.row + 1];
           a += kTeamSize) {
        const int k = left.column[a];
        tally.add(tables.first_entry(at.row, tables.k_class[k]) + n,
                  widths[std::int64_t{k} * tables.n_classes + n] * left.row_size[at.row] *
                      left.column_size[k]);
      }
    }
    tally.flush();
  }

  LATKO_INLINE void operator()(ColumnSet& set, const RowTeam& at) const {
    mark_row(set, start, at);
    if (at.is_first_pass) count_flops(at);
    // A lane often meets the same word in row after row, and then marks it only once.
    RowWord held{};
    const std::int64_t row_end = left.row_start[at.row + 1];
    for (std::int64_t first = left.row_start[at.row]; first < row_end; first += kTeamSize) {
      const RowOfWords own = right.row[left.column[least(first + at.lane, row_end - 1)]];
      for (int m = 0; m < kTeamSize && first + m < row_end; ++m) {
        const RowWord* words = right.word + team_shuffle(own.start, m, at.lane);
        const int count = team_shuffle(own.count, m, at.lane);
        for (int w = at.lane; w < count; w += kTeamSize) {
          const RowWord word = words[w];
          if (word.index != held.index) mark(set, held);
          held.index = word.index;
          held.bits |= word.bits;
        }
      }
    }
    mark(set, held);
  }

  LATKO_INLINE static void mark(ColumnSet& set, RowWord& word) {
    if (word.bits != 0) set.mark_from(word.index * RowWord::kBits, word.bits);
    word.bits = 0;
  }
};

Pooled<Count> row_widths(const Pattern& right, const FlopTables& tables) {
  const std::int64_t count = std::int64_t{right.rows->count()} * tables.n_classes;
  auto widths = right.space.array<Count>("row widths", count);
  Count* const width = widths.data();
  const BlockPatternView b = right.view();
  launch_teams(
      right.space, {"row widths"}, count, LATKO_LAMBDA(std::int64_t item, Lane lane) {
        const std::int64_t k = item / tables.n_classes;
        const auto wanted = static_cast<int>(item - k * tables.n_classes);
        Count sum = 0;
        for (std::int64_t block = b.row_start[k] + lane; block < b.row_start[k + 1];
             block += kTeamSize) {
          const int j = b.column[block];
          sum += tables.n_class[j] == wanted ? b.column_size[j] : 0;
        }
        sum = team_sum(sum, lane);
        if (lane == 0) width[item] = sum;
      });
  return widths;
}

Pooled<double> row_thresholds(const Pattern& left, double filter) {
  auto thresholds = left.space.array<double>("row thresholds", left.rows->count());
  double* const threshold = thresholds.data();
  const std::int64_t* const start = left.row_start.data();
  launch_in(
      left.space, {"row thresholds"}, left.rows->count(), LATKO_LAMBDA(std::int64_t i) {
        const std::int64_t blocks = start[i + 1] - start[i];
        threshold[i] = blocks > 0 ? filter / static_cast<double>(blocks) : 0;
      });
  return thresholds;
}

std::vector<double> add_tables(const Workspace& space, Count* tables, int count, int stride,
                               int entries) {
  launch_teams(
      space, {"add tables"}, entries, LATKO_LAMBDA(std::int64_t entry, Lane lane) {
        Count sum = 0;
        for (int i = lane; i < count; i += kTeamSize)
          sum += tables[std::int64_t{i} * stride + entry];
        sum = team_sum(sum, lane);
        if (lane == 0) tables[entry] = sum;
      });
  const std::vector<Count> sums = space.fetch(tables, entries);
  return {sums.begin(), sums.end()};
}

int classes_of(const BlockLayout::SharedAxis& axis) {
  return static_cast<int>(axis->class_sizes().size());
}

}  // namespace

ProductPattern product_pattern(const NormedPattern& left, const NormedPattern& right,
                               const Pattern& start, double filter, bool keep, bool is_triangle) {
  const Workspace& space = start.space;
  const BlockLayout::SharedAxis& inner = left.pattern.columns;
  const int entries = classes_of(start.rows) * classes_of(inner) * classes_of(start.columns);
  const int stride = entries / 16 * 16 + 16;
  constexpr int kMostOnGpu = 1 << 20U;
  const int count =
      space.runs_gpu_code() ? std::min(row_teams(start), kMostOnGpu / stride) : row_teams(start);
  const auto tables = space.array<Count>("flop tables", std::int64_t{count} * stride);
  set_zero_bytes(space, tables.data(), sizeof(Count) * count * stride);

  const Pooled<double> thresholds =
      left.norms.data() == nullptr ? Pooled<double>{} : row_thresholds(left.pattern, filter);
  const int block_bytes = left.norms.data() == nullptr ? sizeof(int) : sizeof(int) + sizeof(double);
  const double bytes =
      static_cast<double>(left.pattern.blocks + right.pattern.blocks) * block_bytes;
  const FlopTables flops{start.rows->view(space).size_class,
                         inner->view(space).size_class,
                         start.columns->view(space).size_class,
                         classes_of(inner),
                         classes_of(start.columns),
                         tables.data(),
                         count,
                         stride};
  const auto build = [&](const auto& source) {
    const Pattern pattern =
        build_pattern({"block symbolic", 0, bytes}, start, source, std::nullopt, {&start});
    return ProductPattern{pattern, thresholds,
                          add_tables(space, tables.data(), count, stride, entries)};
  };
  if (thresholds.data() != nullptr || keep || is_triangle) {
    return build(ProductColumns{left.pattern.view(), right.pattern.view(), start.view(),
                                left.norms.data(), right.norms.data(), thresholds.data(), keep,
                                is_triangle, flops});
  }
  const RowBitmaps right_rows(right.pattern);
  const Pooled<Count> widths = row_widths(right.pattern, flops);
  return build(
      UnitedRows{left.pattern.view(), right_rows.view(), start.view(), widths.data(), flops});
}

}  // namespace latko::detail
