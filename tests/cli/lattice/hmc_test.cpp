// Run files, checkpoints and saved configurations, through the program.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

class Hmc : public testing::Test {
 protected:
  TemporaryFolder folder;
  std::string checkpoint = folder / "it's a chéckpoint.h5";
  std::string text = read_file(source_path("tests/cli/stored/version-1.toml")) + "checkpoint = \"" +
                     checkpoint + "\"\n";

  Arguments command(const Arguments& options = {}) const {
    return Arguments{"hmc", folder.write("run.toml", text)} + options;
  }

  void expect_refusal(const Arguments& options, const std::string& words) const {
    test::expect_refusal(command(options), words);
  }

  static void expect_same_to_rounding(const Json& history, const Json& expected) {
    ASSERT_EQ(history.size(), expected.size());
    for (std::size_t i = 0; i < history.size(); ++i) {
      EXPECT_NEAR(history[i]["plaquette"].get<double>(), expected[i]["plaquette"].get<double>(),
                  1e-6);
      EXPECT_NEAR(history[i]["dh"].get<double>(), expected[i]["dh"].get<double>(), 1e-4);
    }
  }
};

TEST_F(Hmc, ResumesBitForBitAndToRoundingOnOtherRanks) {
  const Json whole = run_for_json(command());
  ASSERT_EQ(whole["history"].size(), 8);
  EXPECT_EQ(whole["terms"].size(), 3);
  EXPECT_GT(whole["terms"][1]["iterations"], 0);
  EXPECT_GT(whole["terms"][0]["force_size"], whole["terms"][1]["force_size"]);
  const Json last = run_for_json({"measure", "--gauge", checkpoint});
  EXPECT_NEAR(last["plaquette"].get<double>(), whole["history"].back()["plaquette"].get<double>(),
              1e-14);

  run_for_json(command({"--overwrite", "--trajectories", "2"}));
  run_for_json(command({"--resume", "--trajectories", "5"}));
  const std::string halfway = read_file(checkpoint);
  const Json resumed = run_for_json(command({"--resume"}));
  EXPECT_EQ(resumed["history"], whole["history"]);
  EXPECT_EQ(resumed["plaquette"], whole["plaquette"]);
  std::ofstream(checkpoint, std::ios::binary) << halfway;
  expect_same_to_rounding(run_for_json(command({"--resume"}), {2})["history"], whole["history"]);
}

TEST_F(Hmc, GivesEachHasenbuschFactorARowAndATimeScale) {
  const Json shared = run_for_json(command({"--trajectories", "1"}))["terms"];
  EXPECT_EQ(shared[1]["name"], "wilson 1 at 0.4 / 0.9");
  EXPECT_EQ(shared[2]["name"], "wilson 1 at 0.9");
  EXPECT_EQ(shared[1]["forces"], shared[2]["forces"]);
  text = replaced(text, "[0.9]", "[0.9]\nhasenbusch_substeps = [2]");
  const Json own = run_for_json(command({"--resume", "--trajectories", "2", "--every-force"}));
  EXPECT_EQ(own["stages"].size(), 2);
  EXPECT_EQ(own["terms"][1]["forces"], 7);
  EXPECT_EQ(own["terms"][2]["forces"], 13);
  for (const Json& row : own["terms"]) EXPECT_GT(row["largest_force"], row["force_size"]);
}

