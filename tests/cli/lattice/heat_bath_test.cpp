// Chains by heat bath, through the program.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

class HeatBathRun : public testing::Test {
 protected:
  TemporaryFolder folder;
  std::string text =
      "[lattice]\nsize = [4, 2, 6, 12]\nstart = 'cold'\n[gauge]\nbeta = 5.5\n[heat_bath]\nsweeps = "
      "2\n[run]\ntrajectories = 6\ncheckpoint = '" +
      folder / "c.h5" + "'\n";

  Arguments command(const Arguments& options = {}) const {
    return Arguments{"hmc", folder.write("run.toml", text)} + options;
  }

  void expect_plaquette(const std::string& lattice, const std::string& beta, int trajectories,
                        double published, double error, double largest_error) {
    text = "[lattice]\nstart = 'hot'\n" + lattice + "\n[gauge]\nbeta = " + beta +
           "\n[heat_bath]\n[run]\nwarmup = 50\n";
    const Json plaquette =
        run_for_json(command({"--trajectories", std::to_string(trajectories)}))["plaquette"];
    EXPECT_LT(plaquette["error"].get<double>(), largest_error);
    EXPECT_NEAR(plaquette["mean"].get<double>(), published,
                3 * std::hypot(plaquette["error"].get<double>(), error));
    std::cout << "beta " << beta << ": " << plaquette << '\n';
  }
};

// docs/hmc.md names the sources of these three.
TEST_F(HeatBathRun, GivesThePublishedSu3PlaquetteAtStrongCoupling) {
  expect_plaquette("size = [8, 8, 8, 4]", "3.36", 450, 0.23439, 18e-5, 2e-4);
}

TEST_F(HeatBathRun, GivesThePublishedSu3PlaquetteAtWeakerCoupling) {
  expect_plaquette("size = [8, 8, 8, 16]", "5.7", 600, 0.549239, 56e-6, 4e-4);
}

TEST_F(HeatBathRun, GivesThePublishedSu2Plaquette) {
  expect_plaquette("size = [12, 12, 12, 16]\ncolors = 2", "2.2986", 250, 0.6018259, 46e-7, 3e-4);
}

TEST_F(HeatBathRun, ReportsNoMetropolisTest) {
  const Json report = run_for_json(command({"--trajectories", "60"}));
  EXPECT_GT(report["averaged"], 20);
  EXPECT_EQ(report["history"][0]["warmup"], true);
  EXPECT_TRUE(report["acceptance"].is_null() && report["exp_minus_dh"]["mean"].is_null());
  EXPECT_EQ(report["terms"], Json::array());
  for (const char* key : {"dh", "accepted", "steps"})
    EXPECT_TRUE(report["history"].back().at(key).is_null()) << key;
  const Outcome outcome = run_latko(command({"--resume", "--trajectories", "61"}));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "plaquette", outcome.out);
  for (const char* word : {"accept", "dH", "nan", "force"})
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, word, outcome.out + outcome.err);
}

TEST_F(HeatBathRun, ResumesWithTheSameLinksOnAnyRanks) {
  const std::string prefix = folder / "field";
  text += "save_every = 6\nsave = '" + prefix + "'\n";
  const Json whole = run_for_json(command());
  const auto links = [&] {
    const std::string file = read_file(prefix + ".6");
    return file.substr(file.find("END_HEADER"));
  };
  const std::string expected = links();
  run_for_json(command({"--overwrite", "--trajectories", "2"}));
  EXPECT_EQ(run_for_json(command({"--resume"}))["history"], whole["history"]);
  run_for_json(command({"--overwrite", "--trajectories", "2"}), {3});
  run_for_json(command({"--resume"}), {2});
  EXPECT_TRUE(links() == expected);
}

TEST_F(HeatBathRun, ContinuesAfterATermination) {
  const std::string script =
      ": >log; \"$@\" 2>log & job=$!; until grep -q 'trajectory 3 ' log || ! kill -0 $job; do "
      "sleep 0.02; done; kill -TERM $job; wait $job";
  const Outcome stopped = run_program("sh",
                                      Arguments{"-c", script, "sh", setting("LATKO_TEST_PROGRAM")} +
                                          command({"--trajectories", "20000", "--json"}),
                                      in_folder(folder));
  ASSERT_EQ(stopped.status, 0) << read_file(folder / "log");
  const Json first = Json::parse(stopped.out);
  EXPECT_EQ(first["stopped"], true);
  const Arguments total{"--trajectories", std::to_string(first["history"].size() + 2)};
  const Json resumed = run_for_json(command(total + Arguments{"--resume"}));
  EXPECT_EQ(resumed["history"], run_for_json(command(total + Arguments{"--overwrite"}))["history"]);
}

TEST_F(HeatBathRun, HandsOverToHmcAndBack) {
  text += "warmup = 6\n";
  run_for_json(command());
  const std::string original = text;
  text = replaced(text, "[heat_bath]\nsweeps = 2", "[md]");
  const Json by_hmc = run_for_json(command({"--resume", "--trajectories", "10"}));
  EXPECT_EQ(by_hmc["averaged"], 4);
  EXPECT_EQ(by_hmc["history"][9]["steps"], 10);
  EXPECT_GT(by_hmc["acceptance"], 0);
  text = original;
  const Json back = run_for_json(command({"--resume", "--trajectories", "12"}));
  EXPECT_EQ(back["stages"].size(), 3);
  EXPECT_TRUE(back["acceptance"].is_null());
}

TEST_F(HeatBathRun, RefusesWhatItCannotMakeWithItsLine) {
  expect_refusal(command({"--check-reversibility"}), "no integration to reverse");
  const std::string original = text;
  const std::vector<Arguments> faults{
      {"[run]", "[md]\n[run]", "line 6: give [md] or [heat_bath], not both"},
      {"[run]", "[[fermion]]\naction = 'wilson'\nflavors = 2\nmass = 1\n[run]",
       "line 8: the heat bath is for pure gauge theory"},
      {"5.5", "5.5\naction = 'dbw2'", "line 6: the heat bath is for the gauge action wilson"},
      {"sweeps = 2", "sweeps = 0", "line 7: 'sweeps' must be a whole number from 1"},
      {"sweeps = 2", "overrelax = 2", "did you mean 'overrelaxation'?"}};
  for (const Arguments& fault : faults) {
    text = replaced(original, fault[0], fault[1]);
    expect_refusal(command(), fault[2]);
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "c.h5"));
}

}  // namespace
}  // namespace latko::test
