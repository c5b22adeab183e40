// Sources, files and deflation, through the program.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

Arguments solve_small() {
  return {"solve", "--gauge", "random", "--size", "4,4,2,8", "--mass", "-1"};
}

TEST(Sources, AWallOnTheFreeFieldSeesOnlyZeroMomentum) {
  // Along time alone, S(t) = P a^−(t+1) / (1 + a^−T) forward and the mirror image backward, a = 1 +
  // m.
  constexpr double kA = 1.5;
  constexpr int kT = 8;
  const Json result =
      run_for_json({"solve", "--gauge", "unit", "--size", "2,4,2,8", "--mass", "0.5", "--source",
                    "wall", "--position", "0,0,0,3", "--tol", "1e-12", "--solver", "bicgstab"},
                   {2});
  for (int t = 0; t < kT; ++t) {
    const double squares = std::pow(kA, -2 * (t + 1)) + std::pow(kA, -2 * ((kT - t) % kT + 1));
    const double expected = 16 * 6 * squares / std::pow(1 + std::pow(kA, -kT), 2);
    EXPECT_NEAR(result["pion"][(t + 3) % kT].get<double>() / expected, 1, 1e-10);
  }
}

// The values are from mpmath.
TEST(FarSlices, OfTheFreePionAreRightByDefault) {
  const Arguments wilson{"solve", "--gauge", "unit", "--size", "2,2,2,96", "--mass", "1"};
  const Json pion = run_for_json(wilson)["pion"];
  EXPECT_NEAR(pion[40].get<double>() / 1.5509636489e-25, 1, 1e-6);
  EXPECT_NEAR(pion[48].get<double>() / 4.7331654313e-30, 1, 1e-6);
  EXPECT_GT(run_for_json(wilson + Arguments{"--global-residual"})["slice_residual"], 1e-3);
  const Outcome cut_short =
      run_latko(wilson + Arguments{"--solver", "cg", "--max-iterations", "40"});
  EXPECT_EQ(cut_short.status, 3);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "far time slices are not yet right", cut_short.err);

  const Arguments hisq{"solve", "--gauge", "unit", "--size", "4,4,4,64", "--action", "hisq"};
  for (const Json& result :
       {run_for_json(hisq + Arguments{"--mass", "0.8"}),
        run_for_json(hisq + Arguments{"--masses", "0.8,0.1", "--split", "1,1,1,2"}, {2})})
    EXPECT_NEAR(result["pion"][30].get<double>() / 2.3899039092e-23, 1, 1e-6);
}

TEST(Sources, NoiseDoesNotDependOnBatchesOrSubGrids) {
  const Arguments command = solve_small() + Arguments{"--source", "noise", "--sources", "15"};
  const Json split = run_for_json(command + Arguments{"--batch", "7", "--split", "1,1,1,2"}, {2});
  expect_agreement(split["pion"], run_for_json(command)["pion"]);
  EXPECT_EQ(split["iterations_by_source"].size(), 15);
  EXPECT_EQ(split["phases"]["join"]["calls"], 3);
  double shares = 0;
  for (const Json& phase : split["phases"]) shares += phase["share"].get<double>();
  EXPECT_NEAR(shares, 1, 1e-12);
  EXPECT_GE(split["phases"]["unaccounted"]["seconds"].get<double>(), 0);
}

TEST(Propagator, ThatWasWrittenServesAsAGuess) {
  const TemporaryFolder folder;
  const Arguments three = solve_small() + Arguments{"--sources", "3", "--batch", "2"};
  const Arguments guess{"--guess", folder / "S.h5"};
  const Json first = run_for_json(
      three + Arguments{"--solver", "gcr", "--tol", "1e-12", "--out", folder / "S.h5"});
  const Json second = run_for_json(three + guess, {2});
  EXPECT_EQ(second["iterations"], 0);
  expect_agreement(second["pion"], first["pion"]);
  expect_agreement(run_for_json(three)["pion"], first["pion"]);
  expect_refusal(solve_small() + guess, "holds 3 guess(es), but there are 12");
  expect_refusal(three + guess + Arguments{"--colors", "2"}, "reals");
  expect_refusal(three + guess + Arguments{"--out", folder / "S.h5"}, "guess");
}

