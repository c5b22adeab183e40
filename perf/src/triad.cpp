#include <latko/core/detail/buffer.hpp>
#include <latko/core/detail/field_access.hpp>
#include <latko/core/launch.hpp>
#include <latko/perf/benchmark.hpp>

#include "timing.hpp"

namespace latko {
namespace {

// As wide as the accesses of a field.
constexpr int kLength =
    (kOnGpu ? detail::kPackBytes : kVectorBytes) / static_cast<int>(sizeof(double));
using Block = detail::Pack<double, kLength>;

// Of one array: far more than any cache.
constexpr std::size_t kBytes = std::size_t{kOnGpu ? 1024 : 256} << 20U;
constexpr int kBlocks = kBytes / sizeof(Block);

}  // namespace

double measure_triad(const Communicator& communicator) {
  const detail::Buffer buffer(communicator, "triad", 3 * kBytes);
  auto* a = buffer.data<Block>();
  Block* b = a + kBlocks;
  Block* c = b + kBlocks;
  launch(
      {"triad fill"}, 2 * kBlocks, LATKO_LAMBDA(int i) {
        for (int k = 0; k < kLength; ++k) b[i].values[k] = 1.0 / (i + k + 1);
      });
  const auto triad = LATKO_LAMBDA(int i) {
    Block sum = b[i];
    const Block other = c[i];
    for (int k = 0; k < kLength; ++k) sum.values[k] += 3 * other.values[k];
    a[i] = sum;
  };
  const detail::Timing timing = detail::time_calls(communicator, [&] {
    launch({"triad", 2.0 * kBlocks * kLength, 3.0 * kBytes, {LaunchShape::kLargest}}, kBlocks,
           triad);
  });
  return timing.bytes / timing.seconds;
}

}  // namespace latko
