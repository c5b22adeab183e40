// The cases of the HISQ operator: hisq, hisq-cg and hisq-multishift.

#include <algorithm>

#include <latko/operators/hisq_links.hpp>
#include <latko/operators/staggered.hpp>
#include <latko/perf/detail/plain_staggered.hpp>

#include "bench_cases.hpp"
#include "iteration_timing.hpp"

namespace latko::detail {
namespace {

constexpr double kMass = 0.01;
constexpr int kShifts = 10;
constexpr double kShiftSpacing = 2e-5;  // so close that they all take about as long

StaggeredLinks hisq_links(const GaugeField& gauge) {
  const HisqLinks links(gauge);
  return {links.fat(), links.long_links()};
}

struct HisqProblem : BenchProblem {
  StaggeredLinks links = hisq_links(gauge);
  Field<double> source = noise(staggered_shape(settings.rhs.value_or(1)), 2);

  HisqProblem(const Communicator& communicator, const BenchSettings& chosen)
      : BenchProblem(communicator, chosen, kUsualExtent, 1) {}

  Field<double> plain_hop(const Field<double>& in) const {
    Field<double> out(geometry(), in.shape(), "expected");
    plain_staggered_hop(out, in, links, hop_options(Recon::automatic).boundary);
    return out;
  }
};

/// Checks the Schur form in each precision, and then lets `time(precision, schur, z, details)` time
/// something.
template <class Time>
std::vector<BenchResult> with_schur(const char* name, const HisqProblem& problem,
                                    const Time& time) {
  const Field<double> z = problem.source.odd();
  const Field<double> expected = problem.plain_hop(problem.plain_hop(problem.source)).odd();
  axpby(expected, 4 * kMass * kMass, z, -1);
  return problem.for_each_variant({Recon::automatic}, [&](auto stored, Recon recon) {
    using T = decltype(stored);
    const int reals = StaggeredHop<T>(problem.links, problem.hop_options(recon)).reals_per_link();
    Staggered dirac(problem.links, {kMass, problem.hop_options(recon)});
    const Field<T> out(z.geometry(), z.shape(), "output");
    operator_in<T>(dirac.schur()).apply(out, copy_of<T>(z), Dagger::no);
    BenchValues details;
    const Timing timing = time(kPrecisionOf<T>, dirac.schur(), z, details);
    BenchResult result =
        problem.result(name, kPrecisionOf<T>, reals, timing, relative_error(out, expected));
    result.details.insert(result.details.end(), details.begin(), details.end());
    return result;
  });
}

}  // namespace

std::vector<BenchResult> bench_hisq(const Communicator& communicator,
                                    const BenchSettings& settings) {
  const HisqProblem problem(communicator, settings);
  const Field<double> expected = problem.plain_hop(problem.source).odd();
  return problem.for_each_variant(
      {Recon::whole, Recon::two_rows_and_phase, Recon::eight_and_phase},
      [&](auto stored, Recon recon) {
        using T = decltype(stored);
        StaggeredHop<T> hop(problem.links, problem.hop_options(recon));
        const Field<T> in = copy_of<T>(problem.source.even());
        const Field<T> out(problem.geometry(), expected.shape(), "output");
        const Timing timing = time_calls(communicator, [&] { hop.apply(out, in); });
        return problem.result("hisq", kPrecisionOf<T>, hop.reals_per_link(), timing,
                              relative_error(out, expected));
      });
}

std::vector<BenchResult> bench_hisq_cg(const Communicator& communicator,
                                       const BenchSettings& settings) {
  return with_schur("hisq-cg", {communicator, settings},
                    [](Precision precision, MixedOperator& m, const Field<double>& z,
                       BenchValues& /*details*/) { return time_cg_iteration(m, precision, z); });
}

std::vector<BenchResult> bench_hisq_multishift(const Communicator& communicator,
                                               const BenchSettings& settings) {
  BenchSettings chosen = settings;
  auto& precisions = chosen.precisions;
  if (precisions.empty()) precisions = {Precision::float64, Precision::float32};
  // With half precision, the iterations that the shifts share are in single.
  std::replace(precisions.begin(), precisions.end(), Precision::fixed16, Precision::float32);
  precisions.erase(std::unique(precisions.begin(), precisions.end()), precisions.end());
  Scalars shifts;
  for (int i = 1; i <= kShifts; ++i) shifts.push_back(i * kShiftSpacing);
  return with_schur(
      "hisq-multishift", {communicator, chosen},
      [&](Precision precision, MixedOperator& m, const Field<double>& z, BenchValues& details) {
        const MultiShiftTiming result = time_multi_shift_iteration(m, precision, z, shifts);
        details = {{"shifts", std::int64_t{kShifts}}, {"active_shifts", result.active_shifts}};
        return result.timing;
      });
}

}  // namespace latko::detail
