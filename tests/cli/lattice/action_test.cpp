// Smearing and boundary phases, through the program.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

Arguments solve(const std::string& gauge = input("labelled.nersc")) {
  return {"solve", "--gauge", gauge, "--mass", "0.5", "--sources", "2"};
}

std::vector<Arguments> actions() {
  return {{"--action", "wilson"},
          {"--action", "clover", "--csw", "1"},
          {"--action", "mobius", "--ls", "4"},
          {"--action", "staggered"},
          {"--action", "hisq"}};
}

TEST(Stout, InASolveEqualsASolveOnTheWrittenField) {
  const TemporaryFolder folder;
  const std::string smeared = folder / "smeared";
  const Arguments stout{"--stout-steps", "2", "--stout-rho", "0.12"};
  const Json measured = run_for_json(
      Arguments{"measure", "--gauge", input("labelled.nersc"), "--out", smeared} + stout);
  const Json file = run_for_json({"inspect", smeared});
  EXPECT_EQ(file["format"], "hdf5");
  EXPECT_NEAR(file["plaquette"].get<double>(), measured["plaquette"].get<double>(), 1e-14);
  EXPECT_EQ(file["metadata"]["SEQUENCE_NUMBER"], "70");
  EXPECT_EQ(file["metadata"]["SMEARING"], "2 stout steps of rho 0.12");
  for (const Arguments& action : actions()) {
    EXPECT_EQ(run_for_json(solve() + action + stout)["pion"],
              run_for_json(solve(smeared) + action)["pion"]);
  }
}

TEST(Flow, GoesOnFromTheWrittenField) {
  const TemporaryFolder folder;
  const auto flow = [&](const std::string& from, const char* time, const char* to) {
    return run_for_json({"measure", "--gauge", from, "--flow-time", time, "--out", folder / to},
                        {2});
  };
  flow(input("labelled.nersc"), "0.05", "half");
  expect_agreement(flow(folder / "half", "0.05", "twice")["plaquette"],
                   flow(input("labelled.nersc"), "0.1", "once")["plaquette"]);
  EXPECT_EQ(run_for_json({"inspect", folder / "twice"})["metadata"]["SMEARING"],
            "Wilson flow to time 0.05 in steps of 0.01; Wilson flow to time 0.05 in steps of 0.01");
}

TEST(Theta, OfOneIsExactlyASign) {
  for (const Arguments& action : actions()) {
    const Json angles = run_for_json(solve() + action + Arguments{"--theta", "0,1,0,1"});
    const Json signs = run_for_json(solve() + action + Arguments{"--boundary", "1,-1,1,-1"});
    EXPECT_EQ(angles["pion"], signs["pion"]);
    EXPECT_EQ(angles["action"], signs["action"]);
  }
  EXPECT_EQ(run_for_json(solve() + Arguments{"--theta", "0,0,0,1"})["pion"],
            run_for_json(solve() + Arguments{"--boundary", "1,1,1,-1"})["pion"]);
  expect_refusal(solve() + Arguments{"--theta", "0,0,0,1", "--boundary", "1,1,1,1"}, "excludes");
  expect_refusal(solve() + Arguments{"--theta", "0,0,nan,1"}, "--theta is not a finite number");
  expect_refusal(solve() + Arguments{"--theta", "0,1"}, "--theta");
}

TEST(Theta, DoesNotDependOnRanksOrCompression) {
  for (const auto& [action, recon] : {std::pair("wilson", "12"), std::pair("wilson", "8"),
                                      std::pair("hisq", "13"), std::pair("hisq", "9")}) {
    const Arguments command = solve() + Arguments{"--action", action, "--theta", "0.3,0,-0.7,0.9"};
    expect_agreement(run_for_json(command + Arguments{"--recon", recon}, {2})["pion"],
                     run_for_json(command)["pion"]);
  }
}

TEST(StoredActions, TellThetaAndSmearing) {
  const TemporaryFolder folder;
  const Arguments low{"--eigenvectors", folder / "low.h5", "--deflate", "2"};
  const Arguments theta{"--theta", "0.25,0,0,1"};
  const Arguments stout{"--stout-steps", "1"};
  const std::string text =
      "wilson fermions (fundamental), mass 0.5, stout steps 1, stout rho 0.1, theta 0.25,0,0,1";
  EXPECT_EQ(
      run_for_json(solve() + low + theta + stout + Arguments{"--out", folder / "S.h5"})["action"],
      text);
  for (const char* name : {"low.h5", "S.h5"})
    EXPECT_NE(read_file(folder / name).find(text), std::string::npos) << name;
  run_for_json(solve() + low + theta + stout);
  for (const Arguments& other : {theta, stout})
    expect_refusal(solve() + low + other, "not eigenvectors");
}

// Each case checks its kernel against a plain one, and hmc its ΔH.
TEST(Bench, TakesTheKeysOfTheAction) {
  const Json results = run_for_json(
      {"bench",        "--theta", "0.25,0,0,1", "wilson",  "clover-schur",  "mobius-schur",
       "hisq",         "hmc",     "--size",     "4,4,4,4", "--ls",          "4",
       "--precision",  "double",  "--recon",    "18",      "--stout-steps", "1",
       "--hasenbusch", "0.5"})["results"];
  ASSERT_EQ(results.size(), 5);
  for (const Json& result : results) {
    EXPECT_EQ(result["parameters"]["theta"], "0.25,0,0,1");
    EXPECT_EQ(result["parameters"]["stout_steps"], "1");
    EXPECT_EQ(result["parameters"].contains("hasenbusch"), result["case"] == "hmc");
  }
}

}  // namespace
}  // namespace latko::test
