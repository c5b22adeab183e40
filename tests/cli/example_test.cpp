// The programs of examples/, from the folder LATKO_TEST_EXAMPLES.

#include <cmath>
#include <iterator>

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

bool is_built(const std::string& name) {
  return std::filesystem::exists(setting("LATKO_TEST_EXAMPLES") + "/" + name);
}

Json numbers_from(const std::string& name, const Arguments& arguments = {}, int ranks = 2) {
  // An application that starts Kokkos itself gets its warnings, on standard output.
  const Outcome outcome = run_program(setting("LATKO_TEST_EXAMPLES") + "/" + name, arguments,
                                      {ranks, "OMP_PROC_BIND=false"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  std::istringstream text(outcome.out);
  return std::vector<double>(std::istream_iterator<double>(text), {});
}

TEST(Examples, SolveAsGridDoes) {
  const Json pion = numbers_from("solve_wilson", {shipped("su3_a.nersc")});
  ASSERT_EQ(pion.size(), 12);
  EXPECT_EQ(pion[0], 0.870221);
  EXPECT_EQ(pion[1], 0.0440926);
}

TEST(Examples, GiveMilcsPionFromC) {
  const Json hisq = Json::parse(read_file(source_path("tests/reference/milc.json")))["cases"][2];
  ASSERT_EQ(hisq["name"], "hisq-m0.05");
  expect_agreement(numbers_from("hisq_pion", {shipped("su3_a.nersc")}), hisq["expect"]["pion"]);
}

TEST(Examples, SolveOnViews) { EXPECT_EQ(numbers_from("solve_views", {}, 1), Json({4.0})); }

// The values are Grid's, with its Gaussian smearing of width 1.5 in 6 steps.
TEST(Examples, ComputeTheRhoAndALaplacianInTheirOwnKernels) {
  const std::vector<double> rho_and_smeared_pion{
      0.953975944091,    0.0656885517991,   0.0118683596907,   0.00283883717349,  0.000935349647064,
      0.000344072687546, 0.000190707008141, 0.000267634507059, 0.000758414099199, 0.00260213177075,
      0.0108872689574,   0.0611950809995,   0.073511096144,    0.0130665140873,   0.00401665831304,
      0.00127448616775,  0.000511320595523, 0.000200468521503, 0.000119995451119, 0.000144469957043,
      0.000375484314318, 0.001034376365,    0.00346243961281,  0.0116777158241};
  for (const int ranks : {1, 2})
    expect_agreement(numbers_from("site_kernels", {shipped("su3_a.nersc")}, ranks),
                     rho_and_smeared_pion);
}

TEST(Examples, AddAnOperator) {
  const Json norms = numbers_from("twisted_mass", {shipped("su3_a.nersc")});
  ASSERT_EQ(norms.size(), 2);
  EXPECT_GT(norms[0], 0.01);
  expect_agreement(norms[0], norms[1]);
}

TEST(Examples, NestSolvers) {
  const Json norms = numbers_from("nested_solvers", {shipped("su3_a.nersc")});
  ASSERT_EQ(norms.size(), 2);
  EXPECT_GT(norms[0], 0.01);
  expect_agreement(norms[0], norms[1]);
}

TEST(Examples, ShareAMultigrid) {
  const Json numbers = numbers_from("multigrid", {shipped("su3_a.nersc")});
  ASSERT_EQ(numbers.size(), 4);
  for (const int first : {0, 2}) {
    EXPECT_LT(numbers[first], 25);
    EXPECT_LE(numbers[first + 1], 1e-10);
  }
}

TEST(Examples, AddAnActionTerm) {
  const Json mean = numbers_from("custom_term", {}, 1);
  ASSERT_EQ(mean.size(), 1);
  // I₂(2) / I₁(2). The mean of 400,000 links has an error of about 0.001.
  EXPECT_NEAR(mean[0], 0.433127, 0.004);
}

// It has 200 diagonal elements of 2, and 398 others of −1.
TEST(Examples, MultiplyBlocks) { EXPECT_EQ(numbers_from("multiply_blocks"), Json({1198.0})); }

TEST(Examples, SquareAMatrixFromFortran) {
  if (!is_built("square_matrix")) GTEST_SKIP() << "there is no Fortran compiler";
  const TemporaryFolder folder;
  const std::string file = folder.write(
      "a b.mtx", "%%MatrixMarket matrix coordinate real general\n6 6 3\n1 6 2\n6 1 3\n4 4 1\n");
  expect_agreement(numbers_from("square_matrix", {file, "2", "1"}), {std::sqrt(73), 13});

  const auto others = source_path("../shared/matrices");
  if (!std::filesystem::exists(others)) GTEST_SKIP() << others << " is absent";
  const Json entry = Json::parse(read_file(others / "index.json"))[3];
  ASSERT_EQ(entry["blocks"], "4,1,1");
  expect_agreement(
      numbers_from("square_matrix", {others / entry["file"].get<std::string>(), "4", "1", "1"}),
      {entry["square"]["frobenius_norm"], entry["square"]["trace"]});
}

}  // namespace
}  // namespace latko::test
