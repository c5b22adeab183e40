#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

class MatrixReference : public testing::TestWithParam<int> {};

TEST_P(MatrixReference, AgreesWithTheIndex) {
  const auto folder = source_path("../shared/matrices");
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  const Json index = Json::parse(read_file(folder / "index.json"));
  ASSERT_FALSE(index.empty());
  for (const Json& entry : index) {
    SCOPED_TRACE(entry["file"].dump());
    const std::string file = folder / entry["file"].get<std::string>();
    const Arguments blocks{"--blocks", entry["blocks"]};
    expect_agreement(run_for_json(Arguments{"multiply", file, file} + blocks, {GetParam()}),
                     entry["square"]);
    // A large density matrix takes long, and the 2 × 2 grid of four ranks covers the smaller ones.
    const bool is_large = entry.value("occupied", 0) > 100;
    if (!entry.contains("density") || (is_large && GetParam() != 4)) continue;
    Arguments command{"density", file, "--occupied", entry["occupied"].dump()};
    if (entry.contains("overlap"))
      command = command + Arguments{"--overlap", folder / entry["overlap"].get<std::string>()};
    expect_agreement(run_for_json(command + blocks, {GetParam()}), entry["density"]);
  }
}

INSTANTIATE_TEST_SUITE_P(Ranks, MatrixReference, testing::Values(1, 2, 3, 4),
                         testing::PrintToStringParamName());

class MatrixCommands : public testing::Test {
 protected:
  TemporaryFolder folder;
  std::string wide = folder.write(
      "a wide.mtx", "%%MatrixMarket matrix array real general\n2 3\n1\n2\n3\n4\n5\n6\n");
  // Its eigenvalues are −1, 1 and 2.
  std::string hermitian = folder.write(
      "h.mtx", "%%MatrixMarket matrix coordinate complex hermitian\n3 3 2\n2 1 0 1\n3 3 2 0\n");
};

TEST_F(MatrixCommands, MultiplyReportsItsWorkAndWritesItsProduct) {
  const Json report = run_for_json(
      {"multiply", wide, wide, "--transpose-b", "--blocks", "2,1", "--out", folder / "c.mtx"}, {6});
  EXPECT_EQ(
      read_file(folder / "c.mtx"),
      "%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 35\n2 1 44\n1 2 44\n2 2 56\n");
  EXPECT_EQ(report["trace"], 91);
  EXPECT_EQ(report["blocks"], 1);
  EXPECT_EQ(report["flops"], 24);
  EXPECT_EQ(report["ranks"], Json({2, 3}));
  EXPECT_EQ(report["shapes"][1], Json({{"m", 2}, {"n", 2}, {"k", 1}, {"flops", 8}}));
}

TEST_F(MatrixCommands, MultiplyTakesEveryTypeAndPlace) {
  EXPECT_TRUE(run_for_json({"multiply", wide, hermitian})["trace"].is_null());
  EXPECT_EQ(run_for_json({"multiply", hermitian, hermitian, "--transpose-a"})["trace"],
            Json({2, 0}));
  EXPECT_EQ(
      run_for_json({"multiply", hermitian, hermitian, "--transpose-a", "--conjugate"})["trace"],
      Json({6, 0}));
  const Json report = run_for_json({"multiply", wide, wide, "--transpose-a", "--blocks", "1",
                                    "--filter", "6", "--precision", "single"},
                                   {1, "LATKO_BLOCK_ON_HOST=1"});
  EXPECT_EQ(report["blocks"], 8);
  EXPECT_EQ(report["ran_on"], "host");
  EXPECT_GT(report["copies"]["host_to_device"]["bytes"], 0);
}

TEST_F(MatrixCommands, DensityWritesAProjector) {
  expect_agreement(run_for_json({"density", hermitian, "--occupied", "1", "--blocks", "1", "--out",
                                 folder / "p.mtx"},
                                {2}),
                   {{"trace", 1}, {"energy", -1}});
  EXPECT_NEAR(run_for_json({"multiply", folder / "p.mtx", folder / "p.mtx"})["frobenius_norm"]
                  .get<double>(),
              1, 1e-12);
}

TEST_F(MatrixCommands, NameWhatDoesNotFit) {
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"multiply", wide, wide}, "(2 x 3) by '" + wide + "' (2 x 3)"},
      {{"multiply", hermitian, hermitian, "--blocks", "2"},
       "a size of 3: repeated, it covers 2 or 4"},
      {{"multiply", hermitian, hermitian, "--out", folder / "no/c.mtx"}, "cannot write"},
      {{"multiply", hermitian, folder / "none"}, "there is no such file"},
      {{"density", wide, "--occupied", "1"}, "is 2 x 3"},
      {{"density", hermitian, "--occupied", "1", "--overlap", wide},
       "is 3 x 3, but the overlap matrix is 2 x 3"},
      {{"density", hermitian, "--occupied", "1", "--overlap", hermitian}, "not positive definite"}};
  for (const auto& [arguments, words] : cases) {
    const Outcome outcome = run_latko(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, outcome.err);
  }
}

TEST(BlockBench, CountsTheWorkOfEachKindOfMatrix) {
  const Json dense = run_for_json({"bench", "block-multiply", "--rows", "6", "--occupancy", "1",
                                   "--block", "3", "--blocks", "4,1"})["results"];
  ASSERT_EQ(dense.size(), 2);
  const auto flops = [](const Json& result) {
    return 1e9 * result["gflops"].get<double>() * result["seconds"].get<double>();
  };
  EXPECT_NEAR(flops(dense[0]), 2 * 18 * 18 * 18, 1e-6);
  EXPECT_NEAR(flops(dense[1]), 2 * 15 * 15 * 15, 1e-6);
  const Json band = run_for_json(
      {"bench", "block-multiply", "--rows", "200", "--block", "2", "--filter", "1e-4", "--banded"},
      {2})["results"][0];
  EXPECT_EQ(band["parameters"]["banded"], 100);
  EXPECT_LT(band["blocks"], 200 * 100);
}

}  // namespace
}  // namespace latko::test
