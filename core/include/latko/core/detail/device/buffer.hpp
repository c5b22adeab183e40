#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <latko/core/communicator.hpp>

namespace latko::detail {

enum class Memory { device, pinned_host };

/// Shares a labelled, zeroed array of bytes, without its users having to include Kokkos.
class Buffer {
 public:
  Buffer() = default;

  /// Collective: if one rank runs out of memory, all throw.
  Buffer(const Communicator& communicator, const std::string& label, std::size_t bytes,
         Memory memory = Memory::device);

  std::size_t bytes() const { return bytes_; }

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(data_.get());
  }

 private:
  std::shared_ptr<void> data_;
  std::size_t bytes_ = 0;
};

}  // namespace latko::detail
