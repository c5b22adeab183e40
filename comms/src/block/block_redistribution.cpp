#include <latko/comms/block_assembly.hpp>

#include <latko/comms/detail/block/block_triangle.hpp>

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

/// The places of the blocks that this rank gets, in the order of the ranks that send them.
struct Arrivals {
  Counts blocks;
  Pooled<int> row;
  Pooled<int> column;

  Arrivals(const BlockGrid& grid, const BlockListView& list, const SendList& out)
      : blocks(grid.communicator(), out.blocks),
        row(send_entries(grid, grid.device(), blocks, list.row, out.order.item.data())),
        column(send_entries(grid, grid.device(), blocks, list.column, out.order.item.data())) {}

  BlockListView list() const {
    return {Counts::total(blocks.received), row.data(), column.data(), nullptr};
  }
};

}  // namespace

Pattern deliver(const BlockLayout& layout, const Pattern& part) {
  const BlockGrid& grid = layout.grid();
  if (grid.communicator().size() == 1) return part;
  const Arrivals in(grid, part.list(), agreed(grid, [&] {
                      return sort_by_owner(layout, grid.device(), part.list());
                    }));
  return agreed(grid, [&] { return pattern_of(frame_of(layout, grid.device()), in.list()); });
}

template <class T>
LocalMatrix<T> deliver(const BlockLayout& layout, const LocalMatrix<T>& part, Transpose op,
                       Repeats repeats) {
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
  const Arrivals in(grid, list, out);
  const Pooled<T> values = all_to_all<
      T>(grid, space, Counts(grid.communicator(), out.values), [&](T* packed) {
    gather(packed, {list.blocks, out.row.data(), out.column.data(), out.offset.data()}, item, part);
  });
  return agreed(grid, [&] {
    BlockListView arrived = in.list();
    const auto offsets = offsets_of(frame, arrived.row, arrived.column, arrived.blocks);
    arrived.offset = offsets.data();
    const Pattern pattern = pattern_of(frame, arrived);
    if (repeats == Repeats::refused) {
      require_each_once(pattern, arrived, "is given by more than one rank");
      auto result = LocalMatrix<T>::on(pattern);
      scatter(result, arrived, values.data(), {1, op});
      return result;
    }
    // One rank after the other, so that the order of each sum is fixed.
    auto sum = LocalMatrix<T>::zeros_on(pattern);
    for (const std::int64_t count : in.blocks.received) {
      arrived.blocks = count;
      scatter(sum, arrived, values.data(), {1, op, true});
      arrived = {0, arrived.row + count, arrived.column + count, arrived.offset + count};
    }
    return sum;
  });
}

template <class T>
LocalMatrix<T> local_on(const BlockLayout& layout, const BlockMatrix<T>& matrix, Transpose op) {
  const BlockLayout& own = matrix.layout();
  require(own.grid() == layout.grid(), "the matrices are on different BlockGrids");
  const bool is_plain = op == Transpose::no;
  const bool fits = is_plain ? own.has_blocks_of(layout)
                             : own.block_rows().sizes == layout.block_columns().sizes &&
                                   own.block_columns().sizes == layout.block_rows().sizes;
  if (!fits) {
    throw InputError(formatted("{}a matrix of {} does not have the block sizes of one of {}",
                               is_plain ? "" : "the transpose of ", describe(own),
                               describe(layout)));
  }
  const Transpose has = mirror_of<T>(own.symmetry());
  const Transpose wants = mirror_of<T>(layout.symmetry());
  if (op == has || (!kIsComplex<T> && has != Transpose::no)) op = Transpose::no;
  LocalMatrix<T> local = matrix.local();
  if (op != Transpose::no) {
    local = deliver(layout, has == Transpose::no ? local : whole_of(own, local, has), op);
  } else {
    if (!own.has_owners_of(layout)) local = deliver(layout, local, op);
    if (has == wants) return local;
    if (has != Transpose::no) local = whole_of(layout, local, has);
  }
  return wants == Transpose::no ? local : triangle_of(layout, local, wants);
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
                                                  Transpose, Repeats);                        \
  template detail::LocalMatrix<T> detail::local_on(const BlockLayout&, const BlockMatrix<T>&, \
                                                   Transpose);                                \
  template BlockMatrix<T> redistributed(const BlockMatrix<T>&, const BlockLayout&, Transpose);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
