// What an application does with Kokkos.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace latko::test {

/// Through latko's launcher.
void launch_own_kernel(const char* label, double flops, double bytes);

/// A parallel_for, a parallel_reduce and a parallel_scan.
void launch_application_kernels(const std::string& label);
void launch_unnamed_kernel();
/// Whether a kernel of a million dependent steps is done when its parallel_for returns.
bool is_done_on_return();

/// Allocates that many doubles on the device, fills them, and copies them to the host.
void fill_and_fetch(const std::string& label, int count);

void in_kokkos_region(const std::string& name, const std::function<void()>& work);

/// What a Kokkos tool is told during `work`.
std::vector<std::string> calls_to_another_tool(const std::function<void()>& work);

}  // namespace latko::test
