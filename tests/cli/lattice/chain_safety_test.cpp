// latko hmc gives a working chain or says why not, and loses neither files nor trajectories.

#include <csignal>
#include <set>

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

namespace fs = std::filesystem;

class ChainSafety : public testing::Test {
 protected:
  TemporaryFolder folder;
  std::string text =
      "[lattice]\nsize = '4,4,4,4'\nstart = 'hot'\nseed = 1\n[gauge]\nbeta = 5.7\n[md]\nsteps = 8\n"
      "[run]\nwarmup = 2\ncheckpoint = 'chain.h5'\ncheckpoint_every = 1000\nsave = 'cfg'\n";

  void change(const std::string& from, const std::string& to) { text = replaced(text, from, to); }
  Launch here(int ranks = 1) const { return in_folder(folder, ranks); }
  Arguments command(int trajectories, const std::string& flag = "--resume") const {
    return {"hmc", folder.write("run.toml", text), "--trajectories", std::to_string(trajectories),
            flag};
  }
  Json run(int trajectories, const std::string& flag = "--resume") const {
    return run_for_json(command(trajectories, flag), here());
  }

  Outcome interfere(const std::string& script, int ranks = 1) const {
    return interfere_with_chain(command(1000000), folder, script, ranks);
  }

  /// The last trajectory that the job in the background has printed.
  std::size_t last_printed() const {
    const std::string log = read_file(folder / "log");
    return std::stoul(log.substr(log.rfind("trajectory ", log.rfind(" dH ")) + 11));
  }

  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder / ""))
      names.insert(entry.path().filename());
    return names;
  }
};

TEST_F(ChainSafety, TheMinimalRunFileGivesAWorkingChain) {
  text = "[lattice]\nsize = '4,4,4,8'\n[gauge]\nbeta = 6\n[run]\ncheckpoint = 'chain.h5'\n";
  const Json whole = run(60);
  EXPECT_EQ(whole["history"][0]["warmup"], true);
  EXPECT_GE(whole["averaged"], 25);
  EXPECT_GT(whole["acceptance"], 0.6);
  EXPECT_NEAR(whole["plaquette"]["mean"].get<double>(), 0.596, 0.01);
  run(1, "--overwrite");
  EXPECT_EQ(run(60)["history"], whole["history"]);
}

TEST_F(ChainSafety, AStuckChainFailsWithoutAverages) {
  change("'hot'", "'cold'");
  change("warmup = 2", "warmup = 0");
  change("steps = 8", "steps = 4\nintegrator = 'leapfrog'");
  for (const int trajectories : {5, 1000}) {
    const Outcome outcome = run_latko(command(trajectories) + Arguments{"--json"}, here());
    EXPECT_EQ(outcome.status, 3);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "take more than 4 steps", outcome.err);
    const Json report = Json::parse(outcome.out);
    EXPECT_TRUE(report["plaquette"]["mean"].is_null());
    EXPECT_EQ(report["history"].size(), std::min(trajectories, 20));
  }
}

TEST_F(ChainSafety, AWarmUpDoesNotWreckAThermalisedStart) {
  change("'4,4,4,4'\nstart = 'hot'", "'4,6,8,12'\nstart = '" + shipped("su3_a.nersc") + "'");
  change("5.7\n[md]\nsteps = 8", "5.9\n[md]\nsteps = 1");
  const Json first = run(1)["history"][0];
  EXPECT_GT(first["steps"], 1);
  EXPECT_LE(first["dh"], 100);
  EXPECT_NEAR(first["plaquette"].get<double>(), 0.59, 0.012);
}

// With β = 0 and a short trajectory, a link moves by its momentum alone. The same momenta twice
// would move it four times as far from the unit field, in 1 − plaquette, and fresh ones twice.
TEST_F(ChainSafety, AChainFromAnothersFieldDrawsFreshNumbers) {
  change("'hot'", "'cold'");
  change("5.7\n[md]\nsteps = 8", "0\n[md]\nsteps = 1\nlength = 0.01");
  change("save =", "save_format = 'openqcd'\nsave =");
  const double first = 1 - run(1)["history"][0]["plaquette"].get<double>();
  change("'cold'", "'cfg.1'");
  change("'cfg'", "'next'");
  EXPECT_NEAR((1 - run(1, "--overwrite")["history"][0]["plaquette"].get<double>()) / first, 2, 0.2);
}

