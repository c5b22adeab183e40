// The two averages by which gauge files are identified and checked.
#pragma once

#include <latko/core/gauge_field.hpp>

namespace latko {
namespace detail {
class Ghosts;
}

/// The mean of Re tr[ X_μ(x) X_ν(x+hμ) X_μ(x+hν)† X_ν(x)† ] / N, for any field X of `link_shape`
/// whose links span h sites. A caller that keeps `buffers` spares later calls their allocation.
double plaquette(const Field<double>& links, int span,
                 std::shared_ptr<detail::Ghosts> buffers = nullptr);

/// Re tr / N of the 1×1 loop, averaged over sites and the six planes.
inline double plaquette(const GaugeField& gauge) { return plaquette(gauge.links(), 1); }

/// Re tr U_μ(x) / N, averaged over all links.
double link_trace(const GaugeField& gauge);

}  // namespace latko
