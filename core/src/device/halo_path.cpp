#include <latko/core/device/halo_path.hpp>

#include <latko/core/config.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/device/system_info.hpp>
#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

HaloPath path_from_environment() {
  const std::string name = lower_case(environment_variable("LATKO_HALO_PATH"));
  if (name == "device") return HaloPath::device;
  if (name == "staged") return HaloPath::staged;
  require(name.empty() || name == "auto",
          "LATKO_HALO_PATH is '{}', but must be auto, device or staged", name);
  return HaloPath::automatic;
}

}  // namespace

HaloPath resolve_path(HaloPath wanted, const Communicator& communicator) {
  const bool uses_gpu_and_mpi = kOnGpu && communicator.size() > 1;
  const Support support = uses_gpu_and_mpi ? gpu_aware_mpi() : Support::yes;
  communicator.agree([&] {
    if (wanted == HaloPath::automatic) wanted = path_from_environment();
    require(wanted != HaloPath::device || support != Support::no,
            "the device halo path needs a GPU-aware MPI, and this one reports that it is not; use "
            "the staged path");
  });
  if (wanted != HaloPath::automatic) return wanted;
  return support == Support::yes ? HaloPath::device : HaloPath::staged;
}

}  // namespace latko::detail
