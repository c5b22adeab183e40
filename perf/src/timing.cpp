#include "timing.hpp"

#include <algorithm>
#include <array>

#include <latko/core/config.hpp>
#include <latko/core/profile.hpp>

namespace latko::detail {
namespace {

constexpr int kBatches = 11;
constexpr double kBatchSeconds = kOnGpu ? 0.02 : 0.08;

double time_batch(const Communicator& communicator, const std::function<void()>& call, int calls) {
  synchronize();
  communicator.barrier();
  const Stopwatch watch;
  for (int i = 0; i < calls; ++i) call();
  synchronize();
  return communicator.max(watch.seconds());
}

}  // namespace

Timing time_calls(const Communicator& communicator, const std::function<void()>& call) {
  call();
  const Profile before = profile();
  call();
  Timing timing{0, communicator.sum(profile().all_kernels.flops - before.all_kernels.flops),
                communicator.sum(profile().all_kernels.bytes - before.all_kernels.bytes),
                static_cast<double>(profile().messages.count - before.messages.count),
                static_cast<double>(profile().messages.bytes - before.messages.bytes)};

  int calls = 1;
  while (time_batch(communicator, call, calls) < kBatchSeconds / 2) calls *= 2;
  std::array<double, kBatches> seconds{};
  for (double& batch : seconds) batch = time_batch(communicator, call, calls) / calls;
  std::sort(seconds.begin(), seconds.end());
  timing.seconds = seconds[kBatches / 2];
  return timing;
}

}  // namespace latko::detail
