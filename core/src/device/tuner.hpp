#pragma once

#include <latko/core/device/kernel_info.hpp>

namespace latko::detail::tuner {

/// The shape for the kernel's next launch. Only add_trial changes it.
LaunchShape shape_for(const KernelInfo& kernel);

/// Announces a launch. Returns whether it tries a candidate, and so must be timed.
bool is_trial(const KernelInfo& kernel);

/// Whether the launch that was announced has taken its shape from the tuner.
bool has_shaped(const KernelInfo& kernel);

void add_trial(const KernelInfo& kernel, double seconds);

/// Adds the new choices to the cache file. A failure costs only a new tuning.
void save() noexcept;

/// Frees all that it holds.
void forget() noexcept;

}  // namespace latko::detail::tuner
