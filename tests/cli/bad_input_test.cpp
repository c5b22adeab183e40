#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

Arguments solve_unit() {
  return {"solve", "--gauge", "unit", "--size", "4,4,4,4", "--mass", "0.1"};
}

TEST(BadInput, Files) {
  const TemporaryFolder folder;
  std::string content = read_file(shipped("su3_a.nersc"));
  const std::string cut = folder.write("cut", content.substr(0, content.size() / 2));
  content[content.size() - 100] ^= 4;
  const std::string damaged = folder.write("it's damaged", content);
  for (const int ranks : {1, 2}) {
    expect_refusal({"inspect", folder / "none", "--json"}, "none': there is no such file", {ranks});
    expect_refusal({"inspect", cut}, "truncated", {ranks});
    expect_refusal({"solve", "--mass", "1", "--gauge", damaged}, "checksum", {ranks});
  }
  expect_refusal({"inspect", shipped("su3_a.nersc"), "--size", "4,4,4,4"},
                 "holds a lattice of 4,6,8,12");
  expect_refusal({"bench", "--csv", folder / "none/a.csv"}, "cannot write");
  expect_refusal({"info", "--profile", cut}, "cannot make or write the folder");
}

TEST(BadInput, Grids) {
  expect_refusal(solve_unit(), "use 2 ranks", {3});
  expect_refusal({"inspect", shipped("su3_a.nersc"), "--ranks", "1,2,1,1"}, "1,1,1,2 works", {2});
  expect_refusal(solve_unit() + Arguments{"--ranks", "1,1,1,2"}, "needs 2 ranks");
}

TEST(BadInput, Options) {
  expect_refusal({}, "--help");
  expect_refusal({"slove"}, "slove", {2});
  expect_refusal({"solve", "--gauge", "unit", "--mass", "1"}, "needs --size");
  expect_refusal({"solve", "--gauge", "unit", "--size", "4,4,4,4"}, "--mass or --kappa");
  expect_refusal({"solve", "--gauge", "unit", "--size", "4,4,4", "--mass", "1"}, "X,Y,Z,T");
  expect_refusal({"solve", "--gauge", "unit", "--size", "4,4,4,7", "--mass", "1"}, "even");
  expect_refusal(solve_unit() + Arguments{"--kappa", "0.1"}, "excludes");
  expect_refusal(solve_unit() + Arguments{"--tol", "-1"}, "tolerance");
  expect_refusal(solve_unit() + Arguments{"--position", "0,0,0,4"}, "outside");
  expect_refusal(solve_unit() + Arguments{"--force-halo", "w"}, "xyzt");
  expect_refusal(solve_unit() + Arguments{"--action", "clover"}, "needs --csw");
  expect_refusal(solve_unit() + Arguments{"--ls", "8"}, "for --action mobius");
  expect_refusal(solve_unit() + Arguments{"--action", "mobius", "--ls", "50"}, "from 2 to 48");
  expect_refusal(solve_unit() + Arguments{"--sources", "13"}, "--source noise");
  expect_refusal(solve_unit() + Arguments{"--source", "wal"}, "'wal': there is no such file");
  expect_refusal(solve_unit() + Arguments{"--split", "1,1,1,2"}, "the split 1,1,1,2");
  expect_refusal(solve_unit() + Arguments{"--eigenvectors", "none.h5"}, "give --deflate");
  expect_refusal({"bench", "wilsen"}, "wilsen");
}

