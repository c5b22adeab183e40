// No output may cost the user another file.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

namespace fs = std::filesystem;

class Outputs : public testing::Test {
 protected:
  TemporaryFolder folder;
  std::string field = folder.write("cfg.70", read_file(input("labelled.nersc")));
  std::string matrix = folder.write("a.mtx", read_file(input("unsigned.mtx")));
  Arguments solve{"solve", "--gauge", field, "--mass", "1", "--sources", "1"};

  static void expect_kept(const std::string& file, const Arguments& command,
                          const std::string& words) {
    const std::string before = read_file(file);
    expect_refusal(command, words);
    EXPECT_TRUE(read_file(file) == before) << words;
  }

  /// Runs each of two ranks in a folder of its own.
  Outcome run_apart(const Arguments& arguments) const {
    const std::string script =
        "cd '" + folder / "rank" + "'${OMPI_COMM_WORLD_RANK:-$PMI_RANK} && exec \"$@\"";
    return run_program(
        "sh", Arguments{"-c", script, "sh", setting("LATKO_TEST_PROGRAM")} + arguments, {2});
  }
};

TEST_F(Outputs, NeverReplaceAnInput) {
  fs::create_symlink("a.mtx", folder / "soft");
  fs::create_hard_link(matrix, folder / "hard");
  for (const std::string& out : {folder / "./a.mtx", folder / "soft", folder / "hard"})
    expect_kept(matrix, {"multiply", matrix, matrix, "--out", out}, "is also the input");
  expect_kept(
      matrix,
      {"density", input("ring.mtx"), "--occupied", "1", "--overlap", matrix, "--out", matrix},
      "is also the input");
  expect_kept(field, solve + Arguments{"--out", field}, "is also the gauge field");
  expect_kept(field, {"bench", "wilson", "--gauge", field, "--csv", field},
              "is also the gauge field");
  const std::string propagator = folder / "S.h5";
  expect_refusal(
      solve + Arguments{"--out", propagator, "--deflate", "1", "--eigenvectors", propagator},
      "eigenvectors");
  run_for_json(solve + Arguments{"--out", propagator});
  expect_kept(propagator, solve + Arguments{"--source", propagator, "--out", propagator},
              "is also the source");
}

TEST_F(Outputs, NeverReplaceAFileOfAnotherKind) {
  const std::string checkpoint =
      folder.write("c.h5", read_file(source_path("tests/cli/stored/checkpoint-version-1.h5")));
  const std::string run =
      folder.write("run.toml", read_file(source_path("tests/cli/stored/version-1.toml")));
  const std::string links = folder.write("links", read_file(input("links.bin")));
  expect_kept(checkpoint, solve + Arguments{"--out", checkpoint}, "it holds a checkpoint");
  expect_kept(checkpoint, {"convert", field, checkpoint, "--format", "hdf5", "--overwrite"},
              "it holds a checkpoint");
  expect_kept(checkpoint, {"convert", checkpoint, checkpoint, "--format", "nersc"},
              "it holds a checkpoint");
  expect_kept(run, {"multiply", matrix, matrix, "--out", run}, "it holds a run file");
  expect_kept(links, {"multiply", matrix, matrix, "--out", links}, "it holds a gauge field");
  expect_kept(matrix, {"bench", "wilson", "--csv", matrix}, "it holds a matrix");
  const std::string modes = folder / "low.h5";
  run_for_json(solve + Arguments{"--deflate", "1", "--eigenvectors", modes});
  expect_kept(modes, solve + Arguments{"--out", modes}, "it holds eigenvectors");
}

TEST_F(Outputs, OfConvertReplaceAnotherFieldOnlyIfTold) {
  const std::string second = folder.write("cfg.80", replaced(read_file(field), "= 70", "= 80"));
  const std::string other = folder.write("cfg.90", read_file(shipped("su2_a.nersc")));
  const std::string remarks = folder.write("cfg.info", "made on Tuesday\n");
  for (const std::string& out : {second, other, remarks})
    expect_kept(out, {"convert", field, out, "--format", "nersc"}, "only with --overwrite");
  const Arguments again{"convert", field, other, "--format", "ildg"};
  run_for_json(again + Arguments{"--overwrite"});
  EXPECT_EQ(run_for_json(again)["colors"], 3);
  const std::string longer = folder.write("longer", read_file(field) + "more");
  expect_kept(longer, {"convert", longer, longer, "--format", "nersc"}, "4 bytes after the links");
}

