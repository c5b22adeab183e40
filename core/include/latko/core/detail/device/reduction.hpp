// Sums whose order is fixed by the lattice alone, so that neither the launch shape nor the thread
// count changes a bit of the result. A kernel leaves one partial sum for each tile in a table, and
// a fixed tree then adds each row of the table.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <latko/core/detail/device/buffer.hpp>
#include <latko/core/detail/device/tile.hpp>

namespace latko::detail {

/// A kernel's window on the table, which is [sum][member][slot].
struct PartialSums {
  double* data = nullptr;  // null if no sums are wanted
  int slots = 0;           // of one member
  std::size_t sum_stride = 0;

  LATKO_INLINE double& at(int sum, int member, int slot) const {
    return data[sum * sum_stride + static_cast<std::size_t>(member) * slots + slot];
  }

  /// The window for a launch that starts at another member or slot.
  PartialSums from(int member, int slot) const {
    return {data == nullptr ? nullptr : &at(0, member, slot), slots, sum_stride};
  }
};

/// Owns the table. It grows to the largest reduction seen, and then allocates no more.
class Reduction {
 public:
  explicit Reduction(Communicator communicator) : communicator_(std::move(communicator)) {}

  /// Starts `sums` sums for each of `members` members, which kernels fill in `slots` slots each.
  PartialSums begin(int sums, int members, int slots);

  /// Adds over slots, over ranks, and over each run of members that makes one of `vectors`
  /// vectors. The result is [sum][vector], and is valid until the next reduction. Collective.
  const double* finish(int vectors);

  /// Puts the one sum of each vector in `result`: at once, or within `overlap` at its end.
  void finish_into(std::vector<double>& result, int vectors);

  /// Runs `work`, in which the host need not wait for a `finish_into`, and so can queue the next
  /// kernels.
  template <class Work>
  void overlap(const Work& work) {
    is_overlapping_ = true;
    try {
      work();
    } catch (...) {
      is_overlapping_ = false;
      pending_ = nullptr;
      throw;
    }
    is_overlapping_ = false;
    deliver();
  }

 private:
  void start(int vectors);
  const double* wait();
  void deliver();

  Communicator communicator_;
  Buffer table_;
  Buffer branches_;
  Buffer host_branches_;
  int sums_ = 0;
  int rows_ = 0;
  bool is_overlapping_ = false;
  std::vector<double>* pending_ = nullptr;
  std::size_t entries_per_sum_ = 0;
};

}  // namespace latko::detail
