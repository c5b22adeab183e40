#pragma once

#include <latko/core/gauge_field.hpp>

namespace latko {

/// Means of Re tr R(U) / the dimension of R.
struct MeanCharacters {
  double plaquette;
  double link_trace;
};

/// Over all plaquettes and links, as in io/plaquette.hpp. Those that do not exist count as zeros.
MeanCharacters mean_characters(const GaugeField& gauge, Representation rep);

}  // namespace latko
