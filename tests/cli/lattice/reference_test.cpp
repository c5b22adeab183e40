// latko's numbers against those of Grid and MILC.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

struct Layout {
  std::string name;
  int ranks;
  Arguments options;
  Arguments solve_options = {};
  bool with_slow_cases = true;  // Möbius and the large adjoints take most of the time

  bool is_multigrid() const { return name.rfind("Multigrid", 0) == 0; }
};

std::ostream& operator<<(std::ostream& out, const Layout& layout) { return out << layout.name; }

class Reference : public testing::TestWithParam<Layout> {};

void expect_cases_agree(const std::string& file, const Layout& layout) {
  const Json cases = Json::parse(read_file(source_path("tests/reference/" + file))).at("cases");
  ASSERT_FALSE(cases.empty());
  for (const Json& entry : cases) {
    SCOPED_TRACE(entry["name"].dump() + " on " + entry["gauge"].dump());
    auto command = entry["command"].get<Arguments>();
    const bool is_solve = command[0] == "solve";
    const bool is_slow =
        is_solve && (command[2] == "mobius" || entry["name"] == "adjoint-m0.1" ||
                     entry["name"] == "wilson-adjoint" || entry["name"] == "clover-adjoint");
    if (is_slow && !layout.with_slow_cases) continue;
    const bool can_coarsen =
        is_solve && command[2] != "mobius" && command[2] != "staggered" && command[2] != "hisq";
    if (layout.is_multigrid() && !can_coarsen) continue;
    if (is_solve) command = command + layout.solve_options + Arguments{"--tol", "1e-12"};
    if (command[0] != "inspect") command.emplace_back("--gauge");
    command.push_back(shipped(entry["gauge"]));
    const Json result = run_for_json(command + layout.options, {layout.ranks});
    expect_agreement(result, entry["expect"]);
    if (is_solve) {
      EXPECT_LE(result["true_residual"].get<double>(), 1e-12);
    }
  }
}

TEST_P(Reference, AgreesWithGrid) { expect_cases_agree("grid.json", GetParam()); }
TEST_P(Reference, AgreesWithMilc) {
  if (GetParam().is_multigrid()) GTEST_SKIP() << "these cases are staggered";
  expect_cases_agree("milc.json", GetParam());
}

TEST(MeasurementReference, AgreesWithGridOnOneToFourRanks) {
  // Batches that do not divide the twelve sources must give the same propagator.
  for (const Layout& layout : {Layout{"", 1, {}}, Layout{"", 2, {}, {"--batch", "5"}},
                               Layout{"", 3, {}}, Layout{"", 4, {}}})
    expect_cases_agree("measurements.json", layout);
}

TEST(GroupReference, AgreesWithGridOnOneToFourRanks) {
  for (const Layout& layout : {Layout{"", 1, {}}, Layout{"", 2, {}, {"--batch", "7"}},
                               Layout{"", 4, {}, {"--solver", "cg"}}})
    expect_cases_agree("groups.json", layout);
}

TEST(GroupReference, AgreesWithGridByMultigridAndOnSubGrids) {
  expect_cases_agree("groups.json",
                     {"Multigrid", 1, {}, {"--mg-rounds", "1", "--mg-vectors", "8"}, false});
  expect_cases_agree("groups.json", {"", 2, {}, {"--split", "1,1,1,2"}, false});
}

TEST(MultiMassReference, AgreesWithMilc) {
  const Json cases = Json::parse(read_file(source_path("tests/reference/milc.json"))).at("cases");
  const Json& hisq = cases.at(2);
  ASSERT_EQ(hisq["name"], "hisq-m0.05");
  const Arguments command{
      "solve", "--action", "hisq",     "--gauge",           shipped(hisq["gauge"]),
      "--tol", "1e-12",    "--masses", "0.3,0.05,0.02,0.05"};
  for (const Layout& layout : {Layout{"", 1, {}}, Layout{"", 2, {"--sloppy", "single"}},
                               Layout{"", 4, {"--split", "1,1,2,2", "--sloppy", "half"}}}) {
    const Json result = run_for_json(command + layout.options, {layout.ranks});
    const Json& masses = result["masses"];
    ASSERT_EQ(masses.size(), 4);
    expect_agreement(masses[1], hisq["expect"]);
    expect_agreement(masses[3], hisq["expect"]);
    EXPECT_EQ(result["pion"], masses[0]["pion"]);
    EXPECT_LT(masses[0]["iterations"], masses[2]["iterations"]);
    for (const Json& mass : masses) EXPECT_LE(mass["true_residual"].get<double>(), 1e-12);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Layouts, Reference,
    testing::Values(
        Layout{"Double", 1, {}, {"--sloppy", "double"}},
        Layout{"Half", 1, {}, {"--sloppy", "half"}},
        Layout{"TwoSubGrids", 4, {}, {"--split", "1,1,1,2", "--sloppy", "half"}},
        Layout{"FourSubGrids", 4, {}, {"--split", "1,1,2,2", "--sloppy", "single"}},
        Layout{
            "OneRankDeviceHalos", 1, {"--force-halo", "all", "--halo-path", "device"}, {}, false},
        Layout{"OneRankStagedHalos", 1, {"--force-halo", "zt", "--halo-path", "staged"}, {}, false},
        Layout{"TwoRanks", 2, {}, {"--solver", "bicgstab", "--sloppy", "half"}, false},
        Layout{"TwoRanksStaged", 2, {"--halo-path", "staged"}, {}, false},
        Layout{"TwoRanksIpc", 2, {"--halo-path", "ipc"}, {}, false},
        Layout{"ThreeRanks", 3, {}, {"--solver", "bicgstab"}, false},
        Layout{"FourRanks", 4, {}, {}, false},
        Layout{"MultigridOneRank",
               1,
               {},
               {"--solver", "multigrid", "--mg-rounds", "1", "--mg-vectors", "16"}},
        Layout{"MultigridTwoRanks", 2, {"--halo-path", "staged"}, {"--solver", "multigrid"}, false},
        Layout{"MultigridThreeRanks", 3, {}, {"--mg-rounds", "1", "--mg-vectors", "8"}, false},
        Layout{"MultigridFourRanks",
               4,
               {},
               {"--mg-levels", "3", "--mg-rounds", "1", "--mg-vectors", "16,8"},
               false},
        Layout{"MultigridSubGrids",
               4,
               {},
               {"--split", "1,1,1,2", "--mg-rounds", "1", "--mg-vectors", "8"},
               false}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace latko::test
