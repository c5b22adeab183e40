#pragma once

#include <vector>

#include <latko/core/gauge_field.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko {

/// Throws an InputError unless each side is from 1 to the lattice's extent, in space its shortest.
void check_wilson_loops(const GaugeField& gauge, int most_r, int most_t);

/// Entry [r − 1][t − 1] is Re tr / N of the rectangle with r links in space and t in time, averaged
/// over sites and the three spatial directions. Each entry costs one pass over the lattice, and the
/// work fields are as large as three gauge fields.
std::vector<Scalars> wilson_loops(const GaugeField& gauge, int most_r, int most_t);

}  // namespace latko
