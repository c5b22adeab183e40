#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

/// Made-up figures in the first format. The efficiencies are 0.8, 0.8, 0.6, 0.5 and 0.4.
std::string stored() { return source_path("tests/cli/stored/bench-version-1.json"); }

/// The same kernels on a machine that is half as efficient, with its own sizes and link formats.
Json other_machine() {
  Json other = Json::parse(read_file(stored()));
  other["system"]["device"] = "another <device>";
  for (Json& result : other["results"]) {
    result["ceiling_fraction"] = result["ceiling_fraction"].get<double>() / 2;
    result["parameters"]["size"] = {8, 8, 8, 8};
    if (result["case"] != "wilson") result["parameters"]["recon"] = 12;
  }
  return other;
}

TEST(Compare, GivesPennycooksMetricAndForgivesAnEvenLoss) {
  const TemporaryFolder folder;
  Json other = other_machine();
  const Json even = run_for_json({"compare", stored(), folder.write("b.json", other.dump())});
  ASSERT_EQ(even["kernels"].size(), 5);
  EXPECT_EQ(even["kernels"][1]["kernel"], "wilson recon=12");
  EXPECT_NEAR(even["kernels"][0]["portability"].get<double>(), 2 / (1 / 0.8 + 1 / 0.4), 1e-15);
  EXPECT_NEAR(even["portability"].get<double>(), 10 / (3 * (2 / 0.8 + 1 / 0.6 + 1 / 0.5 + 1 / 0.4)),
              1e-15);
  EXPECT_EQ(even["flagged"], Json::array());

  other["results"].erase(4);
  const Json lacking = run_for_json({"compare", stored(), folder.write("b.json", other.dump())});
  EXPECT_EQ(lacking["kernels"][4]["portability"], 0);
  EXPECT_TRUE(lacking["kernels"][4]["results"][1].is_null());
}

TEST(Compare, FlagsTheKernelThatCollapsed) {
  const TemporaryFolder folder;
  Json other = other_machine();
  const std::string sound = folder.write("sound.json", other.dump());
  other["results"][3]["ceiling_fraction"] = 0.25 / 32;
  const Arguments command{"compare", stored(), sound, folder.write("slow.json", other.dump())};
  const Outcome outcome = run_latko(command + Arguments{"--json"});
  EXPECT_EQ(outcome.status, 4);
  const Json flagged = Json::parse(outcome.out)["flagged"];
  ASSERT_EQ(flagged.size(), 1);
  EXPECT_EQ(flagged[0]["kernel"], "fat-link");
  EXPECT_EQ(flagged[0]["file"], folder / "slow.json");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "FLAGGED: in [3], fat-link keeps 2%",
                      run_latko(command).out);
  EXPECT_EQ(run_latko(command + Arguments{"--factor", "40"}).status, 0);
}

std::string shipped_result(const std::string& machine) {
  return source_path("perf/results/" + machine + ".json");
}

/// The shipped H100, with its ceilings scaled, and the rates of the cases that begin with `prefix`.
Json changed_h100(double ceilings, double rates, const std::string& prefix = "") {
  Json machine = Json::parse(read_file(shipped_result("h100")));
  for (const char* key : {"triad_gbs", "double_gflops", "single_gflops"})
    machine[key] = ceilings * machine[key].get<double>();
  for (Json& result : machine["results"]) {
    if (result["case"].get<std::string>().rfind(prefix, 0) != 0) continue;
    for (const auto& [key, factor] : {std::pair{"gflops", rates},
                                      {"gbs", rates},
                                      {"seconds", 1 / rates},
                                      {"ceiling_fraction", rates / ceilings}})
      result[key] = factor * result[key].get<double>();
  }
  return machine;
}

/// What is flagged, against a shipped machine.
Arguments flagged_in(const Json& machine, const char* good) {
  const TemporaryFolder folder;
  const Outcome outcome = run_latko(
      {"compare", shipped_result(good), folder.write("new.json", machine.dump()), "--json"});
  const Json report = Json::parse(outcome.out);
  Arguments names;
  for (const Json& symptom : report["flagged"]) names.push_back(symptom["kernel"]);
  EXPECT_EQ(outcome.status, names.empty() ? 0 : 4);
  return names;
}

TEST(Compare, PassesHealthyMachines) {
  EXPECT_EQ(flagged_in(changed_h100(1, 1), "epyc-avx512"), Arguments{});
  EXPECT_EQ(flagged_in(Json::parse(read_file(shipped_result("epyc-avx512"))), "h100"), Arguments{});
  EXPECT_EQ(flagged_in(changed_h100(0.9, 0.8), "h100"), Arguments{});
  EXPECT_EQ(flagged_in(changed_h100(3, 3), "h100"), Arguments{});
  EXPECT_EQ(flagged_in(changed_h100(3, 1), "h100"), Arguments{});
  // Half of the threads reach half of the ceilings.
  Json smaller = Json::parse(read_file(shipped_result("epyc-avx512")));
  smaller["system"]["threads"] = 1;
  smaller["double_gflops"] = smaller["double_gflops"].get<double>() / 2;
  EXPECT_EQ(flagged_in(smaller, "epyc-avx512"), Arguments{});
  EXPECT_PRED_FORMAT2(
      testing::IsSubstring, "ceilings: 3085.7 GB/s from memory",
      run_latko({"compare", shipped_result("epyc-avx512"), shipped_result("h100")}).out);
}

