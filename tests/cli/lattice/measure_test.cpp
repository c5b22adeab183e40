// The flow's history, Wilson loops and gauge fixing of latko measure.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

Arguments measure_shipped(const char* name) { return {"measure", "--gauge", shipped(name)}; }

TEST(Measure, FindsTheSameScalesWithAdaptiveAndFixedSteps) {
  const Arguments flow{"measure", "--gauge",     "random", "--size",
                       "4,4,4,8", "--flow-time", "1",      "--flow-every"};
  const Json fixed = run_for_json(flow + Arguments{"0.01"});
  const Arguments coarse = flow + Arguments{"0.05", "--flow-tolerance", "1e-4"};
  const Json adaptive = run_for_json(coarse, {2});
  EXPECT_EQ(fixed["flow"].size(), 100U);
  EXPECT_EQ(fixed["flow_steps"], 100);
  EXPECT_EQ(adaptive["flow"].size(), 20U);
  EXPECT_EQ(adaptive["flow"][19]["t"], 1);
  EXPECT_EQ(adaptive["flow"][19]["t2E"], adaptive["t2E"]);
  EXPECT_LT(adaptive["flow_steps"], 100);
  for (const char* key : {"t0", "w0", "t2E"})
    EXPECT_NEAR(adaptive.at(key).get<double>() / fixed.at(key).get<double>(), 1, 1e-3) << key;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "of this one field", run_latko(coarse).out);

  const Outcome one_point = run_latko(flow + Arguments{"1", "--json"});
  EXPECT_FALSE(Json::parse(one_point.out).contains("t0"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "shorten --flow-every", one_point.err);
}

TEST(Measure, WritesTheFixedFieldWithItsHistory) {
  const TemporaryFolder folder;
  const Arguments smoothed =
      measure_shipped("su3_a.nersc") + Arguments{"--stout-steps",    "1",    "--stout-spatial",
                                                 "--flow-time",      "0.1",  "--wilson-loops=2,3",
                                                 "--flow-tolerance", "0.001"};
  const Json fixed =
      run_for_json(smoothed + Arguments{"--fix", "Landau", "--out", folder / "fixed"}, {2});
  EXPECT_LE(fixed["fix_theta"], 1e-14);
  const Json unfixed = run_for_json(smoothed);
  for (const char* key : {"plaquette", "wilson_loops", "flow"})
    expect_agreement(fixed.at(key), unfixed.at(key));

  const Json file = run_for_json({"inspect", folder / "fixed"});
  EXPECT_NEAR(file["link_trace"].get<double>(), fixed["fix_functional"].get<double>(), 1e-14);
  EXPECT_EQ(file["metadata"]["SMEARING"],
            "1 spatial stout steps of rho 0.1; Wilson flow to time 0.1 in steps of tolerance "
            "0.001; Landau gauge to theta 1e-14");
  const Arguments again{"measure", "--gauge", folder / "fixed", "--fix"};
  EXPECT_EQ(run_for_json(again + Arguments{"landau"})["fix_iterations"], 0);
  EXPECT_GT(run_for_json(again + Arguments{"coulomb"})["fix_functional"], fixed["fix_functional"]);
}

TEST(Measure, WritesNothingIfGaugeFixingMissesItsTolerance) {
  const TemporaryFolder folder;
  const Outcome outcome =
      run_latko(measure_shipped("su2_a.nersc") +
                Arguments{"--fix", "coulomb", "--fix-max-iterations", "3", "--out", folder / "x"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "in 3 iterations", outcome.err);
  EXPECT_FALSE(std::filesystem::exists(folder / "x"));
}

TEST(Measure, RefusesBadOptionsBeforeAnyWork) {
  // This smearing would take hours.
  const Arguments slow = measure_shipped("su3_a.nersc") + Arguments{"--stout-steps", "1000000"};
  for (const auto& [options, words] : std::vector<std::pair<Arguments, std::string>>{
           {{"--flow-every", "0.1"}, "requires --flow-time"},
           {{"--flow-time", "1", "--flow-every", "1e-9"}, "100000 points"},
           {{"--flow-time", "1", "--flow-tolerance", "-1"}, "tolerance"},
           {{"--wilson-loops", "2"}, "two numbers"},
           {{"--wilson-loops", "2,2,2"}, "two numbers"},
           {{"--wilson-loops", "2,1.5"}, "whole number"},
           {{"--wilson-loops", "99,2"}, "not 99 and 2"},
           {{"--fix", "axial"}, "axial"},
           {{"--fix-tolerance", "1e-10"}, "requires --fix"},
           {{"--fix", "landau", "--fix-tolerance", "0"}, "tolerance"}})
    expect_refusal(slow + options, words);
}

}  // namespace
}  // namespace latko::test
