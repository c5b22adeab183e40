// latko ensemble, and the same measurements within a chain.

#include <cmath>

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kGaugeTable = "[[measure]]\nkind = 'gauge'\n";
constexpr const char* kQuarkTables = R"([[measure]]
kind = 'hadrons'
action = 'wilson'
kappa = [0.12, 0.13]
mesons = ['pion', 'rho']
baryons = 'nucleon'
positions = 2
tol = 1e-12
[[measure]]
kind = 'condensate'
action = 'staggered'
mass = 0.5
noises = 2
tol = 1e-12
)";
constexpr const char* kSmallChain =
    "[lattice]\nsize = [4, 4, 4, 8]\nstart = 'hot'\n[gauge]\nbeta = 5.6\n[heat_bath]\n"
    "[run]\ntrajectories = 12\nsave = 'field'\nsave_every = 2\ncheckpoint = 'field.h5'\n";

class Ensemble : public testing::Test {
 protected:
  /// Makes field.2, field.4, … field.12, and a checkpoint among them.
  void make_fields() const {
    run_for_json({"hmc", folder.write("run.toml", kSmallChain)}, in_folder(folder));
  }

  Arguments command(const std::string& tables,
                    const std::string& keys = "configurations = 'field.*'\n") const {
    return {"ensemble",
            folder.write("ensemble.toml", "[ensemble]\noutput = 'out.h5'\n" + keys + tables)};
  }

  Json run(const Arguments& arguments, int ranks = 1) const {
    return run_for_json(arguments, in_folder(folder, ranks));
  }

  /// The report of a run that has to leave something out.
  Json run_with_failures(const Arguments& arguments, int status = 2, int ranks = 1) const {
    const Outcome outcome = run_latko(arguments + Arguments{"--json"}, in_folder(folder, ranks));
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return Json::parse(outcome.out);
  }

  static const Json& history_of(const Json& report) {
    return report["measurements"]["gauge"]["figures"]["History of the plaquette"]["plaquette"];
  }

  static Json correlators_of(const Json& report) {
    const Json& all = report["measurements"];
    return {all["hadrons"]["figures"]["Correlators, kappa 0.13,0.12"]["rho"]["y"],
            all["hadrons"]["figures"]["Correlators, kappa 0.12"]["nucleon"]["y"],
            all["condensate"]["quantities"]["condensate"]["mean"]};
  }

  TemporaryFolder folder;
};

// Free quarks at rest have the energy log(1 + m), and those with momentum are far above.
TEST_F(Ensemble, FindsTheMassesOfFreeQuarks) {
  run({"measure", "--gauge", "unit", "--size", "2,2,2,64", "--out", "field.1"});
  const Json found = run(
      command("[[measure]]\nkind = 'hadrons'\naction = 'wilson'\nmass = 1\nfit = [20, 24]\n"
              "mesons = ['pion', 'rho']\nbaryons = ['nucleon', 'delta']\ntol = 1e-13\n"
              "c_a = -0.1\npositions = [1, 0, 1, 50]"))["measurements"]["hadrons"]["quantities"];
  const double energy = std::log(2.0);
  for (const auto& [name, mass] :
       {std::pair("pion", 2 * energy), std::pair("rho", 2 * energy),
        std::pair("nucleon", 3 * energy), std::pair("delta", 3 * energy),
        std::pair("pcac", std::sinh(2 * energy) / 2 - 0.1 * (std::cosh(2 * energy) - 1))})
    EXPECT_NEAR(found[name]["mean"].get<double>(), mass, 1e-4) << name;
}

