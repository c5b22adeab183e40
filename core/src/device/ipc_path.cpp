#include <latko/core/detail/device/ipc_path.hpp>

#include <algorithm>
#include <cstdint>
#include <map>

#include <latko/core/detail/runtime/observer.hpp>
#include <latko/core/error.hpp>

#include "device_api.hpp"
#include "system/placement.hpp"

namespace latko::detail {
namespace {

// Tag 0 is for the messages that MPI carries.
constexpr int kFilledTag = 1;
constexpr int kEmptiedTag = 2;

constexpr std::size_t kSlotAlignment = 256;

struct Offer {
  MemoryHandle handle{};
  int rank = 0;
  int exists = 0;
};

using TestPattern = std::array<std::uint64_t, kSlotAlignment / sizeof(std::uint64_t)>;

TestPattern pattern_for(int rank, int trial) {
  TestPattern pattern{};
  std::uint64_t number = (2 * static_cast<std::uint64_t>(rank) + trial) * pattern.size();
  for (std::uint64_t& word : pattern) word = ++number * 0x9E3779B97F4A7C15U;
  return pattern;
}

/// It is not counted in the profile.
void copy_pattern(CopyRoute route, void* target, const void* source) {
  device::copy(device::kernel_stream(), route, target, source, sizeof(TestPattern));
  synchronize();
}

/// The mailboxes of a node's ranks, as one of them sees them. Those that fail are null.
class NodeMailboxes {
 public:
  NodeMailboxes(const Communicator& node, int rank, const Mailboxes& mailboxes)
      : offers(node.size()), boxes(node.size()), self_(node.rank()) {
    Offer offer{{}, rank, 0};
    offers[self_] = offer;
    attempt(self_, [&] { boxes[self_] = mailboxes.own(offer.handle); });
    offer.exists = boxes[self_] != nullptr ? 1 : 0;
    offers = gather_from(node, offer);
    for (int i = 0; i < node.size(); ++i) {
      if (i != self_ && offer.exists != 0 && offers[i].exists != 0)
        attempt(i, [&] { boxes[i] = mailboxes.map(offers[i].handle); });
    }
    // The second pattern shows whether a cache still holds the first.
    for (const int trial : {0, 1}) try_pattern(node, mailboxes.bytes - sizeof(TestPattern), trial);
    keep_mutual(node);
  }

  std::vector<Offer> offers;
  std::vector<std::byte*> boxes;
  std::string fault;

 private:
  void attempt(int box, const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      boxes[box] = nullptr;
      if (fault.empty())
        fault =
            formatted("the memory of rank {} cannot be read: {}", offers[box].rank, error.what());
    }
  }

  /// It lies at the end of each mailbox, and is copied as a message is, here to the start.
  void try_pattern(const Communicator& node, std::size_t place, int trial) {
    TestPattern pattern = pattern_for(offers[self_].rank, trial);
    if (boxes[self_] != nullptr) {
      attempt(self_,
              [&] { copy_pattern(CopyRoute::host_to_device, boxes[self_] + place, &pattern); });
    }
    node.barrier();
    for (int i = 0; i < node.size(); ++i) {
      if (i == self_ || boxes[i] == nullptr || boxes[self_] == nullptr) continue;
      attempt(i, [&] {
        copy_pattern(CopyRoute::device_to_device, boxes[self_], boxes[i] + place);
        copy_pattern(CopyRoute::device_to_host, &pattern, boxes[self_]);
        if (pattern != pattern_for(offers[i].rank, trial))
          throw Error("a test pattern came back wrong");
      });
    }
    node.barrier();
  }

  void keep_mutual(const Communicator& node) {
    std::vector<int> reads(node.size());
    std::vector<int> is_read(node.size());
    for (int i = 0; i < node.size(); ++i)
      reads[i] = boxes[i] != nullptr && boxes[self_] != nullptr ? 1 : 0;
    check_mpi(MPI_Alltoall(reads.data(), 1, MPI_INT, is_read.data(), 1, MPI_INT, node.handle()),
              "MPI_Alltoall");
    for (int i = 0; i < node.size(); ++i) {
      if (reads[i] == 0 || is_read[i] == 0) boxes[i] = nullptr;
    }
  }

