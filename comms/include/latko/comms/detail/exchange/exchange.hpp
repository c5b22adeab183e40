// Sends the contents of one device buffer to other ranks, and receives into another.
#pragma once

#include <vector>

#include <latko/core/detail/device/buffer.hpp>
#include <latko/core/detail/device/ipc_path.hpp>
#include <latko/core/detail/device/transfer.hpp>
#include <latko/core/device/halo_path.hpp>

namespace latko::detail {

/// Messages lie end to end in their buffer. Those between two ranks pair up in the order listed.
struct Message {
  int peer;
  std::size_t bytes;
};

struct ExchangeBuffers {
  Buffer send;
  Buffer receive;
  // Pinned, for the staged path:
  Buffer host_send;
  Buffer host_receive;
};

std::size_t total_bytes(const std::vector<Message>& messages);

/// Use: `plan`, a kernel that fills the send buffer, `start`, kernels to overlap with the transfer,
/// `finish`, kernels that read the receive buffer. All are collective.
///
/// A message from a rank to itself is a device copy. Only a single rank that is told to stage sends
/// it through the host and MPI, so that this path can be tested without a second one.
class Exchange {
 public:
  /// `path` is as routes_of wants it.
  Exchange(Communicator communicator, HaloPath path);
  /// The caller keeps the routes' IpcPath alive.
  Exchange(Communicator communicator, const Routes& routes);

  /// Whether any of these messages goes through pinned host memory.
  bool stages(const std::vector<Message>& messages) const;

  /// The buffers grow to the largest plan seen. Where the totals differ among the ranks, all must
  /// give the same `capacity`, which none exceeds.
  void plan(const std::vector<Message>& sends, const std::vector<Message>& receives,
            std::size_t capacity = 0);
  /// The same on the caller's buffers.
  void plan(const std::vector<Message>& sends, const std::vector<Message>& receives,
            const ExchangeBuffers& buffers);

  template <class T>
  T* send_buffer() const {
    return buffers_.send.data<T>();
  }
  template <class T>
  T* receive_buffer() const {
    return buffers_.receive.data<T>();
  }

  void start();
  void finish();

 private:
  bool is_for_peer(const Message& message) const;
  bool is_own_copy(const Message& message) const;
  bool uses_mpi(const Message& message) const;
  bool any_uses_mpi(const std::vector<Message>& messages) const;
  void copy_to_self() const;
  void stage(Route route, const Buffer& target, const Buffer& source,
             const std::vector<Message>& messages) const;
  void post();
  void move_to_peers();

  Communicator communicator_;
  Routes routes_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  std::vector<MPI_Request> requests_;
  std::vector<Parcel> outgoing_;
  std::vector<Parcel> incoming_;
  ExchangeBuffers buffers_;
  TransferQueue queue_;
};

}  // namespace latko::detail
