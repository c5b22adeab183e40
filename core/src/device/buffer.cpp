#include <latko/core/detail/device/buffer.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include <latko/core/error.hpp>
#include <latko/core/launch.hpp>
#include <latko/core/profile.hpp>

#include "device_api.hpp"
#include "system/host_facts.hpp"

namespace latko::detail {
namespace {

struct alignas(16) Word {
  std::uint64_t low;
  std::uint64_t high;
};

/// Memory that is not a View's is reported to Kokkos's tools as if it were.
template <class Space>
std::shared_ptr<void> labelled_memory(const std::string& label, std::size_t words, Memory memory) {
  const std::size_t bytes = words * sizeof(Word);
  if (auto own = bytes > 0 ? device::allocate_without_kokkos(memory, bytes) : nullptr) {
    const auto space = Kokkos::Profiling::make_space_handle(Space::name());
    Kokkos::Profiling::allocateData(space, label, own.get(), bytes);
    return {own.get(), [own, space, label, bytes](void* data) {
              Kokkos::Profiling::deallocateData(space, label, data, bytes);
            }};
  }
  const auto view = std::make_shared<Kokkos::View<Word*, Space>>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, label), words);
  return {view, view->data()};
}

struct Allocation {
  Communicator keeps_kokkos_alive;
  std::shared_ptr<void> data;
  std::int64_t counted_bytes;

  Allocation(Communicator communicator, const std::string& label, std::size_t words, Memory memory)
      : keeps_kokkos_alive(std::move(communicator)),
        data(memory == Memory::device ? labelled_memory<DeviceSpace>(label, words, memory)
                                      : labelled_memory<PinnedSpace>(label, words, memory)),
        counted_bytes(memory == Memory::device ? static_cast<std::int64_t>(words * sizeof(Word))
                                               : 0) {
    Profile& counters = mutable_profile();
    ++counters.allocations;
    counters.device_bytes += counted_bytes;
    counters.peak_device_bytes = std::max(counters.peak_device_bytes, counters.device_bytes);
  }
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { mutable_profile().device_bytes -= counted_bytes; }
};

/// Linux grants more memory than it has and kills the process that touches it, so ask first.
bool exceeds_host_memory(std::size_t bytes) {
  static const double limit = host_memory().limit;
  return static_cast<double>(bytes) + static_cast<double>(profile().device_bytes) > limit;
}

/// Stencils stride through memory, and would otherwise miss the TLB at nearly every step.
void request_huge_pages(void* data, std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (std::align(kHugePage, kHugePage, data, bytes) != nullptr) {
    madvise(data, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

/// By a kernel, so that on a CPU each page lands near the thread that will use it.
void zero_words(Word* data, std::size_t words) {
  constexpr std::size_t kMostPerLaunch = std::size_t{1} << 30U;
  for (std::size_t first = 0; first < words; first += kMostPerLaunch) {
    const std::size_t count = std::min(kMostPerLaunch, words - first);
    launch(
        {"clear", 0, static_cast<double>(count * sizeof(Word))}, static_cast<int>(count),
        LATKO_LAMBDA(int i) { data[first + i] = Word{}; });
  }
}

}  // namespace

Buffer::Buffer(const Communicator& communicator, const std::string& label, std::size_t bytes,
               Memory memory)
    : bytes_(bytes) {
  const std::size_t words = (bytes + sizeof(Word) - 1) / sizeof(Word);
  const bool on_device = memory == Memory::device;
  communicator.agree([&] {
    try {
      if (!kOnGpu && exceeds_host_memory(bytes)) throw std::bad_alloc();
      const auto allocation = std::make_shared<Allocation>(communicator, label, words, memory);
      data_ = {allocation, allocation->data.get()};
    } catch (const std::exception&) {
      throw InputError(
          formatted("out of memory: '{}' needs {} MB on top of the {} MB in use; use more ranks or "
                    "a smaller problem",
                    label, bytes / 1000000, profile().device_bytes / 1000000));
    }
  });
  if (!kOnGpu) request_huge_pages(data_.get(), bytes);
  if (on_device) {
    zero_words(data<Word>(), words);
  } else if (bytes > 0) {
    std::memset(data_.get(), 0, bytes);
  }
}

}  // namespace latko::detail