TEST_F(Hmc, ChecksReversibilityWithoutChangingTheChain) {
  const Json plain = run_for_json(command());
  const Json checked = run_for_json(command({"--overwrite", "--check-reversibility"}));
  EXPECT_EQ(checked["history"], plain["history"]);
  EXPECT_EQ(checked["terms"][1]["iterations"], plain["terms"][1]["iterations"]);
  EXPECT_TRUE(plain["reversibility"].empty());
  ASSERT_EQ(checked["reversibility"].size(), 8);
  for (const Json& check : checked["reversibility"]) {
    EXPECT_GT(check["link_deviation"], 0);
    EXPECT_LT(check["link_deviation"], 1e-6);
    EXPECT_LT(std::abs(check["ddh"].get<double>()), 1e-5);
  }
  text = replaced(text, "[md]", "[md]\nreversibility_every = 2");
  const Json resumed = run_for_json(command({"--resume", "--trajectories", "11"}));
  EXPECT_EQ(resumed["stages"].size(), 1);
  ASSERT_EQ(resumed["reversibility"].size(), 1);
  EXPECT_EQ(resumed["reversibility"][0]["trajectory"], 10);
}

TEST_F(Hmc, PlotsItsHistoryAlsoOnceItIsFinished) {
  text += "label = '<script>&'\n";
  const std::string plot = folder / "history.html";
  run_for_json(command({"--plot", plot}));
  const std::string page = read_file(plot);
  for (const char* part : {"<title>Plaquette<", "<title>dH<", "<title>dH of the warm-up<",
                           "<title>Averaged plaquettes", "History of &#60;script&#62;&#38;"})
    EXPECT_PRED_FORMAT2(testing::IsSubstring, part, page);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "<script", page);
  const std::size_t line = page.find("<polyline", page.find(">plaquette<"));
  const std::string points = page.substr(line, page.find('>', line) - line);
  EXPECT_EQ(std::count(points.begin(), points.end(), ','), 8);

  const std::string stored = read_file(checkpoint);
  folder.write("history.html", "<p>an older page");
  run_for_json(command({"--resume", "--plot", plot}), {2});
  EXPECT_EQ(read_file(plot), page);
  EXPECT_TRUE(read_file(checkpoint) == stored);
}

TEST_F(Hmc, RefusesAPlotThatWouldCostAFileBeforeItStarts) {
  text += "save = '" + folder / "field" + "'\n";
  expect_refusal({"--plot", folder / "run.toml"}, "is also the run file");
  expect_refusal({"--plot", checkpoint}, "is also the checkpoint");
  expect_refusal({"--plot", folder / "field.4"}, "is also the configuration");
  expect_refusal({"--plot", folder.write("other", read_file(shipped("su3_a.nersc")))},
                 "holds a gauge field");
  expect_refusal({"--plot", folder / "missing/history.html"}, "cannot write");
  EXPECT_FALSE(std::filesystem::exists(checkpoint));
}

TEST_F(Hmc, ResumesBitForBitWithMultigrid) {
  text = replaced(text, "flavors = 1", "flavors = 2");
  const Json by_cg = run_for_json(command({"--trajectories", "4"}));
  text = replaced(text, "flavors = 2", "flavors = 2\nsolver = \"multigrid\"");
  const Json whole = run_for_json(command({"--overwrite", "--trajectories", "4"}));
  expect_same_to_rounding(whole["history"], by_cg["history"]);
  EXPECT_LT(whole["terms"][1]["iterations"], by_cg["terms"][1]["iterations"]);
  run_for_json(command({"--overwrite", "--trajectories", "2"}));
  EXPECT_EQ(run_for_json(command({"--resume", "--trajectories", "4"}))["history"],
            whole["history"]);
}

