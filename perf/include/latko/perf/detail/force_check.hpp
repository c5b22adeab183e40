#pragma once

#include <functional>

#include <latko/operators/force_target.hpp>

namespace latko::detail {

using ActionFunction = std::function<double(const GaugeField&)>;
using ForceFunction = std::function<void(const ForceTarget&, const GaugeField&)>;

/// How far a force is from the fourth-order difference of its action along random momenta, relative
/// to the usual size of that.
double force_error(const GaugeField& gauge, const ActionFunction& action,
                   const ForceFunction& force, double step);

}  // namespace latko::detail
