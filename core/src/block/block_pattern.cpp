#include <latko/core/detail/block/pattern_builder.hpp>

#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

struct ListedColumns {
  const std::int64_t* start;
  const std::int64_t* item;
  const int* column;

  LATKO_INLINE void operator()(ColumnSet& set, const RowTeam& at) const {
    for (std::int64_t i = start[at.row] + at.lane; i < start[at.row + 1]; i += kTeamSize)
      set.mark(column[item[i]]);
  }
};

struct ColumnsOfEither {
  BlockPatternView a;
  BlockPatternView b;

  LATKO_INLINE void operator()(ColumnSet& set, const RowTeam& at) const {
    mark_row(set, a, at);
    mark_row(set, b, at);
  }
};

struct ColumnsWithListed {
  BlockPatternView pattern;
  ListedColumns listed;

  LATKO_INLINE void operator()(ColumnSet& set, const RowTeam& at) const {
    mark_row(set, pattern, at);
    listed(set, at);
  }
};

/// That of every block, if they are all alike.
std::optional<std::int64_t> common_area(const Frame& frame) {
  if (frame.rows->class_sizes().size() != 1 || frame.columns->class_sizes().size() != 1)
    return std::nullopt;
  return std::int64_t{frame.rows->largest()} * frame.columns->largest();
}

}  // namespace

int row_teams(const Frame& frame) {
  // A GPU has enough with 8191. Their bitmaps should stay in its cache, unless that leaves so few
  // that they may as well take up to 128 MB.
  const std::int64_t bytes = ColumnSet::words_for(frame.columns->count()) * 8;
  const std::int64_t on_gpu = std::clamp<std::int64_t>(
      20000000 / bytes, std::min<std::int64_t>(1023, 128000000 / bytes), 8191);
  const int wanted =
      frame.space.runs_gpu_code() ? static_cast<int>(on_gpu) : 8 * host_threads() - 1;
  return std::max(1, std::min(wanted, frame.rows->count()));
}

Pooled<std::int64_t> offsets_of(const Frame& frame, const int* row, const int* column,
                                std::int64_t blocks) {
  auto offsets = frame.space.array<std::int64_t>("block offsets", blocks + 1);
  std::int64_t* const offset = offsets.data();
  if (const auto common = common_area(frame)) {
    const std::int64_t area = *common;
    launch_in(
        frame.space, {"block areas"}, blocks + 1,
        LATKO_LAMBDA(std::int64_t b) { offset[b] = b * area; });
    return offsets;
  }
  const int* row_size = frame.rows->view(frame.space).size;
  const int* column_size = frame.columns->view(frame.space).size;
  launch_in(
      frame.space, {"block areas"}, blocks, LATKO_LAMBDA(std::int64_t b) {
        offset[b] = std::int64_t{row_size[row[b]]} * column_size[column[b]];
      });
  prefix_sum(frame.space, offset, blocks);
  return offsets;
}

void allocate_blocks(Pattern& pattern, const std::optional<Totals>& known) {
  const Workspace& space = pattern.space;
  pattern.blocks =
      known ? known->blocks : space.fetch(pattern.row_start.data() + pattern.rows->count(), 1)[0];
  pattern.row = space.array<int>("block rows", pattern.blocks);
  pattern.column = space.array<int>("block columns", pattern.blocks);
}

void complete_pattern(Pattern& pattern, const std::optional<Totals>& known) {
  pattern.offset = offsets_of(pattern, pattern.row.data(), pattern.column.data(), pattern.blocks);
  if (const auto area = common_area(pattern)) {
    pattern.values = pattern.blocks * *area;
    return;
  }
  pattern.values =
      known ? known->values : pattern.space.fetch(pattern.offset.data() + pattern.blocks, 1)[0];
}

Pattern empty_pattern(const Frame& frame) {
  const int starts = frame.rows->count() + 1;
  Pattern pattern{frame, {}, frame.space.array<std::int64_t>("row starts", starts)};
  set_zero_bytes(frame.space, pattern.row_start.data(), starts * sizeof(std::int64_t));
  allocate_blocks(pattern, Totals{});
  pattern.offset = pattern.row_start;  // one zero
  return pattern;
}

