// Python frees objects in any order, on any thread, and at its exit perhaps never. latko's objects
// must end while no other thread is in latko, and before MPI does. So a list owns them, and Python
// holds only handles.
#pragma once

#include <memory>
#include <mutex>
#include <utility>

namespace latko::python {

/// Whoever holds it may call latko.
std::recursive_timed_mutex& turn();

/// Takes over an object, until the last copy of the result is gone.
std::shared_ptr<void> keep(std::shared_ptr<void> object);

// These two need the turn.

/// Destroys the objects whose handles died during another thread's turn.
void destroy_discarded();
/// Destroys all objects, the newest first. Their handles must not be used again.
void destroy_all();

/// The object must not refer to any of Python's.
template <class T>
class Held {
 public:
  /// It needs the turn.
  explicit Held(T value) {
    auto object = std::make_shared<T>(std::move(value));
    object_ = object.get();
    ticket_ = keep(std::move(object));
  }

  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }

 private:
  T* object_;
  std::shared_ptr<void> ticket_;
};

}  // namespace latko::python
