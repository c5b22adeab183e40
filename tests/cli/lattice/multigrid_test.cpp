// Multigrid and the automatic choice of a method, through the program.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

TEST(Multigrid, HardlySlowsTowardTheCriticalMass) {
  const TemporaryFolder folder;
  const std::string run = R"(
    [lattice]
    size = [8, 8, 8, 16]
    colors = 3
    start = "cold"
    [gauge]
    action = "wilson"
    beta = 6.0
    [md]
    integrator = "force-gradient"
    length = 2.0
    steps = 10
    [run]
    trajectories = 30
    warmup = 30
    save_every = 30
    save = ")" + folder / "field" +
                          "\"\n";
  const Json chain = run_for_json({"hmc", folder.write("run.toml", run)});
  // The published plaquette of this action is 0.5937.
  EXPECT_NEAR(chain["history"].back()["plaquette"].get<double>(), 0.5937, 0.004);
  // The critical masses are -0.818, and -0.302 with this clover term.
  for (const auto& [action, light] :
       {std::pair(Arguments{"--action", "wilson"}, "-0.78"),
        std::pair(Arguments{"--action", "clover", "--csw", "1.769"}, "-0.28")}) {
    const auto iterations_at = [&, &options = action](const char* mass) {
      return run_for_json(Arguments{"solve", "--gauge", folder / "field.30", "--solver",
                                    "multigrid", "--sources", "2", "--mass", mass} +
                          options)["iterations"]
          .get<int>();
    };
    const int near_critical = iterations_at(light);
    EXPECT_LT(near_critical, 40);
    EXPECT_LE(near_critical, 2 * iterations_at("0.5"));
  }
}

class MultigridCommand : public testing::Test {
 protected:
  TemporaryFolder folder;
  std::string file = folder / "set up.h5";
  Arguments solve{"solve", "--gauge", shipped("su3_a.nersc"), "--mass", "-0.7", "--sources", "2"};
};

TEST_F(MultigridCommand, StoresItsSetUpForOtherRanksAndMasses) {
  const Json made = run_for_json(solve + Arguments{"--mg-setup", file, "--mg-vectors", "16"});
  EXPECT_EQ(made["solver"], "multigrid");
  EXPECT_EQ(made["coarse_levels"][0]["null_vectors"], 16);
  const Json loaded = run_for_json(solve + Arguments{"--mg-setup", file}, {2});
  EXPECT_EQ(loaded["notes"][0], "16 null vectors were loaded");
  EXPECT_NEAR(loaded["iterations"].get<double>(), made["iterations"].get<double>(), 2);
  expect_agreement(loaded, {{"pion", made["pion"]}});

  expect_refusal(solve + Arguments{"--mg-setup", file, "--stout-steps", "1"},
                 "another gauge field");
  expect_refusal(solve + Arguments{"--mg-setup", file, "--out", file}, "name another file");
  run_for_json(solve + Arguments{"--out", folder / "S.h5"});
  expect_refusal(solve + Arguments{"--mg-setup", folder / "S.h5"}, "not the null vectors");
}

TEST_F(MultigridCommand, ShowsItsProgressAndItsTimeByLevel) {
  const Arguments levels{"--mg-aggregate", "2,3,2,3",     "--mg-aggregate",
                         "2,2,2,1",        "--mg-rounds", "1"};
  const Outcome outcome =
      run_latko(solve + levels + Arguments{"--profile", folder / "profile"}, {1, "", true});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::string shown = outcome.out + outcome.err;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "multigrid set-up: 1 of 3 steps done", shown);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "multigrid level 3: 1,1,2,4 sites", shown);
  const std::string summary = read_file(folder / "profile/summary.txt");
  for (const char* level : {"level 1", "level 2", "level 3"})
    EXPECT_PRED_FORMAT2(testing::IsSubstring, level, summary);
}

TEST_F(MultigridCommand, RefusesWhatItCannotDo) {
  expect_refusal(solve + Arguments{"--mg-aggregate", "4,4,4,4"}, "do not divide");
  expect_refusal(solve + Arguments{"--mg-levels", "6"}, "cannot be coarsened");
  expect_refusal(solve + Arguments{"--mg-levels", "2", "--solver", "cg"}, "not for --solver cg");
  expect_refusal(solve + Arguments{"--solver", "multigrid", "--deflate", "4"},
                 "leave out --deflate");
  expect_refusal(solve + Arguments{"--solver", "multigrid", "--action", "hisq"},
                 "Wilson and clover");
}

TEST_F(MultigridCommand, TheDefaultReportsItsChoiceAndRepeatsIt) {
  const Arguments beyond{"solve",     "--gauge", shipped("su3_a.nersc"), "--mass", "-1.6",
                         "--sources", "2"};
  EXPECT_EQ(run_for_json(solve)["solver"], "bicgstab");
  const Json first = run_for_json(beyond);
  EXPECT_EQ(first["solver"], "cg");
  const Json again = run_for_json(beyond);
  for (const char* key : {"notes", "iterations", "pion"}) EXPECT_EQ(again[key], first[key]);
}

}  // namespace
}  // namespace latko::test
