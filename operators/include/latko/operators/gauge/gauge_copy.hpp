#pragma once

#include <latko/core/gauge_field.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko {

/// A new field with the same links. Copying a GaugeField itself only shares them.
inline GaugeField copy_of(const GaugeField& gauge) {
  GaugeField other(gauge.geometry(), gauge.kind());
  copy(other.links(), gauge.links());
  return other;
}

}  // namespace latko
