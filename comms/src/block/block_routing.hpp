// Sends an entry for each block to the ranks that need it.
#pragma once

#include <numeric>

#include <latko/comms/detail/block/block_exchange.hpp>
#include <latko/core/detail/block/team.hpp>
#include <latko/core/detail/runtime/observer.hpp>

namespace latko::detail {

/// How many things go to each rank, and come from each.
struct Counts {
  std::vector<std::int64_t> sent;
  std::vector<std::int64_t> received;

  /// Collective.
  Counts(const Communicator& ranks, std::vector<std::int64_t> to_each)
      : sent(std::move(to_each)), received(sent.size()) {
    const MpiWait wait;
    check_mpi(
        MPI_Alltoall(sent.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, ranks.handle()),
        "MPI_Alltoall");
  }

  static std::int64_t total(const std::vector<std::int64_t>& counts) {
    return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  }
};

/// `fill` writes all that is sent, in the order of the ranks. Collective.
template <class T, class Fill>
Pooled<T> all_to_all(const BlockGrid& grid, const Workspace& space, const Counts& counts,
                     const Fill& fill) {
  const auto messages = [](const std::vector<std::int64_t>& lengths) {
    std::vector<Message> list;
    for (std::size_t peer = 0; peer < lengths.size(); ++peer) {
      if (lengths[peer] > 0) list.push_back({static_cast<int>(peer), lengths[peer] * sizeof(T)});
    }
    return list;
  };
  BlockExchange exchange = agreed(grid, [&] {
    return BlockExchange(grid, space, messages(counts.sent), messages(counts.received));
  });
  fill(exchange.outgoing<T>());
  exchange.start();
  exchange.finish();
  return exchange.incoming<T>();
}

template <class T>
struct Pick {
  T* out;
  const T* in;
  const std::int64_t* item;

  LATKO_INLINE void operator()(std::int64_t i) const { out[i] = in[item[i]]; }
};

/// out[i] = in[item[i]]
template <class T>
void pick(const Workspace& space, T* out, const T* in, const std::int64_t* item,
          std::int64_t count) {
  launch_in(space, {"pick entries"}, count, Pick<T>{out, in, item});
}

/// Sends entries[item[i]] for each i. Collective.
template <class T>
Pooled<T> send_entries(const BlockGrid& grid, const Workspace& space, const Counts& counts,
                       const T* entries, const std::int64_t* item) {
  return all_to_all<T>(grid, space, counts, [&](T* out) {
    pick(space, out, entries, item, Counts::total(counts.sent));
  });
}

}  // namespace latko::detail