TEST_F(Hmc, ContinuesAfterATerminationOrAKill) {
  text = replaced(text, "checkpoint_every = 3", "checkpoint_every = 1000");
  const Outcome stopped = interfere_with_chain(command({"--trajectories", "100000", "--json"}),
                                               folder, "kill -TERM $job; wait $job");
  const std::string log = read_file(folder / "log");
  ASSERT_EQ(stopped.status, 0) << log;
  const Json first = Json::parse(stopped.out);
  EXPECT_EQ(first["stopped"], true);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "continue with --resume", log);
  EXPECT_EQ(run_for_json(command({"--resume", "--trajectories", "1"}))["history"][0],
            first["history"].at(0));

  text = replaced(text, "checkpoint_every = 1000", "checkpoint_every = 1");
  interfere_with_chain(command({"--resume", "--trajectories", "100000"}), folder,
                       "kill -KILL $job; wait $job");
  const std::string leftover = folder.write("it's a chéckpoint.h5.partial-1", "half a file");
  const std::size_t reached =
      run_for_json(command({"--resume", "--trajectories", "1"}))["history"].size();
  EXPECT_GT(reached, first["history"].size());
  EXPECT_FALSE(std::filesystem::exists(leftover));
  const Arguments total{"--trajectories", std::to_string(reached + 2)};
  const Json resumed = run_for_json(command(total + Arguments{"--resume"}));
  EXPECT_EQ(resumed["history"], run_for_json(command(total + Arguments{"--overwrite"}))["history"]);
}

TEST_F(Hmc, GuardsItsCheckpoint) {
  run_for_json(command({"--resume", "--trajectories", "1"}));
  const std::string stored = read_file(checkpoint);
  expect_refusal({}, "give --resume");
  const std::string original = text;
  text = replaced(original, "mass = 0.4", "mass = 0.41");
  expect_refusal({"--resume"},
                 "'fermion[1].mass = 0.4' where the run has 'fermion[1].mass = 0.41'");
  EXPECT_TRUE(read_file(checkpoint) == stored);

  text = replaced(original, "steps = 3", "steps = 4");
  EXPECT_PRED_FORMAT2(
      testing::IsSubstring, "md.steps = 4",
      run_for_json(command({"--resume", "--trajectories", "2"}))["notes"][0].get<std::string>());
  for (const std::size_t place : {stored.size() * 3 / 4, stored.find("gauge.beta")}) {
    std::string damaged = stored;
    damaged[place] ^= 1;
    std::ofstream(checkpoint, std::ios::binary) << damaged;
    expect_refusal({"--resume"}, "checksum");
  }
}

TEST_F(Hmc, KeepsItsBoundaryPhasesInTheCheckpoint) {
  const std::string original = text;
  const auto with = [&](const std::string& line) {
    text = replaced(original, "mass = 0.4", "mass = 0.4\n" + line);
  };
  const Json usual = run_for_json(command({"--trajectories", "1"}));
  for (const char* same : {"theta = [0, 2, 0, -1]", "boundary = [1, 1, 1, -1]"}) {
    with(same);
    EXPECT_TRUE(run_for_json(command({"--resume", "--trajectories", "1"}))["notes"].empty());
  }
  with("boundary = [1, 1, 1, 1]");
  expect_refusal({"--resume"}, "the run has 'fermion[1].boundary = t 1 0'");
  with("theta = [0.3, 0, 0, 1]");
  expect_refusal({"--resume"}, "the run has 'fermion[1].theta = x 0.3'");
  const Json twisted = run_for_json(command({"--overwrite", "--trajectories", "1"}));
  EXPECT_NE(twisted["history"][0]["dh"], usual["history"][0]["dh"]);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "theta x 0.3",
                      twisted["metadata"]["ACTION_FERMION_1"].get<std::string>());
}

TEST_F(Hmc, ContinuesACheckpointOfFormatVersion1) {
  std::filesystem::copy_file(source_path("tests/cli/stored/checkpoint-version-1.h5"), checkpoint);
  const Json resumed = run_for_json(command({"--resume"}));
  EXPECT_TRUE(resumed["notes"].empty());
  const Json whole = run_for_json(command({"--overwrite"}));
  expect_same_to_rounding(resumed["history"], whole["history"]);
  for (std::size_t i = 0; i < whole["history"].size(); ++i) {
    EXPECT_EQ(resumed["history"][i]["warmup"], i < 3);
    EXPECT_EQ(resumed["history"][i]["steps"], 3);
  }
}

