// A CPU in place of a GPU's groups of threads, for testing the kernels that a GPU runs.

#include <latko/core/config.hpp>

#if defined(LATKO_IMITATES_GPU)

#include <alloca.h>

#include <atomic>
#include <utility>
#include <vector>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <latko/core/detail/device/kokkos_launch.hpp>
#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

using Fiber = boost::context::fiber;

/// The lanes of one group, which take turns on one thread from barrier to barrier.
class Fibers {
 public:
  /// Returns whether all lanes have reached the same number of barriers.
  bool run(const LaneBody& body, const GpuGroup& group, int index) {
    body_ = body;
    group_ = group;
    index_ = index;
    memory_.resize(GroupScratch::bytes(group) / kPackBytes + 1);
    while (static_cast<int>(fibers_.size()) <= group.threads) add_fiber();
    is_in_step_ = true;
    // Most kernels have no barrier, and after the first lane need no fibers.
    turns_ = 1;
    if (run_round() == 0) {
      for (int turn = 1; turn < group.threads; ++turn) run_lane(turn);
      return is_in_step_;
    }
    turns_ = group.threads;
    for (int waiting = 1 + run_round(1); waiting > 0; waiting = run_round()) {
      if (waiting < group.threads) return abandon();
    }
    return true;
  }

  void yield() {
    if (current_ == kScheduler) {
      is_in_step_ = false;
    } else {
      ++waiting_;
      pass_on();
    }
  }

 private:
  // Turn t has fiber t + 1.
  static constexpr int kScheduler = 0;

  /// Returns the number of lanes that have stopped at a barrier.
  int run_round(int first_turn = 0) {
    waiting_ = 0;
    switch_to(first_turn + 1);
    return waiting_;
  }

  bool abandon() {
    fibers_.resize(1);
    return false;
  }

  void run_lane(int turn) {
    // A missing barrier shows in one of the two orders.
    const int thread = index_ % 2 == 0 ? turn : group_.threads - 1 - turn;
    GroupScratch scratch(nullptr, memory_.data(), group_.shared_bytes, thread);
    body_(index_ * group_.threads + thread, Lane(thread % kTileCells, &scratch));
  }

  void pass_on() { switch_to(current_ < turns_ ? current_ + 1 : kScheduler); }

  void switch_to(int next) {
    previous_ = std::exchange(current_, next);
    Fiber resumer = std::move(fibers_[next]).resume();
    fibers_[previous_] = std::move(resumer);
  }

  void add_fiber() {
    constexpr std::size_t kStackBytes = std::size_t{1} << 20U;
    const int turn = static_cast<int>(fibers_.size()) - 1;
    const auto work = [this, turn](Fiber&& resumer) -> Fiber {
      // Stacks that all begin a page would share a few sets of the cache.
      const void* volatile stagger = alloca(turn % 64 * 448 + 1);
      static_cast<void>(stagger);
      for (fibers_[previous_] = std::move(resumer);; pass_on()) run_lane(turn);
    };
    fibers_.emplace_back(std::allocator_arg, boost::context::protected_fixedsize_stack(kStackBytes),
                         work);
  }

  LaneBody body_{};
  GpuGroup group_{};
  int index_ = 0;
  std::vector<Pack<char, kPackBytes>> memory_;
  std::vector<Fiber> fibers_ = std::vector<Fiber>(1);
  int current_ = kScheduler;
  int previous_ = kScheduler;
  int turns_ = 0;  // of a round
  int waiting_ = 0;
  bool is_in_step_ = true;
};

Fibers& fibers_of_thread() {
  thread_local Fibers fibers;
  return fibers;
}

}  // namespace

void yield_to_lanes() { fibers_of_thread().yield(); }

void start_imitated_groups(const char* label, int items, const GpuGroup& group,
                           const LaneBody& body) {
  if (host_threads() >= group.threads) return start_kokkos_teams<0, 0>(label, items, group, body);
  std::atomic<bool> is_in_step{true};
  const int groups = items / group.threads;
  start_range<0, 0>(label, groups, groups, [&](int index) {
    if (!fibers_of_thread().run(body, group, index)) is_in_step = false;
  });
  if (!is_in_step)
    throw Error(formatted("the lanes of kernel '{}' do not all reach the same barriers", label));
}

}  // namespace latko::detail

#endif
