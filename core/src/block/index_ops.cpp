// Scans and groupings of indices.

#include <latko/core/detail/block/block_pattern.hpp>
#include <latko/core/detail/block/team.hpp>

namespace latko::detail {
namespace {

struct alignas(16) Word {
  std::uint64_t halves[2];
};

struct RunningSum {
  using value_type = std::int64_t;
  std::int64_t* numbers;
  std::int64_t count;

  LATKO_INLINE void operator()(std::int64_t i, std::int64_t& sum, bool is_final) const {
    const std::int64_t number = i < count ? numbers[i] : 0;
    if (is_final) numbers[i] = sum;
    sum += number;
  }
};

template <class Space>
void scan(const Space& space, const KernelInfo& kernel, const RunningSum& functor) {
  const LaunchRecord record(kernel);
  Kokkos::parallel_scan(
      kernel.label,
      Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(space, 0, functor.count + 1),
      functor);
  record.finish();
}

/// Adds one to a counter that other threads share, and returns what it was.
LATKO_INLINE std::int64_t fetch_and_increment(std::int64_t* counter) {
  return static_cast<std::int64_t>(
      Kokkos::atomic_fetch_add(reinterpret_cast<unsigned long long*>(counter), 1ULL));
}

}  // namespace

void prefix_sum(const Workspace& space, std::int64_t* numbers, std::int64_t count) {
  const KernelInfo kernel{"sum up", 0, 16.0 * static_cast<double>(count)};
  if (space.is_gpu()) return scan(kernel_space(), kernel, {numbers, count});
  scan(host_space(), kernel, {numbers, count});
}

void set_zero_bytes(const Workspace& space, void* data, std::size_t bytes) {
  // Rounded up, into the slack of a pooled array.
  auto* const words = static_cast<Word*>(data);
  launch_in(
      space, {"clear", 0, static_cast<double>(bytes)},
      static_cast<std::int64_t>((bytes + sizeof(Word) - 1) / sizeof(Word)),
      LATKO_LAMBDA(std::int64_t i) { words[i] = Word{}; });
}

Buckets bucket(const Workspace& space, const int* key, std::int64_t count, int keys) {
  Buckets buckets{space.array<std::int64_t>("bucket starts", keys + 1),
                  space.array<std::int64_t>("bucket items", count)};
  const auto tickets = space.array<std::int64_t>("bucket tickets", count);
  std::int64_t* const start = buckets.start.data();
  std::int64_t* const item = buckets.item.data();
  std::int64_t* const ticket = tickets.data();
  set_zero_bytes(space, start, keys * sizeof(std::int64_t));
  launch_in(
      space, {"count keys"}, count,
      LATKO_LAMBDA(std::int64_t i) { ticket[i] = fetch_and_increment(start + key[i]); });
  prefix_sum(space, start, keys);
  launch_in(
      space, {"group by key"}, count,
      LATKO_LAMBDA(std::int64_t i) { item[start[key[i]] + ticket[i]] = i; });
  return buckets;
}

}  // namespace latko::detail