TEST_F(Hmc, SavesConfigurationsThatStartOtherRuns) {
  const std::string original = text;
  for (const std::string format : {"nersc", "hdf5"}) {
    const std::string prefix = folder / format;
    text = original;
    text.append("save_every = 2\nsave = '")
        .append(prefix)
        .append("'\nsave_format = '")
        .append(format)
        .append("'\n");
    const Json history =
        run_for_json(command({"--overwrite", "--trajectories", "3"}), {2})["history"];
    EXPECT_FALSE(std::filesystem::exists(prefix + ".3"));
    const Json file = run_for_json({"inspect", prefix + ".2"});
    EXPECT_EQ(file["format"], format);
    EXPECT_EQ(file["checksum"], "ok");
    EXPECT_NEAR(file["plaquette"].get<double>(), history[1]["plaquette"].get<double>(), 1e-14);
    std::filesystem::remove(checkpoint);
    expect_refusal({}, "choose another prefix");
  }
  text = replaced(original, "\"hot\"", "'" + folder / "nersc.2" + "'");
  EXPECT_GT(run_for_json(command({"--trajectories", "1"}))["history"][0]["plaquette"], 0.3);
  text = replaced(text, "colors = 2", "colors = 3");
  expect_refusal({"--overwrite"}, "holds an SU(2) field");
}

TEST_F(Hmc, RefusesABadRunFileWithItsLine) {
  const std::string original = text;
  const std::vector<Arguments> faults{
      {"beta", "betta", "line 10: [gauge] has no key 'betta'; did you mean 'beta'?"},
      {"[md]", "[mdd]", "line 18: a run file has no key 'mdd'; did you mean 'md'?"},
      {"2.2", "'2.2'", "line 10: 'beta' must be a finite number"},
      {"2.2", "nan", "line 10: 'beta' must be a finite number"},
      {"2.2", "", "line 10: it is not valid TOML"},
      {"beta = 2.2", "", "line 9: [gauge] needs the key 'beta'"},
      {"steps = 3", "steps = 0", "line 19: 'steps' must be a whole number from 1"},
      {"steps = 3", "steps = 3\nSTEPS = 4", "'steps' is given twice"},
      {"2, 2, 4]", "2, 2, 5]", "line 4: each extent must be even"},
      {"2, 2, 4]", "2, 2]", "line 4: 'size' must be four whole numbers"},
      {"\"wilson\"", "'wilsom'", "line 13: 'action' cannot be 'wilsom'; did you mean 'wilson'?"},
      {"\"wilson\"", "'hisq'", "line 13: staggered fermions are for fundamental SU(3)"},
      {"[0.9]", "[0.3]", "line 16: each Hasenbusch mass must be above"},
      {"[0.9]", "[0.9]\nhasenbusch_substeps = [1, 2]", "line 17: 'hasenbusch_substeps' takes a"},
      {"[0.9]", "[0.9]\nhasenbusch_substeps = [1.5]", "line 17: each of 'hasenbusch_substeps'"},
      {"mass = 0.4", "mass = 0.4\ncsw = 1", "line 16: 'csw' is for the action clover"},
      {"\"wilson\"\nflavors = 1\nmass = 0.4", "'mobius'\nflavors = 1\nmass = 0.4\nm5 = -1.8",
       "line 16: M5 must be positive"},
      {"mass = 0.4", "mass = 0.4\ntheta = [0, 1]", "line 16: 'theta' takes 4 number(s), not 2"},
      {"mass = 0.4", "mass = 0.4\nboundary = [0, 0, 0, 1]", "line 16: the boundary phase along x"},
      {"mass = 0.4", "mass = 0.4\nkappa = 0.1", "line 16: give 'mass' or 'kappa', not both"},
      {"mass = 0.4", "", "line 12: the action wilson needs 'mass' or 'kappa'"},
      {"flavors = 1", "", "line 12: [[fermion]] needs the key 'flavors'"},
      {"[[fermion]]", "[fermion]", "must be written [[fermion]]"},
      {"version = 1", "version = 2", "use a newer latko"}};
  for (const Arguments& fault : faults) {
    text = replaced(original, fault[0], fault[1]);
    expect_refusal({}, fault[2]);
  }
  EXPECT_FALSE(std::filesystem::exists(checkpoint));
}

