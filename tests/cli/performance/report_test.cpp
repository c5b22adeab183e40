#include <sched.h>

#include <regex>
#include <set>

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
               "/compiler", "/toolkit", "/driver", "/warnings", "/profile/seconds",
               "/profile/kernel_seconds", "/profile/launches", "/profile/host_to_device/count",
               "/profile/device_to_host/bytes", "/profile/device_to_host/seconds"});
  const Json file = run_for_json({"inspect", shipped("su2_a.nersc")});
  EXPECT_EQ(file["format"], "nersc");
  EXPECT_EQ(file["colors"], 2);
  EXPECT_EQ(file["checksum"], "ok");
  EXPECT_EQ(file["size"].size(), 4);
  expect_keys(run_for_json(solve_random() + Arguments{"--mass", "1"}),
              {"/pion/7", "/iterations", "/true_residual", "/converged", "/phases/setup/seconds",
               "/phases/split/calls", "/phases/solve/seconds", "/phases/join/calls"});
}

TEST(Info, GivesThePathBetweenEachPairOfRanks) {
  EXPECT_EQ(run_for_json({"info"}, {3, "LATKO_HALO_PATH=staged"})["halo_paths"],
            Json::parse(R"([{"staged": [[1, 2]]}, {"staged": [[0, 0], [2, 2]]},
                            {"staged": [[0, 1]]}])"));
}

TEST(Start, ChoosesOpenMpisTransportOnlyForASingleProcess) {
  if (run_for_json({"info"})["mpi_version"].get<std::string>().rfind("Open MPI v4", 0) != 0)
    GTEST_SKIP() << "only Open MPI 4 is known to print its settings so";
  const auto settings = [](int ranks, const std::string& variables) {
    const std::string bare = R"(env -i PATH="$PATH" LD_LIBRARY_PATH="$LD_LIBRARY_PATH" )";
    const std::string show = " OMPI_MCA_mpi_show_mca_params=enviro";
    return run_latko({"--version"}, {ranks, (ranks == 1 ? bare : "") + variables + show}).err;
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "pml=ob1", settings(1, ""));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "pml=^cm", settings(1, "OMPI_MCA_pml=^cm"));
  const std::string launched = settings(2, "env -u OMPI_MCA_pml");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "mpi_show_mca_params=enviro", launched);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "pml=ob1", launched);
}

