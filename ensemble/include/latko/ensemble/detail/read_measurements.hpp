#pragma once

#include <latko/ensemble/detail/run_table.hpp>
#include <latko/ensemble/measurement.hpp>

namespace latko::detail {

/// The [[measure]] tables of a file. Those of a Markov chain also take the key `every`.
Measurements read_measurements(const RunTable& file, bool is_for_chain);

}  // namespace latko::detail
