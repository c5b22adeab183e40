// Fields with open boundaries in time, against openQCD's numbers.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

Json openqcd_values(const char* field) {
  return Json::parse(read_file(source_path("tests/reference/openqcd.json"))).at(field);
}

std::string write_open_field(const TemporaryFolder& folder, const char* size,
                             const char* name = "open") {
  run_for_json({"measure", "--gauge", "random", "--size", size, "--time-boundary", "open",
                "--stout-steps", "2", "--out", folder / name, "--format", "openqcd"});
  return folder / name;
}

void expect_open_measurements(const std::string& file, const Json& expected, int ranks) {
  const Json plain = run_for_json({"measure", "--gauge", file}, {ranks});
  expect_agreement(plain["plaquette"], expected["plaquette"]);
  expect_agreement(plain["slices"]["energy_plaquette"], expected["energy_plaquette"]);
  const Json flowed = run_for_json(
      {"measure", "--gauge", file, "--flow-time", "0.2", "--flow-step", "0.02"}, {ranks});
  const Json& slices = flowed["flow"][0]["slices"];
  expect_agreement(flowed["plaquette"], expected["flowed_plaquette"]);
  expect_agreement(slices["energy_plaquette"], expected["flowed_energy_plaquette"]);
  double middle = 0;
  for (int t = 2; t < 6; ++t) middle += slices["energy"][t].get<double>() / 4;
  EXPECT_NEAR(flowed["t2E"].get<double>(), 0.04 * middle, 1e-14);
  for (const int end : {0, 7}) {
    EXPECT_EQ(slices["energy"][end], 0);
    EXPECT_EQ(slices["topological_charge"][end], 0);
  }
}

void expect_open_pions(const std::string& file, const Json& expected, int ranks,
                       const Arguments& how) {
  // openQCD's γ5 has the other sign.
  for (const auto& [mu, key] : {std::pair("0", "pion"), std::pair("-0.1", "twisted_pion")}) {
    const Json pion =
        run_for_json(Arguments{"solve", "--gauge", file, "--action", "clover", "--mass", "0.1",
                               "--csw", "1.3", "--c-f", "1.2", "--mu", mu, "--tol", "1e-12"} +
                         how,
                     {ranks})["pion"];
    for (int t = 0; t < 8; ++t) {
      const double value = expected[key][t];
      EXPECT_NEAR(pion[t].get<double>(), value, 1e-8 * value) << key << " at " << t;
    }
  }
}

std::string open_run_file(const std::string& start, const std::string& rest = "") {
  return "[lattice]\nsize = [4, 4, 4, 8]\nstart = '" + start + "'\n" + rest +
         "[gauge]\naction = 'symanzik'\nbeta = 4\n[[fermion]]\naction = 'clover'\nflavors = 2\n"
         "mass = 0.5\ncsw = 1\n[md]\nlength = 0.1\nsteps = 4\n"
         "[run]\ntrajectories = 2\ncheckpoint = 'state.h5'\nsave = 'links'\nsave_format = "
         "'openqcd'\n";
}

TEST(OpenReference, AgreesWithOpenQcdOnOneToFourRanks) {
  const TemporaryFolder folder;
  const std::string file = write_open_field(folder, "8,8,8,8");
  const Json expected = openqcd_values("smeared_random");
  for (const int ranks : {1, 4}) expect_open_measurements(file, expected, ranks);
  expect_open_pions(file, expected, 1,
                    {"--solver", "multigrid", "--mg-rounds", "1", "--mg-vectors", "8"});
  expect_open_pions(file, expected, 4, {"--ranks", "1,1,1,4"});
}

TEST(OpenReference, AgreesWithOpenQcdOnItsOwnFile) {
  const std::string file = source_path("../shared/gauge/public/openqcd_open.openqcd");
  if (!std::filesystem::exists(file)) GTEST_SKIP() << "the public gauge files are not here";
  const Json expected = openqcd_values("openqcd_open");
  expect_open_measurements(file, expected, 2);
  expect_open_pions(file, expected, 2, {});
  // openQCD drops the trace of F, which is small on a smooth field, and puts time first.
  const Json slices = run_for_json(
      {"measure", "--gauge", file, "--flow-time", "0.2", "--flow-step", "0.02"})["slices"];
  for (int t = 1; t < 7; ++t) {
    EXPECT_NEAR(slices["energy"][t].get<double>(), expected["flowed_energy"][t].get<double>(),
                3e-5);
    EXPECT_NEAR(slices["topological_charge"][t].get<double>(),
                -expected["flowed_charge"][t].get<double>(), 3e-5);
  }
  const TemporaryFolder folder;
  folder.write("run.toml", replaced(open_run_file(file), "[4, 4, 4, 8]", "[8, 8, 8, 8]"));
  EXPECT_EQ(run_for_json({"hmc", "run.toml"}, in_folder(folder))["history"].size(), 2);
  EXPECT_EQ(run_for_json({"inspect", folder / "links.2"})["boundary"], "open");
}

