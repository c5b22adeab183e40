// Files as other codes write them. The right values are from NumPy and SciPy.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

TEST(OrdinaryFiles, OfGaugeFieldsAreRead) {
  const Arguments size{"--size", "2,4,2,4"};
  const Json charge = run_for_json({"measure", "--gauge", input("labelled.nersc")})["polyakov"];
  for (const Arguments& file : {Arguments{input("grid.ildg")},
                                {input("grid-checkpoint.lime")},
                                {input("field.hirep")},
                                Arguments{input("bridge.txt")} + size,
                                Arguments{input("links.bin")} + size}) {
    SCOPED_TRACE(file[0]);
    const Json report = run_for_json(Arguments{"measure", "--gauge"} + file, {2});
    EXPECT_NEAR(report["plaquette"].get<double>(), 0.224223593291791, 1e-14);
    EXPECT_EQ(report["gauge"]["size"], Json({2, 4, 2, 4}));
    expect_agreement(report, {{"polyakov", charge}});
  }
}

TEST(OrdinaryFiles, AreWrittenAsHiRepWritesThem) {
  const TemporaryFolder folder;
  run_for_json({"convert", input("grid.ildg"), folder / "out", "--format", "HiRep"}, {2});
  const std::string expected = read_file(input("field.hirep"));
  const std::string written = read_file(folder / "out");
  EXPECT_EQ(written.substr(0, 26), expected.substr(0, 26)) << "all but the plaquette's last bits";
  EXPECT_TRUE(written.substr(28) == expected.substr(28));
}

TEST(OrdinaryFiles, OfMatricesAreRead) {
  const TemporaryFolder folder;
  for (const std::string& file : {input("unsigned.mtx"), input("packed.mtx.gz")}) {
    expect_agreement(run_for_json({"multiply", file, file, "--out", folder / "c.mtx.gz"}),
                     {{"frobenius_norm", 12.0830459735946}, {"trace", 10}});
  }
  EXPECT_EQ(read_file(folder / "c.mtx.gz").substr(0, 2), "\x1F\x8B");
  EXPECT_EQ(run_for_json({"multiply", folder / "c.mtx.gz", folder / "c.mtx.gz"})["trace"], 82);
}

TEST(OrdinaryFiles, ThatAreCutInTheirLastNumberGetAWarning) {
  const TemporaryFolder folder;
  const std::string whole = "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 4.25e-07\n";
  const std::string cut = folder.write("cut.mtx", whole.substr(0, whole.size() - 5));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "last line is not ended",
                      run_latko({"multiply", cut, cut}).err);
  folder.write("cut.mtx", whole);
  EXPECT_EQ(run_latko({"multiply", cut, cut}).err, "");
  const std::string text = read_file(input("bridge.txt"));
  EXPECT_PRED_FORMAT2(
      testing::IsSubstring, "last line is not ended",
      run_latko({"inspect", folder.write("cut.txt", text.substr(0, text.size() - 3)), "--size",
                 "2,4,2,4"})
          .err);
}

TEST(OrdinaryFiles, AreRefusedWithTheTrueCause) {
  const TemporaryFolder folder;
  const auto multiply = [](const std::string& file) { return Arguments{"multiply", file, file}; };
  expect_refusal({"inspect", input("grid-checkpoint.lime"), "--size", "4,2,2,4"},
                 "holds a lattice of 2,4,2,4");
  expect_refusal({"inspect", input("links.bin")}, "give --size");
  expect_refusal({"inspect", input("links.bin"), "--size", "4,4,4,4"}, "it has 36864 bytes");
  expect_refusal({"inspect", input("bridge.txt"), "--size", "2,2,2,2"}, "it has 4608 numbers");
  expect_refusal({"inspect", input("ring.mtx")}, "it holds a matrix, not a gauge field");
  expect_refusal(multiply(input("field.hirep")), "it holds a gauge field, not a matrix");
  expect_refusal(multiply(input("packed.mtx.bz2")), "unpack it with bunzip2");
  expect_refusal(multiply(folder.write("cut.gz", read_file(input("packed.mtx.gz")).substr(0, 70))),
                 "truncated");
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  const Launch small{1, "LATKO_MEMORY_LIMIT_MB=1000"};
  expect_refusal(multiply(folder.write("long.mtx", banner + "400000000 400000000 1\n1 1 1\n")),
                 "take larger blocks", small);
  expect_refusal(multiply(folder.write("wide.mtx", banner + "16384 16384 1\n1 1 1\n")) +
                     Arguments{"--blocks", "16384"},
                 "smaller blocks", small);
}

TEST(HardDensities, AreRightOrRefused) {
  expect_refusal(
      {"density", input("ring.mtx"), "--occupied", "100", "--blocks", "2", "--filter", "1e-3"},
      "there is no gap");
  const TemporaryFolder folder;
  const Arguments blocks{"--blocks", read_file(input("diffuse_blocks.txt"))};
  const std::string p = folder / "p.mtx";
  const Json report = run_for_json(Arguments{"density", input("diffuse_hamiltonian.mtx"),
                                             "--overlap", input("diffuse_overlap.mtx"),
                                             "--occupied", "20", "--filter", "1e-6", "--out", p} +
                                   blocks);
  expect_agreement(report, {{"energy", -57.98351854007}, {"trace", 20}});
  // tr P P and tr P Pᵀ are both ‖P‖² only if P is symmetric.
  for (const Arguments& op : {Arguments{}, Arguments{"--transpose-b"}}) {
    const double square = run_for_json(Arguments{"multiply", p, p} + op)["trace"];
    EXPECT_NEAR(std::sqrt(square) / 1342.875751, 1, 1e-6);
  }
}

TEST(Flow, TakesShorterStepsOnlyWhereItWouldBeUnstable) {
  const auto flow = [](const std::string& field, const char* step) {
    return run_for_json({"measure", "--gauge", field, "--flow-time", "1.5", "--flow-step", step});
  };
  const Json stable = flow(input("labelled.nersc"), "0.15");
  EXPECT_EQ(stable["flow_step"], 0.15);
  const Json small = flow(input("labelled.nersc"), "0.01");
  EXPECT_NEAR(stable["t2E"].get<double>() / small["t2E"].get<double>(), 1, 0.02);
  EXPECT_EQ(flow(input("labelled.nersc"), "0.2")["t2E"], small["t2E"]);
  const auto field = source_path("../shared/gauge/public/milc_big.milc");
  if (!std::filesystem::exists(field)) GTEST_SKIP() << field << " is absent";
  EXPECT_NEAR(flow(field, "0.2")["t2E"].get<double>(), 0.0957, 5e-5);
}

}  // namespace
}  // namespace latko::test
