#include <latko/core/execution_space.hpp>

#include <latko/core/error.hpp>
#include <latko/core/profile.hpp>

#include "device_api.hpp"

namespace latko {
namespace {

/// It must end before Kokkos does, so a hook owns it, and not a static object.
const detail::ExecutionSpace* given_space = nullptr;

void forget_given_space() {
  delete given_space;
  given_space = nullptr;
}

}  // namespace

detail::ExecutionSpace detail::kernel_space() {
  return given_space != nullptr ? *given_space : ExecutionSpace();
}

void set_execution_space(const Kokkos::DefaultExecutionSpace& instance) {
  detail::require(Kokkos::is_initialized(), "start Kokkos before giving latko an instance");
  static bool has_hook = false;
  if (!has_hook) Kokkos::push_finalize_hook(forget_given_space);
  has_hook = true;
  reset_execution_space();
  given_space = new detail::ExecutionSpace(instance);
}

void reset_execution_space() {
  if (!Kokkos::is_initialized()) return;
  synchronize();
  forget_given_space();
}

void set_stream(void* stream) {
  if (stream == nullptr) return reset_execution_space();
  detail::require(Kokkos::is_initialized(), "make a Runtime before giving latko a stream");
  detail::device::adopt_stream(stream);
}

void detail::follow_application(bool is_on_device) {
  if (given_space == nullptr) {
    Kokkos::fence();
  } else if (!is_on_device) {
    given_space->fence();
  }
}

}  // namespace latko