TEST(BadInput, StaggeredOptions) {
  const Arguments hisq{"solve", "--gauge", "unit", "--size", "4,4,4,4", "--action", "hisq"};
  const Arguments light = hisq + Arguments{"--mass", "0.1"};
  const Arguments several = hisq + Arguments{"--masses", "0.1,0.2"};
  expect_refusal(hisq, "--mass or --masses");
  expect_refusal(hisq + Arguments{"--kappa", "0.1"}, "not --kappa");
  expect_refusal(hisq + Arguments{"--mass", "0"}, "no even-odd form", {2});
  expect_refusal(hisq + Arguments{"--masses", "0.1,nan"}, "not a finite number");
  expect_refusal(light + Arguments{"--colors", "2"}, "for SU(3)");
  expect_refusal(light + Arguments{"--rep", "adjoint"}, "fundamental");
  expect_refusal(light + Arguments{"--recon", "12"}, "use 13 or 18");
  expect_refusal(light + Arguments{"--recon", "13", "--boundary", "1,1,1,0"}, "has the modulus 0");
  expect_refusal(light + Arguments{"--sources", "4"}, "only 3");
  expect_refusal(several + Arguments{"--deflate", "4"}, "multi-shift");
  expect_refusal(several + Arguments{"--mass", "1"}, "excludes");
  expect_refusal(solve_unit() + Arguments{"--recon", "13"}, "for staggered");
  expect_refusal(solve_unit() + Arguments{"--recon", "9"}, "use 8 or 18");
  expect_refusal(light + Arguments{"--recon", "8"}, "use 9 or 18");
  expect_refusal(solve_unit() + Arguments{"--naik-epsilon", "0.1"}, "for --action hisq");
  expect_refusal({"solve", "--gauge", "unit", "--masses", "1,2"}, "for --action staggered");
  expect_refusal({"links", "--gauge", shipped("su2_a.nersc")}, "for SU(3)", {2});
}

TEST(TypedValues, ThatCannotBeMeantAreRefusedWithTheCure) {
  expect_refusal(solve_unit() + Arguments{"--boundary", "0,0,0,1"},
                 "antiperiodic time is 1,1,1,-1");
  expect_refusal(solve_unit() + Arguments{"--action", "mobius", "--m5", "-1.8"}, "QUDA's m5");
  expect_refusal(solve_unit() + Arguments{"--tol", "1e10"}, "lack a minus sign");
  expect_refusal(solve_unit() + Arguments{"--tol", "1"}, "must be under 1");
  expect_refusal({"multiply", input("ring.mtx"), input("ring.mtx"), "--conjugate"},
                 "add --transpose-a");
  for (const char* seed : {"0x10", "-1", "1e3"})
    expect_refusal(solve_unit() + Arguments{"--seed", seed},
                   "not a whole number in decimal digits");
  expect_refusal(solve_unit() + Arguments{"--seed", "18446744073709551616"}, "too large");
  for (const Arguments& empty :
       {Arguments{"--seed", ""}, Arguments{"--csw", " "}, Arguments{"--out", ""},
        Arguments{"--batch=", "4"}, Arguments{"--boundary", "1,,1,1,-1"}})
    expect_refusal(solve_unit() + empty, "is empty");
}

TEST(TypedValues, AreDecimalAndTakeAnyLetterCase) {
  EXPECT_NEAR(
      run_for_json({"density", input("ring.mtx"), "--occupied", "0101"})["trace"].get<double>(),
      101, 1e-9);
  const Arguments solve{"--size", "2,2,2,4", "--mass", "1", "--sources", "1"};
  for (const auto& [typed, meant] : {std::pair("010", "10"), std::pair("0008", "8")}) {
    EXPECT_EQ(run_for_json(Arguments{"Solve", "--gauge", "RANDOM", "--seed", typed, "--action",
                                     "Wilson", "--solver", "BiCGStab", "--source", "Wall",
                                     "--sloppy", "DOUBLE", "--split", "Auto", "--force-halo", "T"} +
                           solve)["pion"],
              run_for_json(Arguments{"solve", "--gauge", "random", "--seed", meant, "--solver",
                                     "bicgstab", "--source", "wall", "--sloppy", "double",
                                     "--force-halo", "t"} +
                           solve)["pion"]);
  }
}

TEST(MissedTolerance, GivesStatus3AndStillReports) {
  const Outcome outcome = run_latko(solve_unit() + Arguments{"--max-iterations", "2", "--json"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(Json::parse(outcome.out)["converged"], false);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "raise --max-iterations", outcome.err);
}

}  // namespace
}  // namespace latko::test
