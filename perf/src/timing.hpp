#pragma once

#include <functional>

#include <latko/core/communicator.hpp>

namespace latko::detail {

/// Of one call. Flops and bytes are those that its kernels declare, summed over the ranks.
struct Timing {
  double seconds;
  double flops;
  double bytes;
  double messages_per_rank;
  double message_bytes_per_rank;
};

/// After a warm-up, times batches of back-to-back calls by the slowest rank's clock, with the
/// device synchronised at either end, and takes the median batch.
Timing time_calls(const Communicator& communicator, const std::function<void()>& call);

}  // namespace latko::detail
