#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

TEST(Convert, GoesThroughEveryFormatAndBack) {
  const TemporaryFolder folder;
  const std::string file = folder.write("the fiéld", read_file(shipped("su3_a.nersc")));
  const Json original = run_for_json({"inspect", file});
  int ranks = 1;
  for (const char* format : {"openqcd", "hdf5", "ildg", "nersc"}) {
    const Json report = run_for_json({"convert", file, file, "--format", format}, {ranks++});
    EXPECT_EQ(report["format"], format);
    EXPECT_EQ(report["boundary"], "periodic");
    EXPECT_NEAR(report["plaquette"].get<double>(), original["plaquette"].get<double>(), 1e-14);
  }
  const auto links = [](const std::string& bytes) {
    return bytes.substr(bytes.find("END_HEADER"));
  };
  EXPECT_TRUE(links(read_file(file)) == links(read_file(shipped("su3_a.nersc"))));
  run_for_json({"convert", file, file, "--format", "MILC"});
  expect_agreement(run_for_json({"measure", "--gauge", file}),
                   {{"plaquette", original["plaquette"]}});
}

TEST(Convert, LeavesTheOldFileWholeWhenTheDiskIsFull) {
  const TemporaryFolder folder;
  const std::string big = folder / "big";
  const std::string run =
      folder.write("run.toml",
                   "[lattice]\nsize = '16x16x16x8'\n[gauge]\nbeta = 6\n[md]\nsteps = 1\nlength = "
                   "0.01\n[run]\ntrajectories = 1\nsave = '" +
                       big + "'\n");
  run_for_json({"hmc", run});
  const std::string out = folder.write("out", "precious");
  for (const char* format : {"ildg", "hdf5"}) {
    const Outcome outcome =
        run_latko({"convert", big + ".1", out, "--format", format, "--overwrite"},
                  {1, "trap '' XFSZ; prlimit --fsize=12000000"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "cannot write '" + out + "': File too large",
                        outcome.err);
  }
  EXPECT_EQ(read_file(out), "precious");
  const std::filesystem::directory_iterator files(folder / "");
  EXPECT_EQ(std::distance(begin(files), end(files)), 3);
}

TEST(OddInput, IsRefusedQuicklyWithItsCause) {
  const TemporaryFolder folder;
  std::string nested;
  for (int level = 0; level < 200000; ++level) nested += "a.";
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"hmc", folder.write("deep.toml", nested + "a = 1")}, "more than 4096 dots"},
      {{"hmc", folder.write("key.toml", "[=lattice]")}, "line 1: it is not valid TOML"},
      {{"hmc", folder.write("accent.toml", "# café\nbéta = 1")},
       "line 2: it is not valid TOML: it has a special character"},
      {{"hmc", folder.write("path.toml",
                            "[lattice]\nsize = '2.2.2.2'\nstart = 'fiéld `e9'\n[gauge]\nbeta = "
                            "1\n[run]\ntrajectories = 1")},
       "cannot load 'fiéld `e9'"},
      {{"hmc", folder.write("su2.toml",
                            "[lattice]\nsize = '4.4.4.4'\ncolors = 2\n[gauge]\nbeta = "
                            "2\n[run]\nsave_format = 'milc'")},
       "line 7: the format milc holds only SU(3)"},
      {{"measure", "--gauge", "unit", "--size", "512x512x512x512"}, "would need 39582.4 GB"},
      {{"inspect", folder.write("long", "BEGIN_HEADER\n" + std::string(2000000, '\n'))},
       "in its first 1048576 bytes"}};
  for (const auto& [arguments, words] : cases) {
    const Outcome outcome = run_latko(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, outcome.err);
  }
}

}  // namespace
}  // namespace latko::test
