// The two averages by which gauge files are identified and checked.
#pragma once

#include <latko/core/gauge_field.hpp>

namespace latko {

/// Re tr / N of the 1×1 loop, averaged over sites and the six planes.
double plaquette(const GaugeField& gauge);

/// Re tr U_μ(x) / N, averaged over all links.
double link_trace(const GaugeField& gauge);

}  // namespace latko
