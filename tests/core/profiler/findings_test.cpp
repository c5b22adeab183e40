// What latko concludes from given figures.

#include <latko/core/detail/device/shape_search.hpp>
#include <latko/core/detail/device/toolkit_check.hpp>

#include "profiler/launch_sampler.hpp"
#include "profiler/profile_report.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"

namespace latko::test {
namespace {

using Texts = std::vector<std::string>;

/// Ten seconds in one good kernel, on two ranks.
ProfileResult healthy() {
  ProfileResult profile;
  profile.phases = {{"program", "program", 0, RegionKind::work, 1, 10, {10}}};
  profile.kernels = {{"hop", false, true, {1000, 0, 0, 10}, 0.9}};
  profile.ranks = {{10, {10}}, {10, {9.5}}};
  return profile;
}

void expect_one(const Texts& texts, const std::string& words) {
  ASSERT_EQ(texts.size(), 1) << words;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, texts[0]);
}

TEST(Findings, NameEachFaultAndNothingElse) {
  EXPECT_EQ(detail::findings_of(healthy()), Texts{});
  const auto expect = [](const std::string& words, const auto& spoil) {
    ProfileResult profile = healthy();
    spoil(profile);
    expect_one(detail::findings_of(profile), words);
  };
  expect("'hop' takes 100.0% of the time, and reaches 5.0% of the roofline",
         [](ProfileResult& p) { p.kernels[0].roofline_fraction = 0.05; });
  expect("too small to fill the device: 2000000 last under 10 us",
         [](ProfileResult& p) { p.kernels[0].total.launches = 2000000; });
  expect("Waiting for MPI takes 30.0%", [](ProfileResult& p) { p.phases[0].split.mpi_wait = 3; });
  expect("I/O takes 20.0%", [](ProfileResult& p) { p.phases[0].split.io = 2; });
  expect("rank 0 spends 10 s in kernels, and rank 1 only 4 s",
         [](ProfileResult& p) { p.ranks[1].split.kernels = 4; });
  expect("Copies take 35.0% of the time, most of all from device to host in 'force'",
         [](ProfileResult& p) {
           p.phases[0].split.copies = 3.5;
           p.copies = {{"force", CopyRoute::device_to_host, {1000, 1000000000, 3.5}},
                       {"solve", CopyRoute::device_to_host, {1000, 8000, 0}, 1000}};
         });
}

TEST(ToolkitWarnings, NameWhatDoesNotMatch) {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  for (const std::string release : {"11.8", "12.4", "13.0"}) {
    fs::create_directories(folder / ("cuda-" + release + "/bin"));
    fs::permissions(folder.write("cuda-" + release + "/bin/ncu", ""), fs::perms::owner_all);
  }
  fs::create_directory_symlink(folder / "cuda-11.8", folder / "default");
  const detail::GpuSoftware fitting{"CUDA", {12, 4}, {12, 10}};
  EXPECT_EQ(detail::toolkit_warnings(fitting, "/none::" + folder / "cuda-12.4/bin"), Texts{});
  EXPECT_EQ(detail::toolkit_warnings({}, folder / "default/bin"), Texts{});
  expect_one(detail::toolkit_warnings({"CUDA", {12, 4}, {12, 2}}, ""),
             "built with CUDA 12.4, but the driver is for 12.2");
  expect_one(detail::toolkit_warnings(fitting, folder / "default/bin:" + folder / "cuda-12.4/bin"),
             "ncu comes with 11.8, and may fail on code built with CUDA 12.4");
  expect_one(detail::toolkit_warnings(fitting, folder / "cuda-13.0/bin"), "a newer driver");
}

template <class Cost>
LaunchShape best_for(const Cost& cost) {
  detail::ShapeSearch search({128, 1000});
  for (int trial = 0; search.is_open(); ++trial) search.add_trial(cost(search.shape(), trial));
  return search.shape();
}

TEST(ShapeSearch, TakesAClearGainAndIgnoresNoise) {
  EXPECT_EQ(best_for([](LaunchShape shape, int) { return shape.group_size; }).group_size, 64);
  EXPECT_EQ(best_for([](LaunchShape shape, int) { return 1.0 / shape.slab_bytes; }).slab_bytes,
            4000);
  const auto small_gain = [](LaunchShape shape, int) { return shape.group_size == 64 ? 0.98 : 1; };
  EXPECT_EQ(best_for(small_gain).group_size, 128);
  // A cold first launch, and a program that is slow at every fifth.
  const auto noisy = [](LaunchShape, int trial) { return trial % 5 == 0 ? 9 : 1; };
  EXPECT_EQ(best_for(noisy).group_size, 128);
  EXPECT_EQ(best_for(noisy).slab_bytes, 1000);
}

TEST(LaunchSampler, TimesFewShortLaunchesAndStillGetsTheirSum) {
  for (const double mean : {10.0, 1000.0}) {
    constexpr int kLaunches = 60000;
    detail::LaunchSampler sampler(300);
    double sum = 0;
    int timed = 0;
    for (int i = 0; i < kLaunches; ++i) {
      // A fixed stride of 30 would see only one of the two.
      const double seconds = mean * (i % 2 == 0 ? 0.5 : 1.5);
      const bool is_timed = sampler.picks_next();
      if (is_timed) sampler.add_sample(seconds);
      timed += is_timed ? 1 : 0;
      sum += is_timed ? seconds : sampler.estimate();
    }
    EXPECT_NEAR(sum / kLaunches, mean, 0.04 * mean);
    EXPECT_NEAR(timed, kLaunches * std::min(1.0, mean / 300), 200);
  }
}

}  // namespace
}  // namespace latko::test
