// The calls of call_cost.py, from C++. Usage: latko_call_cost GAUGE_FILE

#include <algorithm>
#include <cmath>
#include <cstdio>

#include <latko/core/runtime.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/operators/action.hpp>
#include <latko/operators/propagator.hpp>
#include <latko/solvers/solve.hpp>

namespace {

/// The best of 20 rounds.
template <class Call>
void print_time(const char* name, int calls, const Call& call) {
  double best = HUGE_VAL;
  for (int round = 0; round < 20; ++round) {
    const latko::Stopwatch watch;
    for (int i = 0; i < calls; ++i) call();
    best = std::min(best, watch.seconds() / calls);
  }
  std::printf("%-8s %10.2f us\n", name, 1e6 * best);
}

}  // namespace

int main(int argc, char** argv) try {
  const latko::Runtime runtime(argc, argv);
  latko::detail::require(argc == 2, "usage: latko_call_cost GAUGE_FILE");
  const auto dirac = make_dirac(read_gauge(argv[1], runtime.world()),
                                latko::Action({{"action", "clover"}, {"mass", 0.1}, {"csw", 1.5}}));
  const latko::Field<double> sources(dirac->geometry(), dirac->shape(12));
  set_point_sources(sources, {0, 0, 0, 0});
  const latko::Field<double> one = sources.vector(0);
  latko::Solver solver(*dirac, 12);
  print_time("norm2", 1000, [&] { norm2(one); });
  print_time("pion", 1000, [&] { pion_correlator(one); });
  print_time("solve", 1, [&] { solver.solve(sources); });
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 1;
}
