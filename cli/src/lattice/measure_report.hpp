// What latko measure prints, and puts in its JSON.
#pragma once

#include <latko/operators/gauge/flow.hpp>
#include <latko/operators/gauge/gauge_fixing.hpp>

#include "command.hpp"

namespace latko::cli {

/// The plaquette, the rectangle, the Polyakov loop and the topological charge.
void report_observables(Report& report, const GaugeField& gauge, bool by_slice);

void report_flow(Report& report, const FlowOptions& options, const FlowHistory& history);

void report_gauge_fixing(Report& report, GaugeCondition condition, const GaugeFixResult& result);

void report_wilson_loops(Report& report, const std::vector<Scalars>& loops);

}  // namespace latko::cli
