#pragma once

#include <latko/comms/detail/exchange/exchange.hpp>
#include <latko/core/block_matrix.hpp>

namespace latko::detail {

/// One Exchange, on buffers from a workspace. Making it allocates them, and is not collective.
class BlockExchange {
 public:
  BlockExchange(const BlockGrid& grid, const Workspace& space, const std::vector<Message>& sends,
                const std::vector<Message>& receives);

  template <class T>
  T* outgoing() const {
    return send_.as<T>().data();
  }
  /// Filled once `finish` has returned.
  template <class T>
  Pooled<T> incoming() const {
    return receive_.as<T>();
  }

  void start() { exchange_->start(); }
  void finish();

 private:
  bool is_on_host_;
  Pooled<std::byte> send_;
  Pooled<std::byte> receive_;
  Pooled<std::byte> host_send_;
  Pooled<std::byte> host_receive_;
  std::unique_ptr<Exchange> exchange_;
};

}  // namespace latko::detail
