#include <latko/perf/benchmark.hpp>

#include <latko/core/error.hpp>
#include <latko/core/profiler.hpp>

#include "cases/bench_cases.hpp"

namespace latko {
namespace {

struct BenchCase {
  const char* name;
  detail::BenchFunction* run;
};

constexpr BenchCase kCases[] = {
    {"wilson", detail::bench_wilson},
    {"halo", detail::bench_halo},
    {"clover-schur", detail::bench_clover_schur},
    {"multigrid", detail::bench_multigrid},
    {"mobius", detail::bench_mobius},
    {"mobius-schur", detail::bench_mobius_schur},
    {"mobius-cg", detail::bench_mobius_cg},
    {"hisq", detail::bench_hisq},
    {"hisq-cg", detail::bench_hisq_cg},
    {"hisq-multishift", detail::bench_hisq_multishift},
    {"fat-link", detail::bench_fat_link},
    {"unitarize", detail::bench_unitarize},
    {"flow", detail::bench_flow},
    {"gauge-force", detail::bench_gauge_force},
    {"fermion-force", detail::bench_fermion_force},
    {"hisq-force", detail::bench_hisq_force},
    {"hmc", detail::bench_hmc},
    {"split-grid", detail::bench_split_grid},
    {"block-multiply", detail::bench_block_multiply},
    {"profiler", detail::bench_profiler},
};

}  // namespace

std::vector<std::string> benchmark_names() {
  std::vector<std::string> names;
  for (const BenchCase& entry : kCases) names.emplace_back(entry.name);
  return names;
}

std::vector<BenchResult> run_benchmark(const std::string& name, const Communicator& communicator,
                                       const BenchSettings& settings) {
  for (const BenchCase& entry : kCases) {
    if (name != entry.name) continue;
    const Region region(name);
    return entry.run(communicator, settings);
  }
  throw InputError(detail::formatted("there is no benchmark '{}'", name));
}

}  // namespace latko
