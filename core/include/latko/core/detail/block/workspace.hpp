#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <latko/core/detail/device/buffer.hpp>
#include <latko/core/detail/device/tile.hpp>
#include <latko/core/detail/device/transfer.hpp>

namespace latko::detail {

/// A shared array that goes back to its workspace when its last handle is gone.
template <class T>
class Pooled {
 public:
  Pooled() = default;
  explicit Pooled(std::shared_ptr<const Buffer> buffer) : buffer_(std::move(buffer)) {}

  T* data() const { return buffer_ ? buffer_->data<T>() : nullptr; }
  const Buffer& buffer() const { return *buffer_; }
  bool is_shared() const { return buffer_.use_count() > 1; }

  template <class Other>
  Pooled<Other> as() const {
    return Pooled<Other>(buffer_);
  }

 private:
  std::shared_ptr<const Buffer> buffer_;
};

/// A place where arrays live and kernels run: the device, or by choice the host. It keeps the
/// arrays that come back, so that an iteration whose sizes have settled allocates nothing. Copies
/// share the pool, and nothing here is collective.
class Workspace {
 public:
  /// A kernel may read this far past the end of an array.
  static constexpr std::size_t kSlackBytes = 256;

  Workspace(const Communicator& alone, Memory memory);

  bool is_host() const { return memory_ == Memory::pinned_host; }
  bool is_gpu() const { return kOnGpu && !is_host(); }
  bool runs_gpu_code() const { return is_gpu() || kImitatesGpu; }

  /// Its content is arbitrary.
  template <class T>
  Pooled<T> array(const char* label, std::int64_t count) const {
    return Pooled<T>(take(label, count * sizeof(T)));
  }

  /// A copy of an array in host memory, or in device memory.
  template <class T>
  Pooled<T> copy_of(const char* label, const T* source, std::int64_t count, Memory from) const {
    Pooled<T> copy = array<T>(label, count);
    transfer(copy.data(), memory_, source, from, count * sizeof(T));
    return copy;
  }

  template <class T>
  std::vector<T> fetch(const T* source, std::int64_t count) const {
    std::vector<T> copy(count);
    transfer(copy.data(), Memory::pinned_host, source, memory_, count * sizeof(T));
    return copy;
  }

  Memory memory() const { return memory_; }

  /// Frees the arrays that are not in use.
  void release() const;

  /// Any host memory counts as Memory::pinned_host here.
  static void transfer(void* target, Memory to, const void* source, Memory from, std::size_t bytes);

 private:
  class Pool;
  std::shared_ptr<const Buffer> take(const char* label, std::size_t bytes) const;

  std::shared_ptr<Pool> pool_;
  Memory memory_;
};

}  // namespace latko::detail
