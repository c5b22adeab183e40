#include <cerrno>
#include <iostream>

#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/error.hpp>
#include <latko/core/profiler.hpp>

#include "runtime/services.hpp"

namespace latko::detail {
namespace {

/// The profile that LATKO_PROFILE asks for.
class AutomaticProfile {
 public:
  AutomaticProfile(const Communicator& world, ProfilerOptions options)
      : profiler_(world, std::move(options)), is_first_(world.rank() == 0) {}

  ~AutomaticProfile() {
    // A rank that is failing cannot count on the others.
    if (std::uncaught_exceptions() > 0) return;
    try {
      int finalized = 0;
      MPI_Finalized(&finalized);
      require(finalized == 0 && Kokkos::is_initialized(),
              "the Runtime must end before MPI and Kokkos do");
      const ProfileResult result = profiler_.finish();
      if (is_first_) std::cerr << summary_of(result);
    } catch (const std::exception& error) {
      if (is_first_) std::cerr << "latko: there is no profile: " << error.what() << '\n';
    }
  }

 private:
  Profiler profiler_;
  bool is_first_;
};

}  // namespace

std::shared_ptr<void> start_profile(const Communicator& world) {
  ProfilerOptions options;
  world.agree([&] { options = ProfilerOptions::from_environment(); });
  // A launcher may hand a variable to the first node only.
  const bool is_asked_for = world.any(world.rank() == 0 && !options.folder.empty());
  if (!is_asked_for || world.any(Profiler::is_running())) return nullptr;
  options.title = program_invocation_short_name;
  return std::make_shared<AutomaticProfile>(world, options);
}

}  // namespace latko::detail