TEST_F(ChainSafety, NeverOverwritesAnotherChainsConfiguration) {
  const std::string foreign = read_file(shipped("su3_a.nersc"));
  folder.write("cfg.3", foreign);
  expect_refusal(command(4), "'cfg.3' is already there", here());
  fs::rename(folder / "cfg.3", folder / "aside");
  run(2);
  fs::rename(folder / "aside", folder / "cfg.3");
  expect_refusal(command(4), "'cfg.3' is not of the chain", here());
  EXPECT_TRUE(read_file(folder / "cfg.3") == foreign);

  change("'hot'", "'cfg.2'");
  expect_refusal(command(1, "--overwrite"), "is among the configurations", here());
  change("'cfg.2'", "'hot'");
  run(1, "--overwrite");
  EXPECT_EQ(files(), (std::set<std::string>{"cfg.1", "chain.h5", "run.toml"}));
}

TEST_F(ChainSafety, TellsItsOwnConfigurationsWithoutALabel) {
  change("save =", "save_format = 'milc'\nsave =");
  run(1);
  const std::string early = read_file(folder / "chain.h5");
  const Json whole = run(3);
  folder.write("chain.h5", early);
  EXPECT_EQ(run(3)["history"], whole["history"]);

  fs::copy_file(folder / "cfg.1", folder / "cfg.4");
  expect_refusal(command(9), "'cfg.4' is not of the chain", here());
  EXPECT_TRUE(read_file(folder / "cfg.4") == read_file(folder / "cfg.1"));
  // The trajectory that could not be saved is in the checkpoint.
  fs::remove(folder / "cfg.4");
  EXPECT_EQ(run(1)["history"].size(), 4);
  EXPECT_TRUE(fs::exists(folder / "cfg.4"));
}

TEST_F(ChainSafety, SavedFieldsSayWhatTheyAre) {
  change("save =", "label = 'my run #2'\nsave =");
  change("[md]", "[[fermion]]\naction = 'wilson'\nflavors = 2\nmass = 2\n[md]");
  const Json report = run(2);
  const Json metadata = run_for_json({"inspect", folder / "cfg.2"})["metadata"];
  EXPECT_EQ(metadata["SEQUENCE_NUMBER"], "2");
  EXPECT_EQ(metadata["ENSEMBLE_LABEL"], "my run #2");
  EXPECT_EQ(metadata["ENSEMBLE_ID"], report["metadata"]["ENSEMBLE_ID"]);
  EXPECT_EQ(metadata["ACTION"], "wilson, beta 5.7");
  EXPECT_EQ(metadata["ACTION_FERMION_1"],
            "wilson, flavors 2, mass 2, rep fundamental, stout_steps 0");
}

TEST_F(ChainSafety, RefusesASecondJobButNotOneAfterAKill) {
  change("save =", "save_every = 1000000\nsave =");
  const Outcome outcome = interfere("\"$@\"; status=$?; kill -KILL $job; wait $job; exit $status");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "another job is running this chain", outcome.err);
  for (const char* leftover : {".cfg.7.partial-12", ".cfg.7.lock", "cfg.8.partial-34"})
    folder.write(leftover, "half a file");
  run(1);
  EXPECT_EQ(files(), (std::set<std::string>{"chain.h5", "log", "run.toml"}));
}

TEST_F(ChainSafety, LosesNoTrajectoryToASignalOrAClosedPipe) {
  change("save = 'cfg'", "");
  ASSERT_NE(std::signal(SIGHUP, SIG_DFL), SIG_ERR);  // under nohup, the job would ignore it
  for (const std::string signal : {"TERM", "INT", "HUP", "USR1", "USR2", "XCPU"}) {
    EXPECT_EQ(interfere("kill -" + signal + " $job; wait $job").status, 0) << signal;
    EXPECT_EQ(run(1)["history"].size(), last_printed()) << signal;
  }
  interfere("kill -TERM $job; wait $job", 2);
  const std::size_t reached = run(1)["history"].size();
  EXPECT_GE(reached, last_printed());
  run_program("sh",
              Arguments{"-c", "\"$@\" 2>&1 | head -n 3", "sh", setting("LATKO_TEST_PROGRAM")} +
                  command(1000000),
              here());
  EXPECT_GE(run(1)["history"].size(), reached + 3);
}

TEST_F(ChainSafety, KeepsTheMetropolisTestOnAndUnlikeTrajectoriesApart) {
  run(6);
  change("warmup = 2", "warmup = 8");
  const Json longer = run(12);
  for (int i = 0; i < 12; ++i) EXPECT_EQ(longer["history"][i]["warmup"], i < 2);
  EXPECT_EQ(longer["averaged"], 4);
  change("warmup = 8", "warmup = 0");
  EXPECT_EQ(run(12)["averaged"], 10);
  change("steps = 8", "steps = 12");
  run(14);
  const Json finer = run(15);
  EXPECT_EQ(finer["averaged"], 3);
  EXPECT_EQ(finer["stages"][1]["first"], 13);
  EXPECT_EQ(finer["history"][11]["steps"], 8);
  EXPECT_EQ(finer["history"][12]["steps"], 12);
}

}  // namespace
}  // namespace latko::test