  int self_;
};

/// The parcels of a peer lie end to end. Calls `copy(data, place in the slot, bytes)` for the parts
/// of them that fall in a slot's length from `first` on, and returns whether there are any.
template <class Copy>
bool for_each_part(const std::vector<Parcel>& parcels, int peer, std::size_t first,
                   std::size_t slot_bytes, const Copy& copy) {
  std::size_t start = 0;
  for (const Parcel& parcel : parcels) {
    if (parcel.peer != peer) continue;
    const std::size_t begin = std::max(start, first);
    const std::size_t end = std::min(start + parcel.bytes, first + slot_bytes);
    if (begin < end) copy(parcel.data + (begin - start), begin - first, end - begin);
    start += parcel.bytes;
  }
  return start > first;
}

}  // namespace

Mailboxes device_mailboxes() {
  constexpr std::size_t kBytes = std::size_t{64} << 20U;
  const auto own = [](MemoryHandle& handle) {
    static MemoryHandle shared{};
    static std::byte* const data = device::allocate_shared(kBytes, shared);
    handle = shared;
    return data;
  };
  const auto map = [](const MemoryHandle& handle) {
    static std::map<MemoryHandle, std::byte*> mapped;
    std::byte*& data = mapped[handle];
    if (data == nullptr) data = device::map_shared(handle, kBytes);
    return data;
  };
  return {kBytes, own, map};
}

IpcPath::IpcPath(const Communicator& communicator, const Mailboxes& mailboxes) {
  const Communicator node = communicator.node();
  if (node.size() == 1) return;
  slot_bytes_ = mailboxes.bytes / (node.size() - 1) / kSlotAlignment * kSlotAlignment;
  const NodeMailboxes found(node, communicator.rank(), mailboxes);
  fault_ = found.fault;
  const auto slot = [&](int owner, int reader) {
    return found.boxes[owner] + (reader < owner ? reader : reader - 1) * slot_bytes_;
  };
  for (int i = 0; i < node.size(); ++i) {
    if (i != node.rank() && found.boxes[i] != nullptr)
      links_.push_back({found.offers[i].rank, slot(node.rank(), i), slot(i, node.rank())});
  }
  requests_.reserve(2 * links_.size());
}

bool IpcPath::reaches(int rank) const {
  return std::any_of(links_.begin(), links_.end(),
                     [&](const Link& link) { return link.rank == rank; });
}

void IpcPath::tell(const Communicator& communicator, int tag, bool Link::*to, bool Link::*from) {
  requests_.clear();
  for (const Link& link : links_) {
    if (link.*from) {
      check_mpi(MPI_Irecv(nullptr, 0, MPI_BYTE, link.rank, tag, communicator.handle(),
                          &requests_.emplace_back()),
                "MPI_Irecv");
    }
    if (link.*to) {
      check_mpi(MPI_Isend(nullptr, 0, MPI_BYTE, link.rank, tag, communicator.handle(),
                          &requests_.emplace_back()),
                "MPI_Isend");
    }
  }
  const MpiWait wait;
  check_mpi(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
            "a halo exchange");
  mutable_profile().messages.seconds += wait.seconds();
}

void IpcPath::move(const Communicator& communicator, const TransferQueue& queue,
                   const std::vector<Parcel>& sends, const std::vector<Parcel>& receives) {
  for (std::size_t first = 0;; first += slot_bytes_) {
    bool has_work = false;
    for (Link& link : links_) {
      link.sends =
          for_each_part(sends, link.rank, first, slot_bytes_,
                        [&](const std::byte* data, std::size_t place, std::size_t bytes) {
                          queue.copy(Route::device_to_device, link.outgoing + place, data, bytes);
                        });
      link.receives = for_each_part(receives, link.rank, first, slot_bytes_, [](auto...) {});
      has_work = has_work || link.sends || link.receives;
    }
    if (!has_work) return;
    queue.wait();
    tell(communicator, kFilledTag, &Link::sends, &Link::receives);
    for (const Link& link : links_) {
      for_each_part(receives, link.rank, first, slot_bytes_,
                    [&](std::byte* data, std::size_t place, std::size_t bytes) {
                      queue.copy(Route::device_to_device, data, link.incoming + place, bytes);
                    });
    }
    queue.wait();
    tell(communicator, kEmptiedTag, &Link::receives, &Link::sends);
  }
}

}  // namespace latko::detail
