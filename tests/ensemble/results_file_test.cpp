#include <latko/io/results_file.hpp>

#include <latko/core/detail/runtime/broadcast_text.hpp>

#include "support/checks.hpp"
#include "support/files.hpp"

namespace latko::test {
namespace {

Results some_results() {
  Results results{{4, 4, 6, 8}, 3, {"a job"}, {"its input"}};
  results.configurations = {{"f.10", {0.5, 0.25, "stamp", "KEY = ü\n"}}, {"f.9", {0.6, -0.125}}};
  results.measurements["empty"] = {"kind = flow\n"};
  MeasurementRecord& record = results.measurements["light"] = {"kind = hadrons\n"};
  for (const int n : {9, 10}) {
    record.observables["f." + std::to_string(n)] = {
        {"seconds", {{0.5 * n}}},
        {"gtg5:g5 mass 0.1", {{1.0 * n, -2, 3, 4}, {2}, true}},
        {"loops", {{1, 2, 3, 4, 5, 1.0 * n}, {2, 3}}}};
  }
  return results;
}

void expect_same_results(const Results& a, const Results& b) {
  EXPECT_EQ(a.size, b.size);
  EXPECT_EQ(std::tie(a.colors, a.runs, a.inputs), std::tie(b.colors, b.runs, b.inputs));
  ASSERT_EQ(a.configurations.size(), b.configurations.size());
  for (const auto& [name, x] : b.configurations) {
    const ConfigurationRecord& y = a.configurations.at(name);
    EXPECT_EQ(std::tie(x.plaquette, x.link_trace, x.stamp, x.metadata),
              std::tie(y.plaquette, y.link_trace, y.stamp, y.metadata));
  }
  for (const auto& [name, record] : b.measurements) {
    EXPECT_EQ(a.measurements.at(name).settings, record.settings);
    for (const auto& [configuration, observables] : record.observables) {
      for (const auto& [key, x] : observables) {
        const Observable& y = a.measurements.at(name).observables.at(configuration).at(key);
        EXPECT_EQ(std::tie(x.values, x.shape, x.is_complex),
                  std::tie(y.values, y.shape, y.is_complex));
      }
    }
  }
}

TEST(ResultsFile, HoldsWhatWasWrittenAndNoticesDamage) {
  const TemporaryFolder folder;
  const std::string path = detail::broadcast_text(world(), folder / "results.h5", 0);
  write_results(path, some_results(), world());
  expect_same_results(read_results(path), some_results());
  const std::string bytes = read_file(path);
  world().barrier();

  const double seconds = 4.5;
  const std::string number(reinterpret_cast<const char*>(&seconds), sizeof seconds);
  EXPECT_REFUSED(read_results(folder.write("flipped.h5", replaced(bytes, number, "12345678"))),
                 "checksum");
  EXPECT_REFUSED(read_results(folder.write("short.h5", bytes.substr(0, bytes.size() / 2))),
                 "cannot read");
  EXPECT_REFUSED(read_results(source_path("data/su2_a.nersc")), "it holds a gauge field");
}

TEST(ResultsFile, OfVersionOneOpensWhole) {
  expect_same_results(read_results(source_path("tests/ensemble/results-version-1.h5")),
                      some_results());
}

}  // namespace
}  // namespace latko::test
