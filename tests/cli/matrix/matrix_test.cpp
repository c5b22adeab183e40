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
    if (!entry.contains("density")) continue;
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

TEST_F(MatrixCommands, DensityTakesATemperature) {
  for (const int ranks : {1, 3}) {
    const Json report = run_for_json({"density", input("ring.mtx"), "--occupied", "100", "--blocks",
                                      "2", "--temperature", "0.05"},
                                     {ranks});
    expect_agreement(report, {{"trace", 100}, {"energy", -127.1927688699}});
    EXPECT_NEAR(report["chemical_potential"].get<double>(), 0, 1e-9);
  }
  // At μ = 1, the states at −1, 1 and 2 have these occupations.
  const double low = 1 / (1 + std::exp(-2.0));
  const double high = 1 / (1 + std::exp(1.0));
  expect_agreement(run_for_json({"density", hermitian, "--occupied", Json(low + 0.5 + high).dump(),
                                 "--temperature", "1", "--energy-weighted", folder / "w.mtx"}),
                   {{"chemical_potential", 1}, {"energy", 0.5 - low + 2 * high}});
  expect_agreement(run_for_json({"multiply", folder / "w.mtx", hermitian})["trace"][0],
                   low + 0.5 + 4 * high);
}

TEST_F(MatrixCommands, DensityEstimatesTheGapAndShowsItsProgress) {
  const Arguments command{"density", hermitian, "--occupied", "1", "--tolerance", "1e-6"};
  const Json report = run_for_json(command);
  EXPECT_NEAR(report["homo"].get<double>(), -1, 0.1);
  EXPECT_NEAR(report["lumo"].get<double>(), 1, 0.2);
  EXPECT_NEAR(report["chemical_potential"].get<double>(), 0, 0.1);
  const Outcome outcome = run_latko(command, {1, "", true});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "purification: iteration 0", outcome.err + outcome.out);
}

TEST_F(MatrixCommands, FunctionGivesEachFunction) {
  const std::string positive =
      folder.write("p.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n5\n4\n5\n");
  const std::vector<std::tuple<Arguments, double, double>> cases{
      {{"inverse"}, 1, 1.0 / 9},
      {{"sqrt"}, 1, 3},
      {{"inverse-sqrt"}, 1, 1.0 / 3},
      {{"sign"}, 1, 1},
      {{"exp"}, std::exp(1), std::exp(9)},
      {{"chebyshev", "--coefficients", "2,0,1", "--bounds", "-1,9"}, 1.72, 3}};
  for (const auto& [name, low, high] : cases) {
    SCOPED_TRACE(name[0]);
    expect_agreement(
        run_for_json(Arguments{"function"} + name + Arguments{positive, "--blocks", "1"}),
        {{"trace", low + high}, {"frobenius_norm", std::hypot(low, high)}});
  }
  expect_agreement(run_for_json({"function", "sign", hermitian, "--blocks", "1"}, {2})["trace"][0],
                   1);
}

TEST_F(MatrixCommands, TakeBlocksFromFilesAndKeepThemInHdf5) {
  const std::string list = "@" + folder.write("a, list", "1\n2\n");
  const std::string stored = folder / "c.h5";
  const Json first = run_for_json({"multiply", wide, hermitian, "--row-blocks", "2",
                                   "--inner-blocks", "1", "--column-blocks", list, "--out", stored},
                                  {3});
  EXPECT_EQ(first["blocks"], 2);
  const Json again =
      run_for_json({"multiply", stored, stored, "--transpose-a", "--conjugate"}, {2});
  EXPECT_EQ(again["blocks"], 4);
  expect_agreement(again["trace"][0], std::pow(first["frobenius_norm"].get<double>(), 2));
  expect_refusal({"multiply", stored, hermitian, "--blocks", "1"}, "whose sizes are not those");
  expect_refusal(
      {"density", hermitian, "--occupied", "1", "--blocks", list, "--out", list.substr(1)},
      "is also the input");
}

TEST_F(MatrixCommands, NameWhatDoesNotFit) {
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"multiply", wide, wide}, "(2 x 3) by '" + wide + "' (2 x 3)"},
      {{"multiply", hermitian, hermitian, "--blocks", "2"},
       "a size of 3: repeated, it covers 2 or 4"},
      {{"multiply", hermitian, hermitian, "--out", folder / "no/c.mtx"}, "cannot write"},
      {{"multiply", hermitian, folder / "none"}, "there is no such file"},
      {{"multiply", wide, hermitian, "--blocks", "@" + folder / "none"}, "there is no such file"},
      {{"multiply", wide, hermitian, "--blocks", "sizes.txt"}, "a file is named as @FILE"},
      {{"function", "sqrt", hermitian}, "not positive definite"},
      {{"function", "inverse", wide}, "is 2 x 3"},
      {{"function", "chebyshev", hermitian}, "needs --coefficients"},
      {{"density", hermitian, "--occupied", "1.5"}, "needs a temperature"},
      {{"density", hermitian, "--occupied", "1", "--out", folder / "p", "--energy-weighted",
        folder / "p"},
       "is also the output"},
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
