// The few calls that Kokkos does not offer on every release: streams, events and device queries.
// On a CPU, kernels and copies finish before they return, and these have nothing to order.
#pragma once

#include <cstddef>
#include <string>

#include <latko/core/detail/device/toolkit_check.hpp>

namespace latko::detail::device {

using Stream = void*;
using Event = void*;
using Timer = void*;

/// The number of GPUs, or zero in a CPU build. A GPU build that finds none throws.
int count();
std::string name();
double free_bytes();
GpuSoftware software();
bool can_reach(const void* address);
/// For the groups of a kernel that are resident together. The rest is left to the L1 cache.
void set_shared_carveout(const void* kernel, int bytes);

Stream kernel_stream();
Stream create_stream();
Event create_event();
void destroy(Stream stream, Event event) noexcept;

void copy(Stream stream, void* target, const void* source, std::size_t bytes);
void wait(Stream stream);
bool is_idle(Stream stream);
/// Later work on `second` waits for the work now on `first`.
void order(Stream first, Stream second, Event event);

Timer create_timer();
void destroy_timer(Timer timer) noexcept;
/// The timer takes the device's time once the work now on `stream` is done.
void mark(Stream stream, Timer timer);
bool has_passed(Timer timer);
/// Waits for the second.
double seconds_between(Timer first, Timer second);

}  // namespace latko::detail::device
