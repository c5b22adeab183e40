// The cases that build HISQ links: fat-link and unitarize.

#include <latko/operators/hisq_links.hpp>
#include <latko/perf/detail/plain_staggered.hpp>

#include "bench_cases.hpp"

namespace latko::detail {
namespace {

constexpr std::int64_t kSitesChecked = 4000;
// The projection magnifies rounding by the links' condition.
constexpr double kLargestLinkError = 1e-13;

/// Odd, so that the sites checked do not line up with the lattice.
int check_stride(const BenchProblem& problem) {
  return static_cast<int>(problem.geometry().volume() / kSitesChecked / 2) * 2 + 1;
}

BenchResult link_result(const char* name, const BenchProblem& problem, const Timing& timing,
                        double error) {
  // The sites that were skipped add nothing to the error.
  return problem.link_result(name, timing, error * std::sqrt(check_stride(problem)),
                             kLargestLinkError);
}

}  // namespace

std::vector<BenchResult> bench_fat_link(const Communicator& communicator,
                                        const BenchSettings& settings) {
  const BenchProblem problem(communicator, settings, kUsualLinkExtent, 1);
  const Field<double> unitarized = HisqLinks(problem.gauge).unitarized();
  LinkSmearing smearing(problem.geometry());
  std::vector<BenchResult> results;
  for (const int level : {1, 2}) {
    const Field<double>& in = level == 1 ? problem.gauge.links() : unitarized;
    const PathCoefficients coefficients = level == 1 ? kFat7 : hisq_second_level(0);
    const StaggeredLinks out{copy_of<double>(in),
                             level == 1 ? Field<double>() : copy_of<double>(in)};
    const Timing timing = time_calls(
        communicator, [&] { smearing.apply(out.one_hop, out.three_hop, in, coefficients); });

    const StaggeredLinks expected{copy_of<double>(out.one_hop),
                                  level == 1 ? Field<double>() : copy_of<double>(out.three_hop)};
    plain_smearing(expected, in, coefficients, check_stride(problem));
    double error = relative_error(out.one_hop, expected.one_hop);
    if (level == 2) error += relative_error(out.three_hop, expected.three_hop);
    results.push_back(link_result("fat-link", problem, timing, error));
    results.back().parameters.emplace_back("level", std::int64_t{level});
  }
  return results;
}

std::vector<BenchResult> bench_unitarize(const Communicator& communicator,
                                         const BenchSettings& settings) {
  const BenchProblem problem(communicator, settings, kUsualLinkExtent, 1);
  const Field<double> v = HisqLinks(problem.gauge).level1();
  const Field<double> w(problem.geometry(), v.shape(), "output");
  Unitarizer unitarizer(problem.geometry());
  const Timing timing = time_calls(communicator, [&] { unitarizer.apply(w, v); });
  const Field<double> expected = copy_of<double>(w);
  plain_projection(expected, v, check_stride(problem));
  BenchResult result = link_result("unitarize", problem, timing, relative_error(w, expected));
  result.details.emplace_back("svd_fallbacks", unitarizer.svd_fallbacks());
  return {result};
}

}  // namespace latko::detail
