#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>

namespace latko {

/// A group of ranks. It works on a duplicate of the MPI communicator that it was made from, so
/// latko's messages never meet the application's. Copies are cheap and share that duplicate.
class Communicator {
 public:
  int rank() const { return rank_; }
  int size() const { return size_; }
  MPI_Comm handle() const { return *handle_; }

  // All that follows is collective.

  /// The ranks that pass the same `color`, ordered by `key`.
  Communicator split(int color, int key) const;
  /// The ranks that share memory with this one.
  Communicator node() const;

  void barrier() const;
  void sum(double* values, int count) const;
  double sum(double value) const;
  std::uint64_t sum(std::uint64_t value) const;
  double max(double value) const;
  /// Whether it holds on any rank.
  bool any(bool holds) const { return max(holds ? 1 : 0) > 0; }
  bool is_same_on_all(double value) const { return max(value) == -max(-value); }

  /// Runs `action`, which must not use this communicator. If it throws on any rank, every rank
  /// throws the error of the first such rank, so that none is left waiting for the others.
  void agree(const std::function<void()>& action) const;

 private:
  friend class Runtime;
  /// Takes over `owned`, and keeps `services` alive for as long as it is in use.
  Communicator(MPI_Comm owned, std::shared_ptr<void> services);

  std::shared_ptr<void> services_;
  std::shared_ptr<MPI_Comm> handle_;
  int rank_ = 0;
  int size_ = 1;
};

namespace detail {

/// Throws an Error unless `status` is MPI_SUCCESS.
void check_mpi(int status, const char* call);

/// Whether all other ranks call it too, within so many seconds. An error can be one rank's alone.
bool do_all_arrive(MPI_Comm ranks, double seconds);

}  // namespace detail
}  // namespace latko
