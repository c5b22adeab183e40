// latko's numbers against those of Grid.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

void expect_agreement(const Json& actual, const Json& expected) {
  const Json values = actual.flatten();
  const Json references = expected.flatten();
  for (const auto& item : references.items()) {
    const auto reference = item.value().get<double>();
    EXPECT_NEAR(values.at(item.key()).get<double>(), reference, 1e-8 * std::abs(reference))
        << item.key();
  }
}

struct Layout {
  std::string name;
  int ranks;
  Arguments options;
};

std::ostream& operator<<(std::ostream& out, const Layout& layout) { return out << layout.name; }

class Reference : public testing::TestWithParam<Layout> {};

TEST_P(Reference, AgreesWithGrid) {
  const Json cases = Json::parse(read_file(source_path("tests/reference/grid.json"))).at("cases");
  ASSERT_FALSE(cases.empty());
  for (const Json& entry : cases) {
    SCOPED_TRACE(entry["name"].dump() + " on " + entry["gauge"].dump());
    auto command = entry["command"].get<Arguments>();
    const bool is_solve = command[0] == "solve";
    if (is_solve) command = command + Arguments{"--tol", "1e-12", "--gauge"};
    command.push_back(shipped(entry["gauge"]));
    const Json result = run_for_json(command + GetParam().options, {GetParam().ranks});
    expect_agreement(result, entry["expect"]);
    if (is_solve) {
      EXPECT_LE(result["true_residual"].get<double>(), 1e-12);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Layouts, Reference,
    testing::Values(
        Layout{"OneRank", 1, {}},
        Layout{"OneRankDeviceHalos", 1, {"--force-halo", "all", "--halo-path", "device"}},
        Layout{"OneRankStagedHalos", 1, {"--force-halo", "zt", "--halo-path", "staged"}},
        Layout{"TwoRanks", 2, {}}, Layout{"TwoRanksStaged", 2, {"--halo-path", "staged"}},
        Layout{"ThreeRanks", 3, {}}, Layout{"FourRanks", 4, {}}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace latko::test
