// What teams do together, by the vendor's instructions or by their twins, as the build has it.

#include <latko/core/detail/device/buffer.hpp>
#include <latko/core/detail/device/intrinsics.hpp>
#include <latko/core/detail/device/team_launch.hpp>
#include <latko/core/detail/device/transfer.hpp>

#include "support/checks.hpp"

namespace latko::test {
namespace {

using detail::kTileCells;
using detail::Lane;

/// Has `start` fill an array on the device.
template <class T, class Start>
std::vector<T> results_of(int count, const Start& start) {
  const detail::Buffer buffer(world(), "results", count * sizeof(T));
  start(buffer.data<T>());
  std::vector<T> results(count);
  detail::copy_bytes(detail::Route::device_to_host, results.data(), buffer.data(), buffer.bytes());
  return results;
}

struct Collectives {
  struct Result {
    double sum;
    std::uint64_t votes;
    int next;
  };
  Result* out;

  LATKO_INLINE void operator()(int item, Lane lane) const {
    // The teams take different numbers of steps.
    int next = item;
    for (int step = 0; step <= item / kTileCells; ++step)
      next = detail::team_shuffle(next, (lane + 1) % kTileCells, lane);
    out[item] = {detail::team_sum(0.5 * item, lane), detail::team_ballot(item % 3 == 0, lane),
                 next};
  }
};

TEST(Teams, SumVoteAndShuffle) {
  constexpr int kItems = 5 * kTileCells;
  const auto results = results_of<Collectives::Result>(kItems, [](Collectives::Result* out) {
    detail::launch_in_teams({"collectives"}, int{kItems}, Collectives{out});
  });
  for (int item = 0; item < kItems; ++item) {
    const int team = item / kTileCells;
    const int first = team * kTileCells;
    std::uint64_t votes = 0;
    for (int lane = 0; lane < kTileCells; ++lane)
      votes |= std::uint64_t{(first + lane) % 3 == 0} << lane;
    EXPECT_EQ(results[item].sum, 0.25 * kTileCells * (2 * first + kTileCells - 1));
    EXPECT_EQ(results[item].votes, votes);
    EXPECT_EQ(results[item].next, first + (item + team + 1) % kTileCells);
  }
}

struct Bits {
  int* out;

  LATKO_INLINE void operator()(int shift) const {
    const std::uint64_t wide = ~std::uint64_t{0} << shift;
    const std::uint32_t narrow = ~0U << shift % 32;
    out[shift] = detail::count_bits(wide) + 100 * detail::lowest_bit(wide) +
                 10000 * detail::count_bits(narrow) + 1000000 * detail::lowest_bit(narrow);
  }
};

TEST(Intrinsics, CountAndFindBits) {
  const auto results = results_of<int>(64, [](int* out) { launch({"bits"}, 64, Bits{out}); });
  for (int i = 0; i < 64; ++i)
    EXPECT_EQ(results[i], 64 - i + 100 * i + 10000 * (32 - i % 32) + 1000000 * (i % 32));
}

struct ReverseGroups {
  static constexpr int kThreads = 64;
  int* out;

  LATKO_INLINE void operator()(int item, Lane lane) const {
    int* shared = static_cast<int*>(detail::group_memory(lane));
    shared[item % kThreads] = item;
    detail::group_barrier(lane);
    out[item] = shared[kThreads - 1 - item % kThreads] + 1000 * detail::team_sum(1, lane);
  }
};

TEST(Teams, ShareMemoryWithinAGroup) {
  if constexpr (detail::kTiled) {
    constexpr int kThreads = ReverseGroups::kThreads;
    const auto results = results_of<int>(3 * kThreads, [](int* out) {
      detail::launch_in_groups<kThreads>({"reverse"}, 3 * kThreads,
                                         {kThreads, kThreads * sizeof(int)}, ReverseGroups{out});
    });
    for (int item = 0; item < 3 * kThreads; ++item)
      EXPECT_EQ(results[item], (item ^ (kThreads - 1)) + 1000 * kTileCells);
  } else {
    GTEST_SKIP() << "a CPU has no groups";
  }
}

#if defined(LATKO_IMITATES_GPU)

TEST(Fibers, ReportALaneThatMissesABarrier) {
  for (const int astray : {0, 3}) {
    const auto kernel = [astray](int /*item*/, Lane lane) {
      if (lane != astray) detail::team_barrier(lane);
    };
    const auto start = [&] { detail::launch_in_teams({"astray"}, kTileCells, kernel); };
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "'astray' do not all reach", error_of<Error>(start));
  }
}

#endif

}  // namespace
}  // namespace latko::test
