#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

Arguments solve_random() {
  return {"solve", "--gauge", "random", "--size", "4x4x4x8", "--seed", "7"};
}

void expect_keys(const Json& object, const Arguments& pointers) {
  for (const std::string& pointer : pointers) {
    EXPECT_TRUE(object.contains(Json::json_pointer(pointer))) << pointer;
  }
}

void expect_same_pion(const Json& a, const Json& b, int shift = 0) {
  const auto first = a["pion"].get<std::vector<double>>();
  const auto second = b["pion"].get<std::vector<double>>();
  ASSERT_EQ(first.size(), 8);
  for (int t = 0; t < 8; ++t) EXPECT_NEAR(second.at((t + shift) % 8) / first[t], 1, 1e-7);
}

TEST(Reports, HaveTheDocumentedKeys) {
  expect_keys(run_for_json({"info"}),
              {"/version", "/backend", "/kokkos_version", "/cpu", "/device", "/gpu_aware_mpi",
               "/profile/seconds", "/profile/kernel_seconds", "/profile/launches",
               "/profile/host_to_device/count", "/profile/device_to_host/bytes",
               "/profile/device_to_host/seconds"});
  const Json file = run_for_json({"inspect", shipped("su2_a.nersc")});
  EXPECT_EQ(file["format"], "nersc");
  EXPECT_EQ(file["colors"], 2);
  EXPECT_EQ(file["checksum"], "ok");
  EXPECT_EQ(file["size"].size(), 4);
  expect_keys(run_for_json(solve_random() + Arguments{"--mass", "1"}),
              {"/pion/7", "/iterations", "/true_residual", "/converged", "/phases/setup/seconds",
               "/phases/split/calls", "/phases/solve/seconds", "/phases/join/calls"});
}

TEST(Solve, IsTheSameToTheBitForAnyThreadCount) {
  const Arguments command = solve_random() + Arguments{"--mass", "0"};
  EXPECT_EQ(run_for_json(command, {1, "OMP_NUM_THREADS=1"})["pion"],
            run_for_json(command, {1, "OMP_NUM_THREADS=3"})["pion"]);
}

TEST(Solve, OptionsThatMeanTheSameAgree) {
  const Json plain = run_for_json(solve_random() + Arguments{"--mass", "1"});
  const Json other =
      run_for_json(solve_random() + Arguments{"--kappa", "0.1", "--batch", "5", "--recon", "12",
                                              "--boundary", "1,1,1,-1"},
                   {2});
  expect_same_pion(plain, other);
  EXPECT_EQ(other["phases"]["solve"]["calls"], 3);

  const Arguments unit{"solve", "--gauge", "unit", "--size", "4.4.4.8", "--mass", "1"};
  const Json at_origin = run_for_json(unit);
  expect_same_pion(at_origin, run_for_json(unit + Arguments{"--position", "1,2,3,5"}), 5);
  EXPECT_NE(at_origin["pion"], run_for_json(unit + Arguments{"--boundary", "-1,1,1,1"})["pion"]);
}

TEST(Solve, ShowsProgressOnATerminalOnly) {
  const Arguments command = solve_random() + Arguments{"--mass", "1"};
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "iteration 1, residual",
                      run_latko(command, {1, "", true}).err);
  const Outcome piped = run_latko(command);
  EXPECT_EQ(piped.err, "");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "GFLOP/s", piped.out);
}

TEST(Profile, TimesEachKernel) {
  const TemporaryFolder folder;
  const Json profile = run_for_json(
      solve_random() + Arguments{"--mass", "1", "--profile", folder / "new"})["profile"];
  EXPECT_GT(profile["kernel_seconds"].get<double>(), 0);
  EXPECT_LT(profile["kernel_seconds"], profile["seconds"]);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "\nwilson hop,", read_file(folder / "new/kernels.csv"));
}

TEST(Bench, RunsEveryCaseAndCountsTheMessagesOfASplit) {
  const Json results = run_for_json({"bench", "--size", "4,4,4,4", "--ls", "4", "--rhs", "2",
                                     "--precision", "half", "--rows", "9", "--block", "5"},
                                    {2})["results"];
  std::vector<std::string> names;
  for (const Json& result : results) names.push_back(result["case"]);
  EXPECT_EQ(
      names,
      (Arguments{"wilson",          "wilson",      "halo",          "clover-schur", "mobius",
                 "mobius-schur",    "mobius-cg",   "hisq",          "hisq",         "hisq-cg",
                 "hisq-multishift", "fat-link",    "fat-link",      "unitarize",    "gauge-force",
                 "gauge-force",     "gauge-force", "fermion-force", "hisq-force",   "hmc",
                 "split-grid",      "split-grid",  "block-multiply"}));
  const Json& split = results[results.size() - 2];
  EXPECT_EQ(split["parameters"]["split"], Json({1, 1, 1, 2}));
  EXPECT_GT(split["move_bytes_per_rank"], 0);
  EXPECT_LT(10 * split["messages_per_rank"].get<double>(),
            results[results.size() - 3]["messages_per_rank"]);
}

TEST(Bench, RunsOnAFileAsItIsOrRepeated) {
  const Arguments command{"bench", "unitarize", "--gauge", shipped("su3_a.nersc")};
  EXPECT_EQ(run_for_json(command)["results"][0]["parameters"]["size"], Json({4, 6, 8, 12}));
  const Json repeated = run_for_json(command + Arguments{"--size", "8,6,4,16"}, {2})["results"][0];
  EXPECT_EQ(repeated["parameters"]["size"], Json({8, 6, 4, 16}));
  EXPECT_EQ(repeated["svd_fallbacks"], 0);
}

TEST(Bench, CountsTheWorkOfAHop) {
  const TemporaryFolder folder;
  const Json report =
      run_for_json({"bench", "--precision", "single", "wilson", "halo", "--size", "4,4,4,8",
                    "--recon", "12", "--rhs", "2", "--csv", folder / "a.csv"});
  ASSERT_EQ(report["results"].size(), 2);
  const Json& hop = report["results"][0];
  const double per_site = 1e9 * hop["seconds"].get<double>() / 256;
  EXPECT_NEAR(hop["gflops"].get<double>() * per_site, 2 * 1320, 1e-6);
  EXPECT_NEAR(hop["gbs"].get<double>() * per_site, 4 * (8 * 12 + 4 * 24), 1e-6);
  EXPECT_NEAR(hop["roofline_fraction"].get<double>() * report["triad_gbs"].get<double>(),
              hop["gbs"].get<double>(), 1e-9);
  EXPECT_EQ(report["results"][1]["parameters"]["halos"], "zt");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "\nwilson,\"[4,4,4,8]\",single,12,",
                      read_file(folder / "a.csv"));
}

}  // namespace
}  // namespace latko::test
