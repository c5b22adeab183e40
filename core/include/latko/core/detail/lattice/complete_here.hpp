#pragma once

#include <latko/core/site_algebra.hpp>

namespace latko::detail {

/// Makes AMD's compiler finish a sum at this point. It would otherwise put a stencil's arithmetic
/// after all of its loads, and spill what they brought.
template <class Value>
LATKO_INLINE void complete_here([[maybe_unused]] Value& sum) {
#if defined(__HIP_DEVICE_COMPILE__)
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<Value>; ++i) asm volatile("" : "+v"(real_at(sum, i)));
#endif
}

}  // namespace latko::detail
