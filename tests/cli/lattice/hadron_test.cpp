// The sources and correlators of latko solve, beyond those of the reference cases.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

Arguments solve_on(const std::string& field, const std::string& action) {
  return {"solve", "--gauge", field, "--size", "4,4,4,8", "--action", action, "--tol", "1e-12"};
}

TEST(Correlators, CountFromTheSourceWhileThePionKeepsTheLatticesTime) {
  const Arguments command =
      solve_on("unit", "wilson") +
      Arguments{"--mass", "0.5", "--mesons", "pion,gx", "--baryons", "nucleon"};
  const Json at_origin = run_for_json(command);
  const Json moved = run_for_json(command + Arguments{"--position", "1,2,3,5"}, {2});
  expect_agreement(moved, {{"mesons", at_origin["mesons"]}});
  expect_agreement(moved["baryons"]["nucleon"][6][0], at_origin["baryons"]["nucleon"][6][0]);
  expect_agreement(moved["pion"][5], at_origin["mesons"]["pion"][0][0]);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "baryons: real parts", run_latko(command).out);
}

TEST(Correlators, SmearingCountsItsMessages) {
  const Json found = run_for_json(
      solve_on("unit", "wilson") + Arguments{"--mass", "1", "--smear-sink", "1,2"}, {2});
  EXPECT_GT(found["phases"]["smearing"]["messages"], 0);
}

TEST(Correlators, OfSeveralStaggeredMassesAreThoseOfEach) {
  const Arguments command = solve_on("random", "staggered") + Arguments{"--mesons", "rho,gtg5"};
  expect_agreement(run_for_json(command + Arguments{"--masses", "0.2,0.5"})["masses"][1],
                   {{"mesons", run_for_json(command + Arguments{"--mass", "0.5"})["mesons"]}});
}

TEST(Correlators, NoiseGivesTheCondensateAndNoPion) {
  // For so heavy a quark, tr S is 12 / (4 + m) but for loops of four hops.
  const Arguments command =
      solve_on("random", "wilson") + Arguments{"--mass", "6", "--source", "noise"};
  const Json condensate = run_for_json(command)["condensate"];
  EXPECT_EQ(condensate["samples"].size(), 12);
  EXPECT_NEAR(condensate["mean"].get<double>(), 1.2, 4 * condensate["error"].get<double>());
  EXPECT_LT(condensate["error"].get<double>(), 0.002);
  const std::string text = run_latko(command).out;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "condensate", text);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "pion", text);
}

TEST(Correlators, SinkSmearingLeavesTheWrittenPropagatorAlone) {
  const TemporaryFolder folder;
  const Arguments command =
      solve_on("random", "wilson") + Arguments{"--mass", "1", "--source", "z2"};
  run_for_json(command + Arguments{"--smear-sink", "1,3", "--out", folder / "s.h5"});
  EXPECT_LE(run_for_json(command + Arguments{"--guess", folder / "s.h5"})["iterations"], 1);
}

TEST(Correlators, ThatWouldMeanNothingAreRefused) {
  const Arguments wilson = solve_on("unit", "wilson") + Arguments{"--mass", "1"};
  const Arguments hisq = solve_on("unit", "hisq") + Arguments{"--mass", "1"};
  for (const auto& [command, words] : std::vector<std::pair<Arguments, std::string>>{
           {wilson + Arguments{"--mesons", "g5,g6"}, "there is no meson 'g6'"},
           {wilson + Arguments{"--mesons", "g5", "--sources", "3"}, "need 12 sources"},
           {wilson + Arguments{"--mesons", "g5", "--source", "noise"}, "--source z2"},
           {wilson + Arguments{"--momentum", "1,0,0"}, "--momentum: a momentum applies to mesons"},
           {wilson + Arguments{"--mesons", "g5", "--momentum", "1,0,0", "--source", "z2"},
            "at rest"},
           {wilson + Arguments{"--baryons", "delta", "--source", "z2"}, "averages to zero"},
           {wilson + Arguments{"--baryons", "delta", "--colors", "2"}, "fundamental SU(3)"},
           {wilson + Arguments{"--baryons", "delta", "--theta", "1,0,0,1"}, "periodic in space"},
           {wilson + Arguments{"--smear-source", "10,2"}, "at least 150 steps"},
           {wilson + Arguments{"--smear-sink", "2"}, "--smear-sink: a smearing takes two numbers"},
           {wilson + Arguments{"--smear-links", "0.1,3"}, "neither is asked for"},
           {hisq + Arguments{"--smear-source", "1,5"}, "tastes"},
           {hisq + Arguments{"--mesons", "gtg5:g5"}, "the same gamma matrix"},
           {hisq + Arguments{"--mesons", "rho", "--source", "wall"}, "only the pion"}})
    expect_refusal(command, words);
}

}  // namespace
}  // namespace latko::test
