#include "held.hpp"

#include <cstdint>
#include <map>
#include <vector>

#include <latko/core/device/calling_thread.hpp>

#include "process.hpp"

namespace latko::python {
namespace {

struct Objects {
  std::mutex mutex;
  std::map<std::uint64_t, std::shared_ptr<void>> by_age;
  std::vector<std::shared_ptr<void>> discarded;
  std::uint64_t made = 0;
};

// It is never destroyed, as MPI may free a communicator, and so a handle, at any point of the exit.
Objects& objects() {
  static auto* const all = new Objects;
  return *all;
}

void discard(std::uint64_t age) {
  Objects& all = objects();
  {
    const std::scoped_lock lock(all.mutex);
    auto entry = all.by_age.extract(age);
    if (entry.empty()) return;
    all.discarded.push_back(std::move(entry.mapped()));
  }
  const std::unique_lock lock(turn(), std::try_to_lock);
  if (lock.owns_lock() && may_this_thread_call()) destroy_discarded();
}

}  // namespace

std::recursive_timed_mutex& turn() {
  static auto* const mutex = new std::recursive_timed_mutex;
  return *mutex;
}

std::shared_ptr<void> keep(std::shared_ptr<void> object) {
  Objects& all = objects();
  std::uint64_t age = 0;
  {
    const std::scoped_lock lock(all.mutex);
    age = all.made++;
    all.by_age.emplace(age, std::move(object));
  }
  return {nullptr, [age](void* /*nothing*/) {
            if (!is_forked_child()) discard(age);
          }};
}

// An object may hold handles itself, so none is destroyed under the list's mutex.

void destroy_discarded() {
  std::vector<std::shared_ptr<void>> discarded;
  {
    const std::scoped_lock lock(objects().mutex);
    discarded.swap(objects().discarded);
  }
  if (discarded.empty()) return;
  const CallingThread any;
  discarded.clear();
}

void destroy_all() {
  destroy_discarded();
  std::map<std::uint64_t, std::shared_ptr<void>> by_age;
  {
    const std::scoped_lock lock(objects().mutex);
    by_age.swap(objects().by_age);
  }
  const CallingThread any;
  for (auto entry = by_age.rbegin(); entry != by_age.rend(); ++entry) entry->second.reset();
}

}  // namespace latko::python
