// The Kokkos instance that latko works on. Code that includes this header links Kokkos::kokkos.
#pragma once

#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/device/stream.hpp>

namespace latko {

/// Puts all of latko's later kernels and copies on the application's instance, in order with the
/// application's own work there. The calls that take Views then fence no other instance. It waits
/// for latko's earlier work, and holds for the whole process until reset_execution_space().
void set_execution_space(const Kokkos::DefaultExecutionSpace& instance);

/// The application's instance, or else Kokkos's default one.
inline Kokkos::DefaultExecutionSpace execution_space() { return detail::kernel_space(); }

namespace detail {

/// Makes latko's next work follow the application's on a View. That is its work on all instances,
/// unless it has named one.
void follow_application(bool is_on_device);

}  // namespace detail
}  // namespace latko
