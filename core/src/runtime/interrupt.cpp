#include <latko/core/detail/runtime/interrupt.hpp>

namespace latko::detail {
namespace {

bool (*interrupt_check)() = nullptr;

}  // namespace

void set_interrupt_check(bool (*is_wanted)()) { interrupt_check = is_wanted; }

void check_interrupt(const Communicator& ranks) {
  if (interrupt_check != nullptr && ranks.any(interrupt_check())) throw Interrupted();
}

}  // namespace latko::detail
