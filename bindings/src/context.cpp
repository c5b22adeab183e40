#include <array>
#include <cstdio>

#include <latko/core/device/stream.hpp>

#include "call.hpp"

using namespace latko;
using namespace latko::detail;

namespace {

// A fixed array, so that reporting a lack of memory needs none.
thread_local std::array<char, 2048> last_error{};
thread_local std::string last_warning;

void require_running_mpi() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  require(started != 0 && ended == 0, "call it between MPI_Init and MPI_Finalize");
}

}  // namespace

latko_status latko::detail::fail(latko_status status, const char* function,
                                 const char* cause) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s: %s", function, cause);
  return status;
}

void latko::detail::warn(const std::vector<std::string>& warnings) {
  last_warning.clear();
  for (const std::string& warning : warnings)
    last_warning.append(last_warning.empty() ? "" : "; ").append(warning);
}

const char* latko_last_warning() { return last_warning.c_str(); }
const char* latko_version() { return kVersion; }
const char* latko_backend() { return kBackend; }
const char* latko_last_error() { return last_error.data(); }

latko_status latko_context_create(latko_context** context, MPI_Comm communicator) {
  return created(__func__, context, [&] {
    require_running_mpi();
    return new latko_context{{latko_context::kType}, Runtime(communicator)};
  });
}

latko_status latko_context_create_f(latko_context** context, MPI_Fint communicator) {
  return created(__func__, context, [&] {
    require_running_mpi();
    return new latko_context{{latko_context::kType}, Runtime(MPI_Comm_f2c(communicator))};
  });
}

latko_status latko_context_set_stream(const latko_context* context, void* stream) {
  return guarded(__func__, [&] {
    object_of(context, "context");
    set_stream(stream);
  });
}

void latko_context_destroy(latko_context* context) { delete context; }
