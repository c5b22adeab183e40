#include <latko/comms/detail/block/block_panels.hpp>

#include <set>

#include <latko/core/detail/block/pattern_builder.hpp>

#include "block_routing.hpp"

namespace latko::detail {
namespace {

/// The grid column that owns a panel of A, and the grid row that owns its partner in B.
using Owners = std::pair<int, int>;

std::vector<Owners> panel_owners(const BlockLayout& left, const BlockLayout& right) {
  std::set<Owners> found;
  const std::vector<int>& columns = left.block_columns().owners;
  for (std::size_t k = 0; k < columns.size(); ++k)
    found.emplace(columns[k], right.block_rows().owners[k]);
  if (found.empty()) found.emplace(0, 0);
  return {found.begin(), found.end()};
}

struct IsInPanel {
  const int* inner;
  const int* left_owner;
  const int* right_owner;
  int left;
  int right;

  LATKO_INLINE bool operator()(std::int64_t b) const {
    return left_owner[inner[b]] == left && right_owner[inner[b]] == right;
  }
};

/// `copies` times the numbers below `count`.
Pooled<std::int64_t> repeated_range(const Workspace& space, std::int64_t count,
                                    std::int64_t copies) {
  auto items = space.array<std::int64_t>("block order", count * copies);
  std::int64_t* const item = items.data();
  launch_in(
      space, {"repeat range"}, count * copies,
      LATKO_LAMBDA(std::int64_t i) { item[i] = i % count; });
  return items;
}

Pooled<double> norms_in_order(const Pattern& pattern, const BlockListView& list,
                              const double* norm) {
  auto norms = pattern.space.array<double>("block norms", pattern.blocks);
  double* const out = norms.data();
  const BlockPatternView view = pattern.view();
  launch_in(
      pattern.space, {"sort norms"}, list.blocks,
      LATKO_LAMBDA(std::int64_t b) { out[view.find(list.row[b], list.column[b])] = norm[b]; });
  return norms;
}

/// The blocks of all the peers together.
NormedPattern gather_strip(const BlockGrid& grid, const std::vector<int>& peers,
                           const NormedPattern& own) {
  if (peers.size() == 1) return own;
  const Pattern& pattern = own.pattern;
  const Workspace& space = pattern.space;
  std::vector<std::int64_t> to_each(grid.communicator().size());
  for (const int peer : peers) to_each[peer] = pattern.blocks;
  const Counts counts(grid.communicator(), to_each);
  const auto items = agreed(grid, [&] {
    return repeated_range(space, pattern.blocks, static_cast<std::int64_t>(peers.size()));
  });
  const auto rows = send_entries(grid, space, counts, pattern.row.data(), items.data());
  const auto columns = send_entries(grid, space, counts, pattern.column.data(), items.data());
  Pooled<double> norms;
  if (own.norms.data() != nullptr)
    norms = send_entries(grid, space, counts, own.norms.data(), items.data());
  return agreed(grid, [&] {
    const BlockListView list{Counts::total(counts.received), rows.data(), columns.data(), nullptr};
    NormedPattern strip{pattern_of(pattern, list)};
    if (norms.data() != nullptr) strip.norms = norms_in_order(strip.pattern, list, norms.data());
    return strip;
  });
}

NormedPattern with_norms(const Selection& part, const NormedPattern& whole) {
  if (whole.norms.data() == nullptr) return {part.pattern};
  const Workspace& space = part.pattern.space;
  const auto norms = space.array<double>("block norms", part.pattern.blocks);
  pick(space, norms.data(), whole.norms.data(), part.source.data(), part.pattern.blocks);
  return {part.pattern, norms};
}

/// The ranks of this one's grid row, or of its grid column.
std::vector<int> peers_on(Side side, const BlockGrid& grid) {
  std::vector<int> peers(side == Side::left ? grid.columns() : grid.rows());
  for (int i = 0; i < static_cast<int>(peers.size()); ++i)
    peers[i] = side == Side::left ? grid.rank_at(grid.row(), i) : grid.rank_at(i, grid.column());
  return peers;
}

}  // namespace

PanelRoute::PanelRoute(Side side, const BlockLayout& left, const BlockLayout& right,
                       const NormedPattern& own)
    : grid_(left.grid()), strip_(gather_strip(grid_, peers_on(side, grid_), own)) {
  const int me = grid_.communicator().rank();
  if (grid_.communicator().size() == 1) {
    steps_.push_back({own, me, {{me, {own.pattern, {}}}}});
    return;
  }
  const bool is_left = side == Side::left;
  const std::vector<int> peers = peers_on(side, grid_);
  const std::vector<Owners> panels = panel_owners(left, right);
  const auto count = static_cast<int>(panels.size());
  const auto panel_of = [&](int rank, int step) {
    const int skew =
        rank % grid_.columns() * std::max(1, count / grid_.columns()) + rank / grid_.columns();
    return panels[(step + skew) % count];
  };
  const auto source_of = [&](const Owners& panel) {
    return peers[is_left ? panel.first : panel.second];
  };
  const auto select = [&](const Pattern& pattern, const Owners& panel) {
    return select_blocks(
        pattern, IsInPanel{(is_left ? pattern.column : pattern.row).data(),
                           left.column_axis()->view(pattern.space).owner,
                           right.row_axis()->view(pattern.space).owner, panel.first, panel.second});
  };
  grid_.communicator().agree([&] {
    for (int step = 0; step < count; ++step) {
      const Owners wanted = panel_of(me, step);
      steps_.push_back({with_norms(select(strip_.pattern, wanted), strip_), source_of(wanted), {}});
      for (const int peer : peers) {
        const Owners theirs = panel_of(peer, step);
        if (source_of(theirs) == me)
          steps_.back().sends.push_back({peer, select(own.pattern, theirs)});
      }
    }
  });
}

template <class T>
PanelRoute::Transfer<T> PanelRoute::start(int step, const LocalMatrix<T>& own) const {
  const Step& now = steps_[step];
  const int me = grid_.communicator().rank();
  const auto message = [](int peer, const Pattern& pattern) {
    return Message{peer, pattern.values * sizeof(T)};
  };
  Transfer<T> transfer;
  grid_.communicator().agree([&] {
    std::vector<Message> sends;
    std::vector<Message> receives;
    for (const Send& send : now.sends) {
      if (send.peer != me) sends.push_back(message(send.peer, send.blocks.pattern));
    }
    if (now.source != me) receives.push_back(message(now.source, now.panel.pattern));
    T* packed = nullptr;
    if (!sends.empty() || !receives.empty()) {
      transfer.exchange.emplace(grid_, own.pattern.space, sends, receives);
      transfer.values = transfer.exchange->template incoming<T>();
      packed = transfer.exchange->template outgoing<T>();
    }
    for (const auto& [peer, blocks] : now.sends) {
      if (peer == me) {
        transfer.values = part_of(own, blocks).values;
      } else {
        gather(packed, blocks.pattern.list(), blocks.source.data(), own);
        packed += blocks.pattern.values;
      }
    }
  });
  if (transfer.exchange) transfer.exchange->start();
  return transfer;
}

#define LATKO_INSTANTIATE(T) \
  template PanelRoute::Transfer<T> PanelRoute::start(int, const LocalMatrix<T>&) const;
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