TEST_F(Ensemble, GivesWhatTheOtherCommandsGive) {
  const std::string field = shipped("su2_a.nersc");
  const Json found = run(command(
      "[[measure]]\nkind = 'hadrons'\naction = 'mobius'\nmass = 0.3\nls = 4\ntol = 1e-12\n"
      "fit = [3, 3]\n"
      "[[measure]]\nkind = 'flow'\ntime = 0.5\ninterval = 0.1\nstep = 0.02\nreference = 0.04\n"
      "[[measure]]\nkind = 'wilson-loops'\nr = 2\nt = 3\n",
      "configurations = '" + field + "'\n"))["measurements"];
  const Json solved = run({"solve", "--gauge", field, "--action", "mobius", "--mass", "0.3", "--ls",
                           "4", "--tol", "1e-12"});
  expect_agreement(found["hadrons"]["figures"]["Correlators"]["pion"]["y"], solved["pion"]);
  const auto folded = [&](const char* key) {
    return solved[key][3].get<double>() + solved[key][5].get<double>();
  };
  expect_agreement(found["hadrons"]["quantities"]["mres"]["mean"],
                   folded("midpoint") / folded("pion"));
  const Json flowed =
      run({"measure", "--gauge", field, "--flow-time", "0.5", "--flow-step", "0.02"});
  expect_agreement(found["flow"]["figures"]["Energy density along the flow"]["t2E"]["y"][4],
                   flowed["t2E"]);
  EXPECT_NEAR(found["flow"]["quantities"]["t0"]["mean"].get<double>(), 0.333, 0.005);
  expect_agreement(found["wilson-loops"]["figures"]["Wilson loops"]["r = 2"]["y"],
                   run({"measure", "--gauge", field, "--wilson-loops", "2,3"})["wilson_loops"][1]);
}

TEST_F(Ensemble, GoesInNumericalOrderAndSkipsWhatIsDone) {
  make_fields();
  const Outcome first =
      run_latko(command(kGaugeTable, "configurations = 'field.*'\nlast = 10\n"), in_folder(folder));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "configuration 5 of 5  field.10  0:00:00 left",
                      first.err);
  const Json second = run(command(kGaugeTable));
  EXPECT_EQ(second["measured"], 1);
  EXPECT_EQ(history_of(second)["x"], Json({2, 4, 6, 8, 10, 12}));
  expect_agreement(history_of(second)["y"][1], run({"inspect", "field.4"})["plaquette"]);

  // Results outlive their files, and another spelling of a path is the same file.
  fs::remove(folder / "field.6");
  const std::string stored = read_file(folder / "out.h5");
  const Json third = run(
      command(kGaugeTable, "configurations = ['field.*', './field.4']\nfirst = 4\nevery = 2\n"));
  EXPECT_EQ(third["measured"], 0);
  EXPECT_EQ(history_of(third)["x"], Json({4, 8, 12}));
  EXPECT_EQ(read_file(folder / "out.h5"), stored);
}

TEST_F(Ensemble, IsTheSameOnAnyRanksAndGroups) {
  make_fields();
  const Arguments quarks =
      command(kQuarkTables, "configurations = 'field.*'\nfirst = 8\n") + Arguments{"--overwrite"};
  const Json alone = correlators_of(run(quarks));
  expect_agreement(correlators_of(run(quarks + Arguments{"--groups", "2"}, 4)), alone);
  expect_refusal(quarks + Arguments{"--groups", "2"}, "cannot form 2 equal groups",
                 in_folder(folder));
}

TEST_F(Ensemble, SurvivesAKillAndKeepsASecondJobOut) {
  make_fields();
  const Arguments quarks = command(kQuarkTables);
  const Outcome second =
      interfere_with_chain(quarks, folder, "kill -STOP $job; \"$@\"; kill -KILL $job; wait");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "another job is adding to 'out.h5'", second.err);
  const Json resumed = run(quarks);
  EXPECT_LT(resumed["measured"], 6);
  expect_agreement(correlators_of(resumed), correlators_of(run(quarks + Arguments{"--overwrite"})));
}

TEST_F(Ensemble, NamesWhatIsDamagedOrOutOfPlaceAndGoesOn) {
  make_fields();
  const std::string whole = read_file(folder / "field.4");
  folder.write("field.4", whole.substr(0, whole.size() - 100));
  fs::copy_file(shipped("su2_a.nersc"), folder / "field.5");
  fs::copy_file(folder / "field.8", folder / "field.8.bak");
  const Json damaged = run_with_failures(command(kGaugeTable) + Arguments{"--groups", "3"}, 2, 3);
  ASSERT_EQ(damaged["failures"].size(), 3);
  EXPECT_EQ(damaged["failures"][0]["configuration"], "field.4");
  EXPECT_EQ(damaged["failures"][1]["configuration"], "field.5");
  EXPECT_EQ(damaged["failures"][2]["why"], "it is a copy of 'field.8'");
  EXPECT_EQ(history_of(damaged)["x"], Json({2, 6, 8, 10, 12}));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "field.4", read_file(folder / "out.html"));

  folder.write("field.4", whole);
  fs::remove(folder / "field.5");
  const Json mended = run(command(kGaugeTable, "configurations = ['field.?', 'field.1?']\n"));
  EXPECT_EQ(mended["measured"], 1);
  EXPECT_EQ(history_of(mended)["x"].size(), 6);
}

