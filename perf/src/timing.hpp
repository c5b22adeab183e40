#pragma once

#include <functional>
#include <string_view>

#include <latko/core/communicator.hpp>
#include <latko/core/profile.hpp>

namespace latko::detail {

/// Of one call. Flops and bytes are those that its kernels declare, summed over the ranks.
struct Timing {
  double seconds;
  double flops;
  double bytes;
  double messages_per_rank;
  double message_bytes_per_rank;
};

/// The work from its making on, by the slowest rank's clock. Collective.
class Interval {
 public:
  explicit Interval(Communicator communicator);
  Timing per_call(int calls) const;

 private:
  Communicator communicator_;
  Profile start_;
  Stopwatch watch_;
};

/// After a warm-up, in which kernels are tuned, times batches of back-to-back calls, and takes the
/// median batch. Slow calls get fewer batches, and one of many seconds is made once.
Timing time_calls(const Communicator& communicator, const std::function<void()>& call);

/// The time that this rank's kernels take within a call, with a wait around each. If `label` is not
/// empty, only those of that name count.
double kernel_seconds(const std::function<void()>& call, std::string_view label = {});

}  // namespace latko::detail
