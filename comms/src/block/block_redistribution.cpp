#include <latko/comms/block_assembly.hpp>

#include "block_routing.hpp"

namespace latko {
namespace detail {
namespace {

/// A rank's blocks in the order of the ranks that they go to.
struct SendList {
  Buckets order;
  Pooled<int> row;
  Pooled<int> column;
  Pooled<std::int64_t> offset;
  std::vector<std::int64_t> blocks;  // for each rank
  std::vector<std::int64_t> values;
};

std::vector<std::int64_t> differences(const Workspace& space, const std::int64_t* starts,
                                      int count) {
  std::vector<std::int64_t> lengths = space.fetch(starts, count + 1);
  std::adjacent_difference(lengths.begin(), lengths.end(), lengths.begin());
  lengths.erase(lengths.begin());
  return lengths;
}

SendList sort_by_owner(const BlockLayout& layout, const Workspace& space,
                       const BlockListView& list) {
  const int ranks = layout.grid().communicator().size();
  const int grid_columns = layout.grid().columns();
  const int* row_owner = layout.row_axis()->view(space).owner;
  const int* column_owner = layout.column_axis()->view(space).owner;
  const auto owners = space.array<int>("block owners", list.blocks);
  int* const owner = owners.data();
  launch_in(
      space, {"block owners"}, list.blocks, LATKO_LAMBDA(std::int64_t b) {
        owner[b] = row_owner[list.row[b]] * grid_columns + column_owner[list.column[b]];
      });

  SendList out{bucket(space, owner, list.blocks, ranks),
               space.array<int>("block rows", list.blocks),
               space.array<int>("block columns", list.blocks),
               {},
               {},
               {}};
  pick(space, out.row.data(), list.row, out.order.item.data(), list.blocks);
  pick(space, out.column.data(), list.column, out.order.item.data(), list.blocks);
  out.offset = offsets_of(frame_of(layout, space), out.row.data(), out.column.data(), list.blocks);
  const auto first_values = space.array<std::int64_t>("message starts", ranks + 1);
  pick(space, first_values.data(), out.offset.data(), out.order.start.data(), ranks + 1);
  out.blocks = differences(space, out.order.start.data(), ranks);
  out.values = differences(space, first_values.data(), ranks);
  return out;
}

}  // namespace

template <class T>
LocalMatrix<T> deliver(const BlockLayout& layout, const LocalMatrix<T>& part, Transpose op) {
  const BlockGrid& grid = layout.grid();
  const Workspace& space = grid.device();
  const Frame frame = frame_of(layout, space);
  const BlockListView list =
      op == Transpose::no ? part.pattern.list() : part.pattern.list().mirrored();
  if (grid.communicator().size() == 1) {
    if (op == Transpose::no) return part;
    auto result = LocalMatrix<T>::on(pattern_of(frame, list, Totals(part.pattern)));
    scatter(result, list, part.values.data(), {1, op});
    return result;
  }

  const SendList out = agreed(grid, [&] { return sort_by_owner(layout, space, list); });
  const std::int64_t* item = out.order.item.data();
  const Counts blocks(grid.communicator(), out.blocks);
  const Pooled<int> rows = send_entries(grid, space, blocks, list.row, item);
  const Pooled<int> columns = send_entries(grid, space, blocks, list.column, item);
  const Pooled<T> values = all_to_all<
      T>(grid, space, Counts(grid.communicator(), out.values), [&](T* packed) {
    gather(packed, {list.blocks, out.row.data(), out.column.data(), out.offset.data()}, item, part);
  });
  return agreed(grid, [&] {
    const std::int64_t count = Counts::total(blocks.received);
    const auto offsets = offsets_of(frame, rows.data(), columns.data(), count);
    const BlockListView arrived{count, rows.data(), columns.data(), offsets.data()};
    auto result = LocalMatrix<T>::on(pattern_of(frame, arrived));
    require(result.pattern.blocks == count, "a block is given by more than one rank");
    scatter(result, arrived, values.data(), {1, op});
    return result;
  });
}

template <class T>
LocalMatrix<T> local_on(const BlockLayout& layout, const BlockMatrix<T>& matrix, Transpose op) {
  const BlockLayout& own = matrix.layout();
  require(own.grid() == layout.grid(), "the matrices are on different BlockGrids");
  const bool is_plain = op == Transpose::no;
  require(is_plain ? own.has_blocks_of(layout)
                   : own.block_rows().sizes == layout.block_columns().sizes &&
                         own.block_columns().sizes == layout.block_rows().sizes,
          "{}{} does not have the block sizes of one of {}",
          is_plain ? "a matrix of " : "the transpose of a matrix of ", describe(own),
          describe(layout));
  if (!is_plain || !(own == layout)) return deliver(layout, matrix.local(), op);
  return matrix.local();
}

}  // namespace detail

template <class T>
BlockMatrix<T> redistributed(const BlockMatrix<T>& matrix, const BlockLayout& layout,
                             Transpose op) {
  BlockMatrix<T> result(layout, detail::local_on(layout, matrix, op));
  if (result.local().values.is_shared()) return result.clone();
  return result;
}

#define LATKO_INSTANTIATE(T)                                                                  \
  template detail::LocalMatrix<T> detail::deliver(const BlockLayout&, const LocalMatrix<T>&,  \
                                                  Transpose);                                 \
  template detail::LocalMatrix<T> detail::local_on(const BlockLayout&, const BlockMatrix<T>&, \
                                                   Transpose);                                \
  template BlockMatrix<T> redistributed(const BlockMatrix<T>&, const BlockLayout&, Transpose);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
