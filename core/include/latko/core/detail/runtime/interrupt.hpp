// Lets an interpreter that embeds latko stop a long call, on all ranks at the same point.
#pragma once

#include <exception>

#include <latko/core/communicator.hpp>

namespace latko::detail {

/// It is no Error, so that code which recovers from those lets it pass.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "the call was interrupted"; }
};

/// Long loops ask this function whether to stop. All ranks must set one, or none.
void set_interrupt_check(bool (*is_wanted)());

/// Throws Interrupted if any rank wants to stop. With a check it is collective, and else free.
void check_interrupt(const Communicator& ranks);

/// The same for steps so short that one more global sum in each would show.
class InterruptPoll {
 public:
  void operator()(const Communicator& ranks) {
    constexpr unsigned kStepsForOneSum = 16;
    if (++steps_ % kStepsForOneSum == 0 || ranks.size() == 1) check_interrupt(ranks);
  }

 private:
  unsigned steps_ = 0;
};

}  // namespace latko::detail
