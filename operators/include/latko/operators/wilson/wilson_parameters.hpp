#pragma once

#include <latko/operators/hop/hop_options.hpp>

namespace latko {

struct WilsonParameters {
  double mass = 0;
  double csw = 0;  ///< the clover coefficient
  HopOptions hop = {};
  double mu = 0;   ///< the twisted mass, which adds i μ γ5
  double c_f = 1;  ///< adds c_f − 1 on the slices next to open boundaries
};

}  // namespace latko
