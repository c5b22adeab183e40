// Kernels that give each piece of work to a thread or to a team. In a GPU build they can run on the
// device or on the host.
#pragma once

#include <atomic>
#include <cstdint>

#include <latko/core/detail/block/workspace.hpp>
#include <latko/core/detail/device/intrinsics.hpp>
#include <latko/core/detail/device/team_launch.hpp>

namespace latko::detail {

template <class Functor>
struct FromItem {
  Functor functor;
  std::int64_t first;

  LATKO_INLINE void operator()(int item) const { functor(first + static_cast<unsigned>(item)); }
};

template <class Functor>
struct FromTeam {
  Functor functor;
  std::int64_t first;

  LATKO_INLINE void operator()(int item, Lane lane) const {
    // The shuffle tells the compiler that the team has one number.
    functor(first + team_shuffle(static_cast<unsigned>(item) / kTeamSize, 0, lane), lane);
  }
};

template <int ResidentGroups, bool InTeams, Start How = Start::through_kokkos, class Functor>
void launch_on_gpu(KernelInfo kernel, std::int64_t count, const Functor& functor) {
  constexpr std::int64_t kMostPerLaunch = (std::int64_t{1} << 30U) / kTileCells;
  for (std::int64_t first = 0; first < count; first += kMostPerLaunch) {
    const auto piece = static_cast<int>(std::min(kMostPerLaunch, count - first));
    if constexpr (InTeams) {
      launch_in_teams<ResidentGroups, How>(kernel, piece * kTileCells,
                                           FromTeam<Functor>{functor, first});
    } else {
      launch<ResidentGroups, How>(kernel, piece, FromItem<Functor>{functor, first});
    }
    kernel.flops = kernel.bytes = 0;
  }
}

template <bool InTeams, class Functor>
void run_chunk(const Functor& functor, std::int64_t first, std::int64_t end) {
  for (std::int64_t item = first; item < end; ++item) {
    if constexpr (InTeams) {
      functor(item, Lane(0));
    } else {
      functor(item);
    }
  }
}

template <bool InTeams, class Functor>
void launch_on_host(const KernelInfo& kernel, std::int64_t count, const Functor& functor) {
  if (count <= 0) return;
  const LaunchRecord record(kernel);
  // Threads take chunks from one counter. Kokkos's dynamic schedule steals them one by one, which
  // on 16 threads costs milliseconds. With the usual group size, a thread takes 16 chunks of teams,
  // or 4 of items.
  const int threads = host_threads();
  const int chunks = (InTeams ? 2048 : 512) / shape_for(kernel).group_size * threads;
  const std::int64_t chunk = (count + chunks - 1) / chunks;
  std::atomic<std::int64_t> next{threads * chunk};
  using Policy = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
  Kokkos::parallel_for(
      kernel.label, Policy(host_space(), 0, threads).set_chunk_size(1), [&](std::int64_t thread) {
        for (std::int64_t first = thread * chunk; first < count; first = next.fetch_add(chunk))
          run_chunk<InTeams>(functor, first, std::min(first + chunk, count));
      });
  record.finish();
}

/// Calls `functor(item)` for every item below `count`.
template <bool InTeams = false, class Functor>
void launch_in(const Workspace& space, const KernelInfo& kernel, std::int64_t count,
               const Functor& functor) {
  if constexpr (kTiled) {
    if (space.runs_gpu_code()) return launch_on_gpu<1, InTeams>(kernel, count, functor);
  }
  if constexpr (!kImitatesGpu) launch_on_host<InTeams>(kernel, count, functor);
}

/// Calls `functor(team, lane)` for every lane of each of `count` teams.
template <class Functor>
void launch_teams(const Workspace& space, const KernelInfo& kernel, std::int64_t count,
                  const Functor& functor) {
  launch_in<true>(space, kernel, count, functor);
}

/// An inclusive scan over the lanes.
LATKO_INLINE int running_sum(int value, Lane lane) {
  for (int distance = 1; distance < kTeamSize; distance *= 2) {
    const int before = team_shuffle(value, (lane - distance) & (kTeamSize - 1), lane);
    if (lane >= distance) value += before;
  }
  return value;
}

/// Each lane brings a word, and the set bits of them all are dealt out in order, one to each lane.
template <class Word>
class DealtBits {
 public:
  int owner = 0;  ///< the lane that brought this lane's bit
  int bit = 0;
  bool exists = true;  ///< which in the last round it may not

  LATKO_INLINE DealtBits(Word word, Lane lane)
      : word_(word), end_(running_sum(count_bits(word), lane)) {}

  /// Deals a round, unless no bit is left.
  LATKO_INLINE bool next(Lane lane) {
    if constexpr (kTeamSize == 1) {
      if (word_ == 0) return false;
      bit = lowest_bit(word_);
      word_ &= word_ - 1;
    } else {
      const int total = team_shuffle(end_, kTeamSize - 1, lane);
      if (dealt_ >= total) return false;
      exists = dealt_ + lane < total;
      const int wanted = exists ? dealt_ + lane : dealt_;
      dealt_ += kTeamSize;
      owner = 0;
      for (int step = kTeamSize / 2; step > 0; step /= 2)
        owner += team_shuffle(end_, owner + step - 1, lane) <= wanted ? step : 0;
      const Word word = team_shuffle(word_, owner, lane);
      const int from_top = team_shuffle(end_, owner, lane) - wanted;
      bit = 0;
      for (int step = 4 * sizeof(Word); step > 0; step /= 2)
        bit += count_bits(word >> (bit + step)) >= from_top ? step : 0;
    }
    return true;
  }

 private:
  Word word_;
  int end_;
  int dealt_ = 0;
};

/// A lane's share of the sum of `term(i)` for i below `count`. Several sums at once hide the
/// latency of a GPU's loads, and of a CPU's additions.
template <class Term>
LATKO_INLINE auto share_of_sum(int count, int lane, const Term& term) {
  constexpr int kSums = 4;
  decltype(term(0)) own[kSums] = {};
  int i = lane;
  for (; i + (kSums - 1) * kTeamSize < count; i += kSums * kTeamSize) {
    LATKO_UNROLL
    for (int k = 0; k < kSums; ++k) own[k] += term(i + k * kTeamSize);
  }
  for (; i < count; i += kTeamSize) own[0] += term(i);
  return (own[0] + own[1]) + (own[2] + own[3]);
}

}  // namespace latko::detail