TEST(Start, SucceedsBesideOtherProcessesAndLeavesNoFiles) {
  const TemporaryFolder folder;
  const Outcome outcome = run_program(
      "sh", {"-c", R"(seq 96 | xargs -P 8 -I{} "$0" --version)", setting("LATKO_TEST_PROGRAM")},
      {1, "TMPDIR='" + folder / "" + "'"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(std::filesystem::is_empty(folder / ""));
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

TEST(Info, WarnsOfMoreThreadsThanCores) {
  if (run_for_json({"info"})["backend"] != "openmp") GTEST_SKIP() << "it has one thread";
  EXPECT_EQ(run_for_json({"info"}, {1, "OMP_NUM_THREADS=1"})["warnings"], Json::array());
  const Outcome crowded =
      run_latko({"info"}, {1, "OMP_NUM_THREADS=3 taskset -c " + std::to_string(sched_getcpu())});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "runs 3 threads on 1", crowded.out);
}

TEST(Profile, CoversASolveWithoutChangingIt) {
  const TemporaryFolder folder;
  const Arguments command = solve_random() + Arguments{"--mass", "1", "--out", folder / "x.h5"};
  const Json plain = run_for_json(command, {2});
  EXPECT_TRUE(plain["profile"]["kernel_seconds"].is_null());
  const Json report = run_for_json(command + Arguments{"--profile", folder / "new"}, {2});
  EXPECT_EQ(report["pion"], plain["pion"]);
  const Json& counted = report["profile"];
  EXPECT_EQ(counted["peak_device_bytes"], plain["profile"]["peak_device_bytes"]);
  EXPECT_GT(counted["kernel_seconds"].get<double>(), 0);
  EXPECT_LT(counted["kernel_seconds"], counted["seconds"]);
  // Whether so small a block has an interior depends on the SIMD width.
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "\nwilson boundary,",
                      read_file(folder / "new/kernels.csv"));

  const Json profile = Json::parse(read_file(folder / "new/profile.json"));
  int launches = 0;
  for (const Json& kernel : profile["kernels"]) launches += kernel["launches"].get<int>();
  EXPECT_EQ(launches, plain["profile"]["launches"]);
  int to_host = 0;
  for (const Json& copies : profile["copies"])
    to_host += copies["route"] == "device_to_host" ? copies["count"].get<int>() : 0;
  EXPECT_EQ(to_host, plain["profile"]["device_to_host"]["count"]);
  ASSERT_EQ(profile["ranks"].size(), 2);
  EXPECT_GT(profile["ranks"][1]["mpi_wait_seconds"], 0);
  EXPECT_GT(profile["ranks"][0]["io_seconds"], 0);
  EXPECT_GE(profile["ranks"][0]["message_bytes"], plain["profile"]["messages"]["bytes"]);
}

TEST(Profile, ShowsATermsSolverAndForceApart) {
  const TemporaryFolder folder;
  const std::string run =
      folder.write("run.toml",
                   "[lattice]\nsize = '4,4,4,4'\ncolors = 2\n[gauge]\nbeta = 2\n"
                   "[[fermion]]\naction = 'wilson'\nmass = 0.5\nflavors = 2\n[run]\ntrajectories = "
                   "1\nwarmup = 0\n");
  run_for_json({"hmc", run, "--profile", folder / "out"});
  const Json profile = Json::parse(read_file(folder / "out/profile.json"));
  std::set<std::string> regions_of_cg;
  std::set<std::string> regions_of_derivative;
  for (const Json& kernel : profile["region_kernels"]) {
    const std::string name = kernel["name"];
    const std::string region = kernel["region"];
    if (name.rfind("cg ", 0) == 0) regions_of_cg.insert(region.substr(region.rfind("/ ")));
    if (name.rfind("wilson force", 0) == 0)
      regions_of_derivative.insert(region.substr(region.rfind("/ ")));
  }
  EXPECT_EQ(regions_of_cg, std::set<std::string>{"/ solver"});
  EXPECT_EQ(regions_of_derivative, std::set<std::string>{"/ force"});
}

TEST(Info, AsksTheVendorsProfilerForItsRelease) {
  if (run_for_json({"info"})["toolkit"].get<std::string>().rfind("CUDA", 0) != 0)
    GTEST_SKIP() << "it is no CUDA build";
  const TemporaryFolder folder;
  std::filesystem::permissions(
      folder.write("ncu", "#!/bin/sh\necho Nsight Compute\necho Version 2019.5.0\n"),
      std::filesystem::perms::owner_all);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "ncu is release 2019.5",
                      run_latko({"info"}, {1, "PATH=" + folder / ":$PATH"}).out);
}

TEST(Profile, FollowsTheEnvironmentAndNeverCostsTheResult) {
  const TemporaryFolder folder;
  const Outcome asked =
      run_latko({"inspect", shipped("su2_a.nersc")}, {1, "LATKO_PROFILE=" + folder / "asked"});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, read_file(folder / "asked/summary.txt"), asked.out);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "    read gauge ", asked.out);
  EXPECT_EQ(asked.err, "");

  std::filesystem::create_directories(folder / "blocked/report.html");
  const Outcome blocked =
      run_latko({"inspect", shipped("su2_a.nersc"), "--profile", folder / "blocked"});
  EXPECT_EQ(blocked.status, 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "plaquette", blocked.out);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "report.html", blocked.err);
  EXPECT_EQ(run_latko({"info"}, {1, "LATKO_TRACE_EVENTS=many"}).status, 2);
}