TEST_F(Ensemble, NeverMixesResultsOfOtherFieldsOrSettings) {
  make_fields();
  run(command(kGaugeTable));
  const std::string stored = read_file(folder / "out.h5");
  expect_refusal(command(kGaugeTable + std::string("stout_steps = 1")),
                 "holds the measurement 'gauge' without stout_steps = 1", in_folder(folder));
  EXPECT_TRUE(read_file(folder / "out.h5") == stored);
  fs::copy_file(folder / "field.2", folder / "field.4", fs::copy_options::overwrite_existing);
  const Json replaced = run_with_failures(command(kGaugeTable));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "not the field that was measured",
                      replaced["failures"].dump());
  EXPECT_EQ(history_of(replaced)["x"].size(), 5);
  const Json unconverged = run_with_failures(
      command("[[measure]]\nkind = 'hadrons'\naction = 'wilson'\nmass = 0\nmax_iterations = 2\n",
              "configurations = 'field.2'\n"),
      3);
  EXPECT_EQ(unconverged["measurements"]["hadrons"]["configurations"], 0);
  EXPECT_EQ(run(command(kGaugeTable, "configurations = 'field.1?'\n"))["measured"], 0);
}

TEST_F(Ensemble, LeavesOutTheFieldsOfAnotherAction) {
  make_fields();
  const std::string other = replaced(replaced(kSmallChain, "5.6", "5.8"), "'field'", "'field_b'");
  run({"hmc", folder.write("run.toml", replaced(other, "field.h5", "b.h5")), "--trajectories",
       "2"});
  const Json mixed = run_with_failures(command(kGaugeTable, "configurations = 'field*'\n"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "made with 'wilson, beta 5.8'",
                      mixed["failures"].dump());
  EXPECT_EQ(history_of(mixed)["x"].size(), 6);
}

TEST_F(Ensemble, ReplacesNoOtherFileAndKeepsNamesAsText) {
  make_fields();
  const Launch here = in_folder(folder);
  folder.write("out.html", "<p>mine");
  expect_refusal(command(kGaugeTable), "not a page that latko wrote", here);
  fs::remove(folder / "out.html");
  folder.write("out.h5", "notes");
  expect_refusal(command(kGaugeTable), "cannot read the results in 'out.h5'", here);
  fs::copy_file(folder / "field.h5", folder / "out.h5", fs::copy_options::overwrite_existing);
  expect_refusal(command(kGaugeTable) + Arguments{"--overwrite"}, "it holds a checkpoint", here);
  fs::remove(folder / "out.h5");
  run(command(kGaugeTable + std::string("name = '<b>ü & co'")));
  const std::string page = read_file(folder / "out.html");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "&#60;b&#62;ü &#38; co", page);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "<b>", page);
}

TEST_F(Ensemble, RefusesAWrongFileWithItsLineBeforeAnyWork) {
  make_fields();
  const std::string hadrons =
      std::string(kGaugeTable) + "[[measure]]\nkind = 'hadrons'\naction = 'wilson'\nmass = 1\n";
  for (const auto& [tables, words] : std::vector<std::pair<std::string, std::string>>{
           {hadrons + "meson = 'g5'",
            "line 10: [[measure]] has no key 'meson'; did you mean 'mesons'?"},
           {hadrons + "time = 1", "line 10: a measurement of the kind 'hadrons' has no key 'time'"},
           {hadrons + "mesons = ['g5', 'eta']", "line 10: there is no meson 'eta'"},
           {hadrons + "csw = 1", "line 10: 'csw' is for the action clover"},
           {hadrons + "momenta = [1, 0]", "line 10: 'momenta' takes lists of 3"},
           {hadrons + "smear_sink = [4, 2]", "line 10: a smearing of width 4 needs"},
           {hadrons + "tol = 1e10", "line 10: the tolerance must be under 1"},
           {hadrons + "name = 'gauge'", "line 10: two measurements are called 'gauge'"},
           {hadrons + "positions = [0, 0, 0, 8]", "line 10: the position 0,0,0,8 is outside"},
           {"[[measure]]\nkind = 'flow'",
            "line 4: a measurement of the kind 'flow' needs the key 'time'"},
           {"", "it has no table [[measure]]"}}) {
    expect_refusal(command(tables), words, in_folder(folder));
    EXPECT_FALSE(fs::exists(folder / "out.h5")) << words;
  }
  expect_refusal(command(kGaugeTable, "configurations = 'cfg.*'\n"),
                 "no configuration matches 'cfg.*'", in_folder(folder));
}