TEST(Compare, FlagsACollapseButNoKernelNearItsCeiling) {
  EXPECT_EQ(flagged_in(changed_h100(1, 0.4, "hisq-force"), "h100"), Arguments{"hisq-force"});
  EXPECT_EQ(flagged_in(changed_h100(1, 0.1, "fermion-force"), "epyc-avx512"),
            Arguments{"fermion-force"});
  // A ceiling that does not bind the kernel is no excuse.
  Json more_flops = changed_h100(1, 0.4, "hisq-force");
  more_flops["single_gflops"] = 3 * more_flops["single_gflops"].get<double>();
  EXPECT_EQ(flagged_in(more_flops, "h100"), Arguments{"hisq-force"});
  const TemporaryFolder folder;
  const std::string slower = folder.write("new.json", changed_h100(1, 0.6, "fermion-force").dump());
  EXPECT_EQ(run_latko({"compare", shipped_result("h100"), slower, "--factor", "1.1"}).status, 0);
}

TEST(Compare, FlagsAnEvenlySlowMachine) {
  const Arguments ceilings{"memory bandwidth", "double-precision rate", "single-precision rate"};
  EXPECT_EQ(flagged_in(changed_h100(0.1, 0.1), "h100"), ceilings);
  EXPECT_EQ(flagged_in(changed_h100(0.6, 0.6), "h100"), ceilings);
  for (const char* good : {"h100", "epyc-avx512"})
    EXPECT_EQ(flagged_in(changed_h100(1, 0.1), good), Arguments{"(all)"});
}

TEST(Compare, ShowsWhatAChangeDidToAProfileAndDrawsIt) {
  const TemporaryFolder folder;
  const std::string before = source_path("tests/cli/stored/profile-version-1.json");
  Json after = Json::parse(read_file(before));
  const std::string slower = after["kernels"][1]["kernel"];
  after["kernels"][1]["seconds"] = after["kernels"][1]["seconds"].get<double>() + 2;
  after["kernels"][0]["kernel"] = "<new>";
  folder.write("profile.json", after.dump());
  const Json kernels =
      run_for_json({"compare", before, folder / "", "--plot", folder / "change.svg"})["kernels"];
  EXPECT_EQ(kernels[0]["name"], slower);
  EXPECT_NEAR(kernels[0]["difference"].get<double>(), 2, 1e-12);
  EXPECT_TRUE(kernels[1]["seconds"][1].is_null());
  EXPECT_TRUE(kernels[2]["seconds"][0].is_null());
  EXPECT_EQ(kernels[3]["difference"], 0);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "kernel: &#60;new&#62;",
                      read_file(folder / "change.svg"));
  run_for_json({"compare", stored(), stored(), "--plot", folder / "change.svg"});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "gauge-force", read_file(folder / "change.svg"));

  expect_refusal({"compare", before, before, "--plot", folder / "profile.json"},
                 "other than a plot");
  expect_refusal({"compare", before, stored()}, "compare two profiles, or benchmarks alone");
  Json lacking = after;
  lacking["kernels"][0].erase("seconds");
  expect_refusal({"compare", before, folder.write("bad.json", lacking.dump())},
                 "lacks its 'seconds'");
  after["phases"][0]["depth"] = 3;
  expect_refusal({"compare", before, folder.write("bad.json", after.dump())},
                 "bad.json': its phases are no tree");
}

TEST(Compare, RefusesWhatItCannotCompare) {
  const TemporaryFolder folder;
  const std::string good = read_file(stored());
  Json unrelated = other_machine();
  for (Json& result : unrelated["results"]) result["case"] = "new";
  for (const auto& [content, words] : std::vector<std::pair<std::string, std::string>>{
           {"", "parse error at line 1"},
           {"[1]", "not the output of 'latko bench --json'"},
           {std::string(100000, '['), "nested more than"},
           {replaced(good, "\"format_version\": 1", "\"format_version\": 2"), "format version 2"},
           {replaced(good, "0.6", "\"fast\""), "'ceiling_fraction' of \"hisq\" is not a number"},
           {replaced(good, "\"gbs\"", "\"other\""), "key 'gbs' not found"},
           {unrelated.dump(), "no kernel in common"}}) {
    const Outcome outcome = run_latko({"compare", stored(), folder.write("bad.json", content)});
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, outcome.err);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "bad.json", outcome.err);
  }
}

}  // namespace
}  // namespace latko::test
