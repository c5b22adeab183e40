#include "device/system/placement.hpp"

#include <map>

#include "support/checks.hpp"

namespace latko::test {
namespace {

using detail::RankOnNode;

std::vector<int> gpus_of(const std::vector<RankOnNode>& ranks) {
  std::vector<int> gpus(ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i)
    gpus[i] = detail::choose_gpu(ranks, static_cast<int>(i));
  return gpus;
}

std::vector<int> gpus_by_job_rank(int gpus, const std::vector<int>& job_ranks) {
  std::vector<RankOnNode> ranks;
  ranks.reserve(job_ranks.size());
  for (const int rank : job_ranks) ranks.push_back({gpus, 0, 0, rank});
  return gpus_of(ranks);
}

TEST(Placement, DealsOutTheGpusInTurn) {
  EXPECT_EQ(gpus_by_job_rank(4, {0, 1, 2, 3, 4, 5}), (std::vector{0, 1, 2, 3, 0, 1}));
  EXPECT_EQ(gpus_by_job_rank(1, {0, 1, 2}), (std::vector{0, 0, 0}));
  // An MPI has made a context on GPU 0 in every rank.
  EXPECT_EQ(gpus_of({{2, 0, 1, 0}, {2, 0, 1, 1}}), (std::vector{0, 1}));
}

TEST(Placement, KeepsSubCommunicatorsOffEachOthersGpus) {
  EXPECT_EQ(gpus_by_job_rank(4, {3}), std::vector{3});
  EXPECT_EQ(gpus_by_job_rank(4, {2, 3}), (std::vector{2, 3}));
  // Every eighth rank of the job drives a GPU.
  EXPECT_EQ(gpus_by_job_rank(4, {0, 8, 16, 24}), (std::vector{0, 1, 2, 3}));
}

TEST(Placement, KeepsTheApplicationsChoice) {
  EXPECT_EQ(gpus_of({{4, 2, 0, 0}, {4, 1, 0, 1}, {4, 0, 0, 2}}), (std::vector{2, 1, 0}));
  EXPECT_EQ(gpus_of({{4, 0, 1, 3}}), std::vector{0});
}

TEST(Placement, TakesTheRankOnTheNodeFromTheLauncher) {
  const auto rank_with = [](std::map<std::string, std::string> variables) {
    return detail::job_rank_on_node([&](const char* name) { return variables[name]; }, 7);
  };
  EXPECT_EQ(rank_with({{"SLURM_LOCALID", "2"}}), 2);
  EXPECT_EQ(rank_with({{"SLURM_LOCALID", "0"}, {"MPI_LOCALRANKID", "3"}}), 3);
  EXPECT_EQ(rank_with({{"SLURM_LOCALID", "none"}}), 7);
}

TEST(Placement, CountsOnlyTheRanksThatHaveTheSameDevice) {
  EXPECT_EQ(detail::sharers_of({11, 12, 13, 14}, 2), 1);
  EXPECT_EQ(detail::sharers_of({11, 12, 11, 11}, 0), 3);
  EXPECT_EQ(detail::sharers_of({11, 12, 11, 11}, 1), 1);
}

TEST(Placement, FindsByTrialWhatTheSmallestDeviceHolds) {
  constexpr std::size_t kStep = std::size_t{1} << 24U;
  const std::size_t capacity = (1001 + 37 * world().rank()) * kStep + 5;
  std::size_t used = 0;
  std::size_t peak = 0;
  const auto room_for = [&](double wanted) {
    return detail::room_by_trial(world(), wanted, [&](std::size_t bytes) {
      if (used + bytes > capacity) return std::shared_ptr<void>();
      peak = std::max(peak, used += bytes);
      return std::shared_ptr<void>(&used, [&used, bytes](void* /*data*/) { used -= bytes; });
    });
  };
  // Others may use the device too, so it takes no more than is wanted.
  EXPECT_EQ(room_for(0), 0);
  EXPECT_EQ(room_for(1000.5), 1001);
  EXPECT_EQ(peak, 1001);
  EXPECT_EQ(room_for(3e9 - world().rank()), 3e9);
  EXPECT_EQ(peak, 3'000'000'000);
  for (const double wanted : {1002.0 * kStep, 7e10, 1e30}) {
    EXPECT_LE(room_for(wanted), 1001.0 * kStep + 5);
    EXPECT_GT(room_for(wanted), 999.0 * kStep);
  }
  EXPECT_EQ(used, 0);
}

}  // namespace
}  // namespace latko::test
