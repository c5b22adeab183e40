// The one path for copies between host and device. Each is counted in the profile, in CPU builds
// too, so that a test without a GPU can see a stray copy.
#pragma once

#include <cstddef>

#include <latko/core/profile.hpp>

namespace latko::detail {

using Route = CopyRoute;

/// Throws an InputError unless a kernel can reach an application's array.
void require_on_device(const void* array);

/// Copies after the kernels launched so far, and returns when the copy is done.
void copy_bytes(Route route, void* target, const void* source, std::size_t bytes);

/// Copies that run beside kernels.
class TransferQueue {
 public:
  TransferQueue();
  TransferQueue(const TransferQueue&) = delete;
  TransferQueue& operator=(const TransferQueue&) = delete;
  ~TransferQueue();

  /// Later copies, and `wait`, follow the kernels launched so far.
  void follow_kernels() const;
  void copy(Route route, void* target, const void* source, std::size_t bytes) const;
  /// Later kernels follow the copies queued so far.
  void precede_kernels() const;
  void wait() const;

 private:
  void* stream_;
  void* event_;
};

}  // namespace latko::detail