TEST_F(Ensemble, TheExamplesRunAsTheyAre) {
  make_fields();
  const Json found = run({"ensemble", source_path("examples/ensemble.toml")});
  EXPECT_EQ(found["measurements"].size(), 5);
  for (const Json& measurement : found["measurements"]) EXPECT_GT(measurement["configurations"], 0);
}

TEST_F(Ensemble, TheTutorialGivesHadronsInTheirOrder) {
  const std::string file = source_path("examples/tutorial/spectrum.toml");
  const std::string text = read_file(file);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text.substr(text.find("[ensemble]")),
                      read_file(source_path("docs/tutorial.md")));
  run({"hmc", source_path("examples/tutorial/quenched.toml"), "--trajectories", "70"});
  const Json masses =
      run({"ensemble", file})["measurements"]["hadrons"]["figures"]["Effective masses"];
  const auto early = [&](const char* name) { return masses.at(name)["y"].at(0).get<double>(); };
  EXPECT_LT(early("pion"), early("rho"));
  EXPECT_LT(early("rho"), early("nucleon"));
}

TEST_F(Ensemble, AResumedChainKeepsLaterResultsOnlyIfItRepeatsTheirFields) {
  const std::string text =
      kSmallChain + std::string("results = 'out.h5'\nwarmup = 0\n") + kGaugeTable;
  const Arguments chain{"hmc", folder.write("run.toml", text), "--resume"};
  run(chain + Arguments{"--trajectories", "4"});
  const std::string checkpoint = read_file(folder / "field.h5");
  run(chain);
  const std::string results = read_file(folder / "out.h5");
  folder.write("field.h5", checkpoint);
  EXPECT_EQ(history_of(run(chain + Arguments{"--trajectories", "6"}))["x"].size(), 6);
  EXPECT_TRUE(read_file(folder / "out.h5") == results);

  folder.write("run.toml", replaced(text, "[heat_bath]", "[heat_bath]\nsweeps = 2"));
  const Json changed = run(chain, 2);
  expect_agreement(history_of(changed)["y"].back(), changed["history"][11]["plaquette"]);
}

TEST_F(Ensemble, AChainMeasuresTheSameAsItGoesAndKeepsThatWhenResumed) {
  const std::string tables =
      std::string("results = 'out.h5'\nwarmup = 2\n") + kGaugeTable + "every = 2\n" +
      "[[measure]]\nkind = 'condensate'\naction = 'wilson'\nmass = 1\nnoises = 1\nevery = 4\n";
  const Arguments chain{"hmc", folder.write("run.toml", kSmallChain + tables)};
  run(chain + Arguments{"--trajectories", "7"});
  const Json within = run(chain + Arguments{"--resume", "--plot", "chain.html"}, 2);
  EXPECT_EQ(history_of(within)["x"], Json({4, 6, 8, 10, 12}));
  EXPECT_EQ(within["measurements"]["condensate"]["configurations"], 3);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "History of the condensate",
                      read_file(folder / "chain.html"));

  const Arguments later =
      command("[[measure]]\nkind = 'condensate'\naction = 'wilson'\nmass = 1\nnoises = 1\n",
              "configurations = ['field.4', 'field.8', 'field.12']\n");
  EXPECT_EQ(run(later)["measured"], 0);
  expect_agreement(run(later + Arguments{"--overwrite"})["measurements"]["condensate"]["quantities"]
                                                        ["condensate"]["mean"],
                   within["measurements"]["condensate"]["quantities"]["condensate"]["mean"]);
  fs::remove(folder / "field.h5");
  for (int n = 2; n <= 12; n += 2) fs::remove(folder / ("field." + std::to_string(n)));
  expect_refusal(chain, "'out.h5' already holds results", in_folder(folder));
}

}  // namespace
}  // namespace latko::test
