// The few calls that Kokkos does not offer on every release: streams, events and device queries.
// On a CPU, kernels and copies finish before they return, and these have nothing to order.
#pragma once

#include <cstddef>
#include <string>

namespace latko::detail::device {

using Stream = void*;
using Event = void*;

/// The number of GPUs, or zero in a CPU build. A GPU build that finds none throws.
int count();
std::string name();
double free_bytes();

Stream kernel_stream();
Stream create_stream();
Event create_event();
void destroy(Stream stream, Event event) noexcept;

void copy(Stream stream, void* target, const void* source, std::size_t bytes);
void wait(Stream stream);
/// Later work on `second` waits for the work now on `first`.
void order(Stream first, Stream second, Event event);

}  // namespace latko::detail::device