TEST(Propagator, ThatWasWrittenServesAsASource) {
  const TemporaryFolder folder;
  const Json first = run_for_json(
      solve_small() + Arguments{"--sources", "5", "--batch", "2", "--out", folder / "S.h5"}, {2});
  // At a huge mass D is nearly m, so the second pion is the first over m².
  const Json second = run_for_json({"solve", "--gauge", "unit", "--size", "4,4,2,8", "--mass",
                                    "1e14", "--source", folder / "S.h5"});
  EXPECT_EQ(second["iterations_by_source"].size(), 5);
  for (int t = 0; t < 8; ++t)
    EXPECT_NEAR(1e28 * second["pion"][t].get<double>() / first["pion"][t].get<double>(), 1, 1e-8);

  const std::string before = read_file(folder / "S.h5");
  EXPECT_EQ(run_latko(solve_small() + Arguments{"--max-iterations", "1", "--out", folder / "S.h5"})
                .status,
            3);
  EXPECT_TRUE(read_file(folder / "S.h5") == before);
}

TEST(Propagator, OfSeveralMassesHoldsThemSourceBySource) {
  const TemporaryFolder folder;
  const Arguments command{"solve",   "--gauge",  "random",   "--size",
                          "4,4,2,8", "--action", "staggered"};
  run_for_json(command + Arguments{"--masses", "0.4,0.2", "--batch", "2", "--out", folder / "S.h5"},
               {2});
  const Json first =
      run_for_json(command + Arguments{"--masses", "0.4,0.2", "--sources", "1"})["masses"];
  const Json second = run_for_json(
      command + Arguments{"--mass", "5e13", "--source", folder / "S.h5", "--sources", "2"});
  for (int t = 0; t < 8; ++t) {
    const double both = first[0]["pion"][t].get<double>() + first[1]["pion"][t].get<double>();
    EXPECT_NEAR(1e28 * second["pion"][t].get<double>() / both, 1, 1e-7);
  }
}

TEST(Eigenvectors, OfHisqLieAboveTheMassAndSaveIterations) {
  const TemporaryFolder folder;
  const Arguments command{"solve",    "--gauge", "random", "--size", "4,4,2,8",
                          "--action", "hisq",    "--mass", "0.005"};
  const Arguments file{"--eigenvectors", folder / "low.h5"};
  const Json plain = run_for_json(command);
  run_for_json(command + file + Arguments{"--deflate", "20"});
  const Json deflated = run_for_json(command + file, {2});
  expect_agreement(deflated["pion"], plain["pion"]);
  EXPECT_GT(deflated["eigenvalues"][0], 4 * 0.005 * 0.005);
  EXPECT_LT(2 * deflated["iterations"].get<int>(), plain["iterations"]);
}

TEST(Eigenvectors, OfAdjointFermionsComeInPairs) {
  const auto field = source_path("../shared/gauge/public/milc_32.ildg");
  if (!std::filesystem::exists(field)) GTEST_SKIP() << field << " is absent";
  const Json values = run_for_json({"solve", "--gauge", field, "--rep", "adjoint", "--mass", "-0.5",
                                    "--sources", "1", "--deflate", "4"})["eigenvalues"];
  for (int i = 0; i < 4; ++i) EXPECT_NEAR(values[i].get<double>(), i < 2 ? 1.611 : 1.620, 5e-4);
}

TEST(Eigenvectors, AreSavedLoadedAndChecked) {
  const TemporaryFolder folder;
  const Arguments file{"--eigenvectors", folder / "low.h5"};
  const Json computed = run_for_json(solve_small() + file + Arguments{"--deflate", "6"});
  const Json loaded = run_for_json(solve_small() + file + Arguments{"--split", "1,1,1,2"}, {2});
  expect_agreement(loaded["eigenvalues"], computed["eigenvalues"]);
  expect_agreement(loaded["pion"], computed["pion"]);
  EXPECT_EQ(loaded["notes"][0], "6 eigenvectors were loaded");

  const Outcome other = run_latko(solve_small() + file + Arguments{"--seed", "2"});
  EXPECT_EQ(other.status, 2);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "not eigenvectors for this gauge field", other.err);
  EXPECT_EQ(run_latko(solve_small() + file + Arguments{"--deflate", "7"}).status, 2);
}

}  // namespace
}  // namespace latko::test