TEST_F(Hmc, TakesARunFileAsPeopleTypeIt) {
  const Json plain = run_for_json(command({"--trajectories", "1"}));
  text = "\xEF\xBB\xBF" +
         replaced(replaced(replaced(text, "[4, 2, 2, 4]", "'4x2x2x4'\r"), "\"hot\"", "'HOT'"),
                  "beta", "\tBeta");
  EXPECT_EQ(run_for_json(command({"--overwrite", "--trajectories", "1"}))["history"],
            plain["history"]);
}

TEST_F(Hmc, EndsWithStatus3IfASolveMissesItsTolerance) {
  text = replaced(text, "mass = 0.4", "mass = 0.4\naction_tol = 1e-19");
  const Outcome outcome = run_latko(command());
  EXPECT_EQ(outcome.status, 3);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "raise that tolerance", outcome.err);
}

struct PublishedRun {
  std::string name;
  double plaquette;  ///< zero if none is known
  double error;
};

std::ostream& operator<<(std::ostream& out, const PublishedRun& run) { return out << run.name; }

class LongRun : public testing::TestWithParam<PublishedRun> {};

TEST_P(LongRun, GivesThePublishedPlaquette) {
  std::string name = GetParam().name;
  std::replace(name.begin(), name.end(), '_', '-');
  const TemporaryFolder folder;
  const Outcome outcome = run_latko(
      {"hmc", source_path("examples/runs/" + name + ".toml"), "--json"}, in_folder(folder));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  Json result = Json::parse(outcome.out);
  const Json& plaquette = result["plaquette"];
  const Json& weight = result["exp_minus_dh"];
  if (GetParam().plaquette != 0) {
    EXPECT_NEAR(plaquette["mean"].get<double>(), GetParam().plaquette,
                3 * std::hypot(plaquette["error"].get<double>(), GetParam().error));
  }
  if (name.find("heat-bath") == std::string::npos) {
    EXPECT_NEAR(weight["mean"].get<double>(), 1, 3 * weight["error"].get<double>());
  }
  result.erase("history");
  std::cout << name << ": " << result << '\n';
}

// These take minutes each, so only the target long-runs makes them. docs/hmc.md names their
// sources.
INSTANTIATE_TEST_SUITE_P(DISABLED_Examples, LongRun,
                         testing::Values(PublishedRun{"su3_quenched", 0.549239, 56e-6},
                                         PublishedRun{"su3_heat_bath", 0.549239, 56e-6},
                                         PublishedRun{"su2_quenched", 0.6018259, 46e-7},
                                         PublishedRun{"su3_clover", 0.5905, 3e-4},
                                         PublishedRun{"su3_clover_1_1", 0.5905, 3e-4},
                                         PublishedRun{"su3_hisq", 0.64473, 41e-5},
                                         PublishedRun{"su2_stout", 0.72825, 81e-5},
                                         PublishedRun{"su2_adjoint_clover_stout", 0.7354, 2e-4},
                                         PublishedRun{"su2_adjoint_rhmc", 0, 0},
                                         PublishedRun{"su3_twisted", 0.62450, 5e-5},
                                         PublishedRun{"su3_twisted_clover", 0.57375, 7e-5},
                                         PublishedRun{"su3_twisted_iwasaki", 0.59515, 8e-5},
                                         PublishedRun{"su4_heat_bath", 0.566385, 47e-6},
                                         PublishedRun{"sp4_two_representations", 0, 0},
                                         PublishedRun{"su3_open", 0, 0}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace latko::test
