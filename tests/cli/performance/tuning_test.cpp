#include <regex>
#include <thread>

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

namespace fs = std::filesystem;

Json solve_with(const std::string& cache, const std::string& mode = "all",
                const std::string& size = "4x4x4x8") {
  return run_for_json({"solve", "--gauge", "random", "--size", size, "--mass", "0"},
                      {1, "LATKO_TUNE=" + mode + " LATKO_CACHE='" + cache + "'"})["pion"];
}

TEST(Tuning, NeverChangesABitAndIsRemembered) {
  const TemporaryFolder folder;
  const std::string file = folder / "cache/tuning-1.tsv";
  const Json untuned = solve_with(folder / "cache", "0");
  EXPECT_FALSE(fs::exists(file));
  EXPECT_EQ(solve_with(folder / "cache"), untuned);
  const std::string first = read_file(file);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "\twilson hop\tflops ", first);

  const auto written = fs::last_write_time(file);
  EXPECT_EQ(solve_with(folder / "cache"), untuned);
  EXPECT_EQ(fs::last_write_time(file), written);

  // The choices of another device stay, and are not taken for this one's.
  const std::string foreign = std::regex_replace(first, std::regex("\n([^#])"), "\nother $1");
  folder.write("cache/tuning-1.tsv", foreign);
  EXPECT_EQ(solve_with(folder / "cache"), untuned);
  const std::string merged = read_file(file);
  const auto lines = [](const std::string& text) {
    return std::count(text.begin(), text.end(), '\n') - 2;
  };
  EXPECT_EQ(lines(merged), 2 * lines(first));
}

TEST(Tuning, SurvivesAnyCache) {
  const TemporaryFolder folder;
  const Json expected = solve_with(folder / "good");
  const std::string good = read_file(folder / "good/tuning-1.tsv");
  const std::string bad_shapes =
      std::regex_replace(good, std::regex("\t\\d+\t\\d+\n"), "\t33\t-1\n");
  for (const std::string& content :
       {bad_shapes, good.substr(0, good.size() / 2), std::string("\0\xff\t\t\t\t\t\n\n", 9)}) {
    folder.write("good/tuning-1.tsv", content);
    EXPECT_EQ(solve_with(folder / "good"), expected);
    const std::string repaired = read_file(folder / "good/tuning-1.tsv");
    EXPECT_EQ(repaired.find("\t33\t"), std::string::npos);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "\twilson hop\t", repaired);
  }
  EXPECT_EQ(solve_with(folder.write("a file", "") + "/below"), expected);
  fs::create_directories(folder / "blocked/tuning-1.tsv");
  EXPECT_EQ(solve_with(folder / "blocked"), expected);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "blocked"), {}), 1);

  std::thread other([&] { EXPECT_EQ(solve_with(folder / "shared"), expected); });
  EXPECT_EQ(solve_with(folder / "shared"), expected);
  other.join();
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "shared"), {}), 1);
  const Outcome refused = run_latko({"info"}, {1, "LATKO_TUNE=yes"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "must be 0, 1 or all", refused.err);
}

TEST(Tuning, LeavesASmallProblemAlone) {
  const TemporaryFolder folder;
  solve_with(folder / "cache", "1", "4x4x4x4");
  EXPECT_FALSE(fs::exists(folder / "cache"));
}

}  // namespace
}  // namespace latko::test
