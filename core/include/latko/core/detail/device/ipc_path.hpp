// Moves messages from device to device within a node, whatever MPI can do.
//
// Each process has one mailbox in device memory, which the node's other ranks map, with a slot for
// each of them. A sender fills the receiver's slot, and the receiver copies it out. MPI carries
// only the two empty notices that say so. A message that is longer than a slot takes several
// rounds.
//
// The buffers themselves are not mapped, because their owner could free them only after all other
// ranks had let go of them.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <latko/core/communicator.hpp>
#include <latko/core/detail/device/transfer.hpp>

namespace latko::detail {

/// What another process needs to map device memory.
using MemoryHandle = std::array<char, 64>;

/// How a rank comes by the mailboxes. Both functions may throw an Error.
struct Mailboxes {
  std::size_t bytes;
  std::function<std::byte*(MemoryHandle& handle)> own;
  std::function<std::byte*(const MemoryHandle& handle)> map;
};

/// Those of the device, which are made and mapped once in a process.
Mailboxes device_mailboxes();

/// A message in device memory.
struct Parcel {
  int peer;
  std::byte* data;
  std::size_t bytes;
};

class IpcPath {
 public:
  /// Links the pairs of ranks that can read a known pattern in each other's mailboxes. Collective.
  IpcPath(const Communicator& communicator, const Mailboxes& mailboxes);

  bool reaches(int rank) const;
  int links() const { return static_cast<int>(links_.size()); }
  /// Why this rank cannot read the mailbox of one on its node, or an empty text.
  const std::string& fault() const { return fault_; }

  /// Follows the work on `queue`, and returns when the parcels have arrived and the mailbox is free
  /// again. Those between two ranks pair up in the order listed. Their ranks call it together.
  void move(const Communicator& communicator, const TransferQueue& queue,
            const std::vector<Parcel>& sends, const std::vector<Parcel>& receives);

 private:
  struct Link {
    int rank;
    std::byte* outgoing;  // its slot in this rank's mailbox
    std::byte* incoming;  // this rank's slot in its mailbox
    bool sends = false;   // in the current round
    bool receives = false;
  };

  void tell(const Communicator& communicator, int tag, bool Link::*to, bool Link::*from);

  std::vector<Link> links_;
  std::size_t slot_bytes_ = 0;
  std::string fault_;
  std::vector<MPI_Request> requests_;
};

}  // namespace latko::detail
