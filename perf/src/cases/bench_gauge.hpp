#pragma once

#include <latko/core/gauge_field.hpp>
#include <latko/perf/benchmark.hpp>

namespace latko::detail {

/// The field that the settings name. Without a size from them or a file, each extent is
/// `usual_extent`.
GaugeField bench_gauge(const Communicator& communicator, const BenchSettings& settings,
                       int usual_extent);

}  // namespace latko::detail
