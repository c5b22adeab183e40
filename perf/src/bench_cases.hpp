#pragma once

#include <latko/perf/benchmark.hpp>

namespace latko::detail {

std::vector<BenchResult> bench_wilson(const Communicator& communicator,
                                      const BenchSettings& settings);
std::vector<BenchResult> bench_halo(const Communicator& communicator,
                                    const BenchSettings& settings);

}  // namespace latko::detail
