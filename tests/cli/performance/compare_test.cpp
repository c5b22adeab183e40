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