/// A kernel that Kokkos was handed directly counts as the application's.
void expect_all_hot_kernels_tuned(const Json& kernels) {
  // The benchmarks' own kernels, a rare fallback, and single passes over the indices of blocks.
  const std::regex cold(
      "plain .*|triad.*|multiply-adds|fill blocks|unitarize svd|reset count|sum up|"
      "add tables|block (owners|areas)|check input|(column|pick) entries|"
      "fill words|row widths|repeat range|(flag|select|sort) blocks|"
      "select rows|count keys|group by key");
  // On a GPU, Kokkos chooses the groups of the kernels that start through it.
  const bool has_all_shapes = run_for_json({"info"})["backend"] == "openmp";
  std::set<std::string> tuned;
  for (const Json& kernel : kernels) {
    EXPECT_EQ(kernel["source"], "latko") << kernel["kernel"];
    std::string name = kernel["kernel"];
    name = name.substr(0, name.find(" (single)"));
    EXPECT_TRUE(kernel["tunable"] || std::regex_match(name, cold) || !has_all_shapes) << name;
    if (kernel["tunable"]) tuned.insert(name);
  }
  for (const char* name : {"wilson hop", "slice matrix", "cg advance", "staples", "coarse hop",
                           "sum", "block multiply"})
    EXPECT_EQ(tuned.count(name), 1) << name;
}

TEST(Bench, RunsAndTunesEveryCaseAndCountsTheMessagesOfASplit) {
  const TemporaryFolder folder;
  const Json results =
      run_for_json({"bench", "--size", "4,4,4,4", "--ls", "4", "--rhs", "2", "--precision", "half",
                    "--rows", "9", "--block", "5", "--profile", folder / "profile"},
                   {2, "LATKO_TUNE=all LATKO_CACHE=" + folder / "cache"})["results"];
  expect_all_hot_kernels_tuned(Json::parse(read_file(folder / "profile/profile.json"))["kernels"]);
  std::vector<std::string> names;
  for (const Json& result : results) names.push_back(result["case"]);
  EXPECT_EQ(names, (Arguments{"wilson",        "wilson",      "halo",         "clover-schur",
                              "multigrid",     "mobius",      "mobius-schur", "mobius-cg",
                              "hisq",          "hisq",        "hisq-cg",      "hisq-multishift",
                              "fat-link",      "fat-link",    "unitarize",    "flow",
                              "gauge-force",   "gauge-force", "gauge-force",  "fermion-force",
                              "hisq-force",    "hmc",         "split-grid",   "split-grid",
                              "block-multiply"}));
  const Json& split = results[results.size() - 2];
  EXPECT_EQ(split["parameters"]["split"], Json({1, 1, 1, 2}));
  EXPECT_GT(split["move_bytes_per_rank"], 0);
  EXPECT_LT(10 * split["messages_per_rank"].get<double>(),
            results[results.size() - 3]["messages_per_rank"]);
}

TEST(Bench, MeasuresTheProfilerUnlessItIsRunning) {
  const TemporaryFolder folder;
  const Arguments command{"bench", "profiler", "--size", "4,4,4,4"};
  const Json result = run_for_json(command)["results"][0];
  EXPECT_GT(result["overhead_off"], 0);
  EXPECT_GT(result["overhead_on"], -1);
  EXPECT_GT(result["reported_share"], 0);
  EXPECT_EQ(run_latko(command + Arguments{"--profile", folder / "profile"}).status, 2);
}

TEST(Bench, LeavesTheCeilingsOutOfThePeakMemory) {
  const auto peak = [](const char* size) {
    const Json report = run_for_json({"bench", "unitarize", "--size", size});
    return report["profile"]["peak_device_bytes"].get<double>();
  };
  EXPECT_NEAR(peak("8,8,8,16") / peak("8,8,8,8"), 2, 0.2);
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
  EXPECT_NEAR(hop["ceiling_fraction"].get<double>(),
              std::max(hop["roofline_fraction"].get<double>(),
                       hop["gflops"].get<double>() / report["single_gflops"].get<double>()),
              1e-12);
  const std::string saved = folder.write("a.json", report.dump());
  EXPECT_EQ(run_for_json({"compare", saved, saved})["kernels"].size(), 2);
  EXPECT_EQ(report["results"][1]["parameters"]["halos"], "zt");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "\nwilson,\"[4,4,4,8]\",single,12,",
                      read_file(folder / "a.csv"));
}

}  // namespace
}  // namespace latko::test
