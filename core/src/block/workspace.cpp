#include <latko/core/detail/block/workspace.hpp>

#include <algorithm>
#include <cstring>
#include <list>

#include <latko/core/error.hpp>

namespace latko::detail {

class Workspace::Pool {
 public:
  Pool(Communicator alone, Memory memory) : alone_(std::move(alone)), memory_(memory) {}

  /// A list of one buffer. `give_back` splices it in, which allocates nothing and so cannot fail.
  std::list<Buffer> take(const char* label, std::size_t bytes) {
    auto best = idle_.end();
    for (auto buffer = idle_.begin(); buffer != idle_.end(); ++buffer) {
      const bool fits = buffer->bytes() >= bytes && buffer->bytes() <= 2 * bytes;
      if (fits && (best == idle_.end() || buffer->bytes() <= best->bytes())) best = buffer;
    }
    std::list<Buffer> taken;
    if (best == idle_.end()) {
      taken.push_back(allocate(label, bytes));
    } else {
      idle_bytes_ -= best->bytes();
      taken.splice(taken.end(), idle_, best);
    }
    used_bytes_ += taken.front().bytes();
    peak_bytes_ = std::max(peak_bytes_, used_bytes_);
    return taken;
  }

  void give_back(std::list<Buffer>& taken) {
    used_bytes_ -= taken.front().bytes();
    idle_bytes_ += taken.front().bytes();
    idle_.splice(idle_.end(), taken);
  }

  /// Frees the buffers that have been idle longest.
  void trim(std::size_t bytes_to_keep) {
    for (; idle_bytes_ > bytes_to_keep; idle_.pop_front()) idle_bytes_ -= idle_.front().bytes();
  }

 private:
  /// An eighth larger, to allow for growth. The pool holds at most twice its peak use.
  Buffer allocate(const char* label, std::size_t bytes) {
    constexpr std::size_t kMostRoom = std::size_t{1} << 28U;
    const std::size_t needed = used_bytes_ + bytes;
    trim(2 * std::max(peak_bytes_, needed) - needed);
    try {
      return {alone_, label, bytes + std::min(bytes / 8, kMostRoom), memory_};
    } catch (const InputError&) {
      trim(0);
      return {alone_, label, bytes, memory_};
    }
  }

  Communicator alone_;
  Memory memory_;
  std::list<Buffer> idle_;
  std::size_t idle_bytes_ = 0;
  std::size_t used_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

Workspace::Workspace(const Communicator& alone, Memory memory)
    : pool_(std::make_shared<Pool>(alone, memory)), memory_(memory) {}

std::shared_ptr<const Buffer> Workspace::take(const char* label, std::size_t bytes) const {
  constexpr std::size_t kSmallest = 4096;
  std::list<Buffer> taken = pool_->take(label, std::max(bytes + kSlackBytes, kSmallest));
  const Buffer* buffer = &taken.front();
  return {buffer, [pool = pool_, taken = std::move(taken)](const Buffer*) mutable {
            pool->give_back(taken);
          }};
}

void Workspace::release() const { pool_->trim(0); }

void Workspace::transfer(void* target, Memory to, const void* source, Memory from,
                         std::size_t bytes) {
  if (bytes == 0) return;
  if (from == Memory::device) {
    copy_bytes(to == Memory::device ? Route::device_to_device : Route::device_to_host, target,
               source, bytes);
  } else if (to == Memory::device) {
    copy_bytes(Route::host_to_device, target, source, bytes);
  } else {
    std::memcpy(target, source, bytes);
  }
}

}  // namespace latko::detail
