#include <latko/core/communicator.hpp>

#include <array>
#include <chrono>
#include <string>
#include <thread>
#include <utility>

#include <latko/core/detail/runtime/broadcast_text.hpp>
#include <latko/core/detail/runtime/interrupt.hpp>
#include <latko/core/detail/runtime/observer.hpp>
#include <latko/core/error.hpp>

namespace latko {

using detail::check_mpi;

namespace {

void reduce(const Communicator& ranks, void* values, int count, MPI_Datatype type, MPI_Op operation,
            const char* purpose) {
  if (ranks.size() == 1) return;
  const detail::MpiWait wait;
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, ranks.handle()), purpose);
}

}  // namespace

void detail::check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(formatted("{} failed: {}", call, text.data()));
}

bool detail::do_all_arrive(MPI_Comm ranks, double seconds) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(ranks, &request);
  int have_arrived = 0;
  for (const double end = MPI_Wtime() + seconds; have_arrived == 0 && MPI_Wtime() < end;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    MPI_Test(&request, &have_arrived, MPI_STATUS_IGNORE);
  }
  return have_arrived != 0;
}

Communicator::Communicator(MPI_Comm owned, std::shared_ptr<void> services)
    : services_(std::move(services)), handle_(new MPI_Comm(owned), [](MPI_Comm* handle) {
        int finalized = 0;
        MPI_Finalized(&finalized);
        if (finalized == 0) MPI_Comm_free(handle);
        delete handle;
      }) {
  check_mpi(MPI_Comm_set_errhandler(owned, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  check_mpi(MPI_Comm_rank(owned, &rank_), "MPI_Comm_rank");
  check_mpi(MPI_Comm_size(owned, &size_), "MPI_Comm_size");
}

Communicator Communicator::split(int color, int key) const {
  detail::require(color >= 0, "the colour of a communicator must not be negative, but is {}",
                  color);
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(handle(), color, key, &part), "MPI_Comm_split");
  return {part, services_};
}

Communicator Communicator::node() const {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &part),
            "MPI_Comm_split_type");
  return {part, services_};
}

void Communicator::barrier() const {
  if (size_ == 1) return;
  const detail::MpiWait wait;
  check_mpi(MPI_Barrier(handle()), "MPI_Barrier");
}

void Communicator::sum(double* values, int count) const {
  reduce(*this, values, count, MPI_DOUBLE, MPI_SUM, "a sum");
}

double Communicator::sum(double value) const {
  sum(&value, 1);
  return value;
}

std::uint64_t Communicator::sum(std::uint64_t value) const {
  reduce(*this, &value, 1, MPI_UINT64_T, MPI_SUM, "a sum");
  return value;
}

double Communicator::max(double value) const {
  reduce(*this, &value, 1, MPI_DOUBLE, MPI_MAX, "a maximum");
  return value;
}

void Communicator::agree(const std::function<void()>& action) const {
  enum { kFailure, kBadInput, kInterrupt };
  int first_failure = size_;
  int kind = kFailure;
  std::string message;
  try {
    action();
  } catch (const std::bad_alloc&) {
    first_failure = rank_;
    kind = kBadInput;
    message = detail::kOutOfMemory;
  } catch (const detail::Interrupted&) {
    first_failure = rank_;
    kind = kInterrupt;
  } catch (const std::exception& error) {
    first_failure = rank_;
    kind = dynamic_cast<const InputError*>(&error) != nullptr ? kBadInput : kFailure;
    message = error.what();
  }
  reduce(*this, &first_failure, 1, MPI_INT, MPI_MIN, "MPI_Allreduce");
  if (first_failure == size_) return;

  check_mpi(MPI_Bcast(&kind, 1, MPI_INT, first_failure, handle()), "MPI_Bcast");
  if (kind == kInterrupt) throw detail::Interrupted();
  message = detail::broadcast_text(*this, message, first_failure);
  if (first_failure != 0) message += detail::formatted(" (on rank {})", first_failure);
  if (kind == kBadInput) throw InputError(message);
  throw Error(message);
}

}  // namespace latko