Pattern pattern_of(const Frame& frame, const BlockListView& list,
                   const std::optional<Totals>& known) {
  const Buckets rows = bucket(frame.space, list.row, list.blocks, frame.rows->count());
  return build_pattern({"sort blocks"}, frame,
                       ListedColumns{rows.start.data(), rows.item.data(), list.column}, known);
}

void require_each_once(const Pattern& pattern, const BlockListView& list, const char* complaint) {
  if (pattern.blocks == list.blocks) return;
  const Workspace& space = pattern.space;
  const BlockPatternView once = pattern.view();
  const auto winners = space.array<std::int64_t>("block sources", pattern.blocks);
  std::int64_t* const winner = winners.data();
  launch_in(
      space, {"check input"}, list.blocks,
      LATKO_LAMBDA(std::int64_t b) { winner[once.find(list.row[b], list.column[b])] = b; });
  const std::int64_t repeated = find_any(
      space, list.blocks,
      LATKO_LAMBDA(std::int64_t b) { return winner[once.find(list.row[b], list.column[b])] != b; });
  throw InputError(formatted("{} {}", name_of_block(space, list, repeated), complaint));
}

std::string name_of_block(const Workspace& space, const BlockListView& list, std::int64_t b) {
  return formatted("block ({}, {})", space.fetch(list.row + b, 1)[0],
                   space.fetch(list.column + b, 1)[0]);
}

Pattern united(const Pattern& a, const Pattern& b) {
  if (a.is(b) || b.blocks == 0) return a;
  if (a.blocks == 0) return b;
  return build_pattern({"unite blocks"}, a, ColumnsOfEither{a.view(), b.view()}, std::nullopt,
                       {&a, &b});
}

Pattern united(const Pattern& a, const BlockListView& b) {
  const Buckets rows = bucket(a.space, b.row, b.blocks, a.rows->count());
  return build_pattern(
      {"unite blocks"}, a,
      ColumnsWithListed{a.view(), {rows.start.data(), rows.item.data(), b.column}});
}

bool have_same_blocks(const Pattern& a, const Pattern& b) {
  return a.blocks == b.blocks && united(a, b).is(a);
}

Selection select_flagged(const Pattern& pattern, std::int64_t* flags) {
  const Workspace& space = pattern.space;
  const BlockPatternView all = pattern.view();
  const int starts = pattern.rows->count() + 1;
  prefix_sum(space, flags, all.blocks);
  Pattern part{pattern, {}, space.array<std::int64_t>("row starts", starts)};
  std::int64_t* const row_start = part.row_start.data();
  launch_in(
      space, {"select rows"}, starts,
      LATKO_LAMBDA(std::int64_t i) { row_start[i] = flags[all.row_start[i]]; });
  allocate_blocks(part, std::nullopt);

  const auto sources = space.array<std::int64_t>("block sources", part.blocks);
  std::int64_t* const source = sources.data();
  int* const row = part.row.data();
  int* const column = part.column.data();
  launch_in(
      space, {"select blocks"}, all.blocks, LATKO_LAMBDA(std::int64_t b) {
        const std::int64_t place = flags[b];
        if (flags[b + 1] == place) return;
        source[place] = b;
        row[place] = all.row[b];
        column[place] = all.column[b];
      });
  if (part.blocks == pattern.blocks) return {pattern, sources};
  complete_pattern(part, std::nullopt);
  return {part, sources};
}

Selection select_band(const Pattern& pattern, int least, int most) {
  const BlockListView list = pattern.list();
  return select_blocks(
      pattern, LATKO_LAMBDA(std::int64_t b) {
        const int distance = list.column[b] - list.row[b];
        return distance >= least && distance <= most;
      });
}

Pattern copy_in(const Workspace& space, const Pattern& pattern) {
  const auto copy = [&](const auto& array, std::int64_t count) {
    return space.copy_of("block pattern", array.data(), count, pattern.space.memory());
  };
  return {{space, pattern.rows, pattern.columns},
          pattern,
          copy(pattern.row_start, pattern.rows->count() + 1),
          copy(pattern.row, pattern.blocks),
          copy(pattern.column, pattern.blocks),
          copy(pattern.offset, pattern.blocks + 1)};
}

}  // namespace latko::detail
