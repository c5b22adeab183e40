#include <latko/core/detail/runtime/observer.hpp>

#include <utility>

namespace latko::detail {
namespace {

thread_local Observer* current_observer = nullptr;

}  // namespace

Observer::Observer() : older_(std::exchange(current_observer, this)) {}

Observer* Observer::current() { return current_observer; }

void Observer::stop_observing() {
  if (current_observer == this) current_observer = older_;
}

Profile& mutable_profile() {
  static Profile totals;
  return totals;
}

}  // namespace latko::detail
