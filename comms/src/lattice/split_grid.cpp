#include <latko/comms/split_grid.hpp>

#include <algorithm>
#include <map>
#include <optional>

#include <latko/comms/detail/exchange/exchange.hpp>
#include <latko/core/error.hpp>
#include <latko/core/lattice/process_grid.hpp>
#include <latko/core/vector_ops.hpp>

#include "box_copy.hpp"

namespace latko {
namespace {

using detail::Box;
using detail::Copy;
using detail::require;

Coordinate quotient(const Coordinate& a, const Coordinate& b) {
  return {a[0] / b[0], a[1] / b[1], a[2] / b[2], a[3] / b[3]};
}

bool divides(const Coordinate& split, const Coordinate& ranks) {
  return volume_of(quotient(ranks, split)) * volume_of(split) == volume_of(ranks);
}

/// Which sub-grid each rank of the full grid joins, and as which of its ranks.
class Grouping {
 public:
  Grouping(const Geometry& full, const Coordinate& split) : ranks_(full.ranks()), split_(split) {
    const int size = full.communicator().size();
    for (const int factor : split.elements) {
      require(factor > 0 && factor <= size,
              "the split {} must be four numbers from 1 to the {} rank(s) of the job", split, size);
    }
    require(size % volume_of(split) == 0,
            "the split {} makes {} sub-grids, which does not divide the {} ranks of the job", split,
            volume_of(split), size);
    sub_ranks_ = divides(split, ranks_)
                     ? quotient(ranks_, split)
                     : choose_process_grid(full.size(), static_cast<int>(size / volume_of(split)));
  }

  const Coordinate& sub_ranks() const { return sub_ranks_; }

  /// Neighbours stay together, as they tend to share a node.
  std::pair<int, int> grid_and_rank(int rank) const {
    const auto ranks_per_grid = static_cast<int>(volume_of(sub_ranks_));
    if (!divides(split_, ranks_)) return {rank / ranks_per_grid, rank % ranks_per_grid};
    Coordinate x = coordinate_of(rank, ranks_);
    const Coordinate grid = quotient(x, sub_ranks_);
    for (int mu = 0; mu < kDimensions; ++mu) x[mu] %= sub_ranks_[mu];
    return {static_cast<int>(index_of(grid, split_)), static_cast<int>(index_of(x, sub_ranks_))};
  }

 private:
  Coordinate ranks_;
  Coordinate split_;
  Coordinate sub_ranks_{};
};

/// The part of this rank's block in `own` that lies in block `rank` of `other`.
std::optional<Box> overlap(const Geometry& own, const Geometry& other, int rank) {
  const Coordinate block = coordinate_of(rank, other.ranks());
  Box box{};
  for (int mu = 0; mu < kDimensions; ++mu) {
    const int start = block[mu] * other.local_size()[mu] - own.origin()[mu];
    box.corner[mu] = std::max(start, 0);
    box.extent[mu] =
        std::min(start + other.local_size()[mu], own.local_size()[mu]) - box.corner[mu];
    if (box.extent[mu] <= 0) return std::nullopt;
  }
  return box;
}

/// Sites that this rank and `peer` have in common, for the vectors of sub-grid `grid`.
struct Piece {
  int peer;
  int grid;
  Box box;
};

constexpr int kNone = -1;

/// One end of a move: a field, its pieces, and which of its vectors is for a sub-grid, or kNone.
template <class T>
struct End {
  const Field<T>& field;
  const std::vector<Piece>& pieces;
  std::function<int(int grid)> vector;

  std::size_t reals(const Piece& piece) const {
    return vector(piece.grid) == kNone ? 0 : reals_per_vector(field.shape(), piece.box);
  }

  std::vector<detail::Message> messages() const {
    std::vector<detail::Message> list;
    for (const Piece& piece : pieces) {
      if (reals(piece) > 0) list.push_back({piece.peer, reals(piece) * sizeof(T)});
    }
    return list;
  }

  void copy(T* buffer, Copy direction) const {
    for (const Piece& piece : pieces) {
      if (reals(piece) > 0)
        copy_box(field.vector(vector(piece.grid)), piece.box, buffer, direction);
      buffer += reals(piece);
    }
  }
};

template <class T>
void move(detail::Exchange& exchange, const End<T>& to, const End<T>& from, const Field<T>& part) {
  exchange.plan(from.messages(), to.messages(), static_cast<std::size_t>(part.local_bytes()));
  from.copy(exchange.send_buffer<T>(), Copy::to_buffer);
  exchange.start();
  exchange.finish();
  to.copy(exchange.receive_buffer<T>(), Copy::from_buffer);
}

Geometry sub_geometry(const Geometry& full, const Grouping& grouping) {
  const auto [grid, rank] = grouping.grid_and_rank(full.communicator().rank());
  return {
      full.communicator().split(grid, rank), full.size(), {grouping.sub_ranks(), full.halo_path()}};
}

}  // namespace

struct SplitGrid::Plan {
  Geometry full;
  Geometry sub;
  int count;
  int index;
  std::vector<Piece> full_pieces;
  std::vector<Piece> sub_pieces;
  detail::Exchange exchange;