TEST(OpenBoundaries, AreTakenFromTheStartOfAChainAndKeptWhenItResumes) {
  const TemporaryFolder whole;
  const TemporaryFolder parts;
  const std::string text = open_run_file(write_open_field(whole, "4,4,4,8"));
  whole.write("run.toml", text);
  parts.write("run.toml", text);
  const Json expected = run_for_json({"hmc", "run.toml"}, in_folder(whole));
  run_for_json({"hmc", "run.toml", "--trajectories", "1"}, in_folder(parts));
  EXPECT_EQ(run_for_json({"hmc", "run.toml", "--resume"}, in_folder(parts))["history"],
            expected["history"]);
  const Json last = run_for_json({"measure", "--gauge", whole / "links.2"});
  EXPECT_EQ(last["gauge"]["boundary"], "open");
  expect_agreement(last["plaquette"], expected["history"][1]["plaquette"]);
}

TEST(OpenBoundaries, RefuseWhatTheyCannotMean) {
  const TemporaryFolder folder;
  const std::string file = write_open_field(folder, "4,4,4,8");
  const Arguments solve{"solve", "--gauge", file, "--mass", "0.1"};
  expect_refusal(solve + Arguments{"--position", "0,0,0,7"}, "put it at a time from 1 to 6");
  expect_refusal(solve + Arguments{"--action", "hisq"}, "with periodic time");
  expect_refusal(solve + Arguments{"--time-boundary", "periodic"}, "has open boundaries");
  expect_refusal({"solve", "--gauge", shipped("su2_a.nersc"), "--mass", "0.1", "--c-f", "1.1"},
                 "is for open boundaries");
  expect_refusal({"measure", "--gauge", "unit", "--size", "4,4,4,2", "--time-boundary", "open"},
                 "at least 4 time slices");
  expect_refusal({"measure", "--gauge", file, "--wilson-loops", "1,8"}, "1 to 7 in time");
  const auto refuse_run = [&](const std::string& text, const char* words) {
    folder.write("run.toml", text);
    expect_refusal({"hmc", "run.toml"}, words, in_folder(folder));
  };
  refuse_run(open_run_file(file, "boundary = 'periodic'\n"), "has open boundaries");
  refuse_run(replaced(open_run_file("cold"), "beta = 4", "beta = 4\nc_g = 1.1"), "line 7");
  refuse_run(replaced(open_run_file(file), "'symanzik'", "'one-loop-symanzik'"), "periodic time");
}

TEST(OpenBoundaries, LeaveEveryLoopOfAUnitFieldAtOne) {
  const Json unit =
      run_for_json({"measure", "--gauge", "unit", "--size", "4,2,6,8", "--time-boundary", "open",
                    "--wilson-loops", "2,7", "--fix", "landau", "--flow-time", "0.1"},
                   {2});
  for (const char* key : {"plaquette", "rectangle", "fix_functional"})
    EXPECT_NEAR(unit[key].get<double>(), 1, 1e-14) << key;
  for (const Json& loop : unit["wilson_loops"][1]) EXPECT_NEAR(loop.get<double>(), 1, 1e-14);
  for (const Json& energy : unit["slices"]["energy_plaquette"])
    EXPECT_NEAR(energy.get<double>(), 0, 1e-13);
}

TEST(OpenBoundaries, GiveAnEnsembleCorrelatorsThatAreNotFolded) {
  const TemporaryFolder folder;
  write_open_field(folder, "4,4,4,12", "field.1");
  const std::string text =
      "[ensemble]\nconfigurations = 'field.*'\noutput = 'results.h5'\n"
      "[[measure]]\nkind = 'hadrons'\naction = 'wilson'\nmass = 0.2\nfit = [3, 3]\n"
      "[[measure]]\nkind = 'flow'\ntime = 0.2\n";
  folder.write("all.toml", text);
  const Json found = run_for_json({"ensemble", "all.toml"}, in_folder(folder));
  const Json pion = run_for_json({"solve", "--gauge", folder / "field.1", "--mass", "0.2"})["pion"];
  EXPECT_NEAR(found["measurements"]["hadrons"]["quantities"]["pion"]["mean"].get<double>(),
              std::log(pion[4].get<double>() / pion[5].get<double>()), 1e-7);
  EXPECT_NE(read_file(folder / "results.html").find("Energy density at the flow time"),
            std::string::npos);

  // A periodic field does not belong with it.
  run_for_json({"measure", "--gauge", "random", "--size", "4,4,4,12", "--out", folder / "field.2"});
  const Outcome mixed = run_latko({"ensemble", "all.toml"}, in_folder(folder));
  EXPECT_EQ(mixed.status, 2);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "does not have open boundaries", mixed.err);
  folder.write("all.toml",
               replaced(text, "fit = [3, 3]", "positions = [[0, 0, 0, 1], [0, 0, 0, 2]]"));
  std::filesystem::remove(folder / "field.2");
  expect_refusal({"ensemble", "all.toml", "--overwrite"}, "must have one time", in_folder(folder));
}

}  // namespace
}  // namespace latko::test