TEST_F(Outputs, OfMeasureReplaceAnotherFieldOnlyIfTold) {
  const auto smear = [&](const std::string& out, const char* steps) {
    return Arguments{"measure", "--gauge", field, "--stout-steps", steps, "--out", out};
  };
  const Arguments overwrite{"--overwrite"};
  expect_kept(field, smear(field, "1") + overwrite, "is also the gauge field");
  expect_kept(matrix, smear(matrix, "1") + overwrite, "it holds a matrix");
  const std::string out = folder / "smeared";
  run_for_json(smear(out, "1"));
  run_for_json(smear(out, "1"));
  expect_kept(out, smear(out, "2"), "give --overwrite");
  run_for_json(smear(out, "2") + overwrite + Arguments{"--format", "nersc"});
  EXPECT_EQ(run_for_json({"inspect", out})["format"], "nersc");
  expect_refusal(
      {"measure", "--gauge", shipped("su2_a.nersc"), "--out", folder / "x", "--format", "milc"},
      "holds only SU(3)");
}

TEST_F(Outputs, KeepMetadataModeAndSymbolicLinks) {
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(field, mode);
  const std::string link = folder / "link";
  fs::create_symlink("cfg.70", link);
  for (const char* format : {"ildg", "hdf5", "nersc"}) {
    const Json metadata = run_for_json({"convert", field, link, "--format", format})["metadata"];
    EXPECT_EQ(metadata["ENSEMBLE_ID"], "demo");
    EXPECT_EQ(metadata["SEQUENCE_NUMBER"], "70");
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_EQ(fs::status(field).permissions(), mode);
  }
  fs::create_symlink("new", folder / "dangling");
  const Outcome outcome = run_latko({"convert", field, folder / "dangling", "--format", "openqcd"});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "no place for CREATOR, ENSEMBLE_ID, SEQUENCE_NUMBER",
                      outcome.err);
  EXPECT_TRUE(fs::is_regular_file(fs::symlink_status(folder / "new")));
}

TEST_F(Outputs, SayWhereTheyCameFrom) {
  const Json report = run_for_json(solve + Arguments{"--out", folder / "S.h5"});
  EXPECT_EQ(report["gauge"]["source"], field);
  EXPECT_EQ(report["gauge"]["metadata"]["SEQUENCE_NUMBER"], "70");
  EXPECT_EQ(report["action"], "wilson fermions (fundamental), mass 1, boundary 1,1,1,-1");
  EXPECT_EQ(report["source"], "point at 0,0,0,0");
  const std::string origin = field + ", id demo, trajectory 70, plaquette 0.224223593292";
  EXPECT_PRED_FORMAT2(testing::IsSubstring, origin, run_latko(solve).out);
  EXPECT_NE(read_file(folder / "S.h5").find(origin), std::string::npos);
}

TEST_F(Outputs, AreWholeOrRefusedWhereRanksShareNoFolder) {
  const std::string run =
      "[lattice]\nsize = '2,2,2,4'\nstart = 'hot'\n[gauge]\nbeta = 5\n[run]\ntrajectories = 2\n";
  for (const std::string rank : {"rank0/", "rank1/"}) {
    fs::create_directory(folder / rank);
    folder.write(rank + "run.toml", rank == "rank0/" ? run : replaced(run, "beta = 5", "beta = 2"));
    folder.write(rank + "own.mtx",
                 replaced(read_file(matrix), "1 2 2", "1 2 " + rank.substr(4, 1)));
  }
  ASSERT_EQ(run_apart({"multiply", matrix, matrix, "--blocks", "1", "--out", "c.mtx"}).status, 0);
  EXPECT_EQ(run_for_json({"multiply", folder / "rank0/c.mtx", folder / "rank0/c.mtx"})["trace"],
            82);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "differs from rank to rank",
                      run_apart({"multiply", "own.mtx", matrix}).err);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "do not share its folder",
                      run_apart(solve + Arguments{"--out", "S.h5"}).err);
  EXPECT_EQ(Json::parse(run_apart({"hmc", "run.toml", "--json"}).out)["history"],
            run_for_json({"hmc", folder / "rank0/run.toml"}, {2})["history"]);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "rank0"), {}), 3);
}

}  // namespace
}  // namespace latko::test