  Plan(const Geometry& whole, const Grouping& grouping)
      : full(whole),
        sub(sub_geometry(whole, grouping)),
        count(whole.communicator().size() / sub.communicator().size()),
        index(grouping.grid_and_rank(whole.communicator().rank()).first),
        exchange(whole.communicator(), whole.halo_path()) {
    for (int peer = 0; peer < full.communicator().size(); ++peer) {
      const auto [grid, rank] = grouping.grid_and_rank(peer);
      if (const auto box = overlap(full, sub, rank)) full_pieces.push_back({peer, grid, *box});
      if (const auto box = overlap(sub, full, peer)) sub_pieces.push_back({peer, index, *box});
    }
  }

  /// Splits or joins a set, one vector of each sub-grid at a time: larger buffers would
  /// take longer to allocate than to fill.
  template <class T>
  void redistribute(const Field<T>& whole, const Field<T>& part, int share, bool joins) {
    FieldShape shape = whole.shape();
    detail::require_shape("a split grid", whole, full, shape);
    shape.vectors = share;
    detail::require_shape("a sub-grid", part, sub, shape);
    for (int v = 0; v < share; ++v) {
      const auto place = [&](int grid) {
        return grid * share + v < whole.vectors() ? grid * share + v : kNone;
      };
      const End<T> whole_end{whole, full_pieces, place};
      const End<T> part_end{part, sub_pieces,
                            [&](int grid) { return place(grid) == kNone ? kNone : v; }};
      move(exchange, joins ? whole_end : part_end, joins ? part_end : whole_end, part.vector(v));
      if (!joins && place(index) == kNone) set_zero(part.vector(v));
    }
  }

  template <class T>
  void replicate(const Field<T>& copy, const Field<T>& whole) const {
    detail::require_shape("a split grid", whole, full, copy.shape());
    // One vector at a time, through buffers that are then freed: this happens once, and is large.
    detail::Exchange once(full.communicator(), full.halo_path());
    for (int v = 0; v < whole.vectors(); ++v) {
      const auto only = [v](int /*grid*/) { return v; };
      move<T>(once, {copy, sub_pieces, only}, {whole, full_pieces, only}, copy.vector(v));
    }
  }
};

SplitGrid::SplitGrid(const Geometry& full, const Coordinate& split)
    : plan_(std::make_shared<Plan>(full, Grouping(full, split))) {}

int SplitGrid::count() const { return plan_->count; }
int SplitGrid::index() const { return plan_->index; }
const Geometry& SplitGrid::geometry() const { return plan_->sub; }

template <class T>
void SplitGrid::split(const Field<T>& part, const Field<T>& full) const {
  plan_->redistribute(full, part, share(full.vectors()), false);
}

template <class T>
void SplitGrid::join(const Field<T>& full, const Field<T>& part) const {
  plan_->redistribute(full, part, share(full.vectors()), true);
}

template <class T>
Field<T> SplitGrid::replicate(const Field<T>& full) const {
  Field<T> copy;
  plan_->full.communicator().agree(
      [&] { copy = Field<T>(geometry(), full.shape(), "replicated field"); });
  plan_->replicate(copy, full);
  return copy;
}

GaugeField SplitGrid::replicate(const GaugeField& full) const {
  std::optional<GaugeField> copy;
  plan_->full.communicator().agree([&] { copy.emplace(geometry(), full.kind()); });
  plan_->replicate(copy->links(), full.links());
  return *copy;
}

std::vector<Coordinate> possible_splits(const Geometry& full, int most) {
  std::map<std::int64_t, Coordinate> best;
  const auto cost = [&](const Coordinate& split) {
    return surface_between_ranks(full.size(), quotient(full.ranks(), split));
  };
  for (int i = 1; i < full.communicator().size(); ++i) {
    const Coordinate split = coordinate_of(i, full.ranks()) + Coordinate{1, 1, 1, 1};
    if (!divides(split, full.ranks()) || volume_of(split) > most) continue;
    Coordinate& held = best.emplace(volume_of(split), split).first->second;
    if (cost(split) < cost(held)) held = split;
  }
  std::vector<Coordinate> splits;
  splits.reserve(best.size());
  for (const auto& entry : best) splits.push_back(entry.second);
  return splits;
}

#define LATKO_INSTANTIATE(T)                                              \
  template void SplitGrid::split(const Field<T>&, const Field<T>&) const; \
  template void SplitGrid::join(const Field<T>&, const Field<T>&) const;  \
  template Field<T> SplitGrid::replicate(const Field<T>&) const;
LATKO_INSTANTIATE(float)
LATKO_INSTANTIATE(double)
#undef LATKO_INSTANTIATE

}  // namespace latko
