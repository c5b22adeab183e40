// openQCD stores only odd sites, with t slowest, then x and y, and z fastest. Each has U_μ(x) and
// U_μ(x − μ) for μ = t, x, y, z. In a *paired* field an odd site has its own links, and the even
// site that shares its z / 2 has the four that arrive at it. A rank then reads only its own part.
#pragma once

#include <latko/core/gauge_field.hpp>

namespace latko::detail {

Field<double> paired_copy(const Field<double>& links);
void unpair(const Field<double>& links);

}  // namespace latko::detail
