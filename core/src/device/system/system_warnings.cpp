#include <unistd.h>

#include <filesystem>
#include <optional>
#include <sstream>
#include <tuple>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/device/system_info.hpp>
#include <latko/core/error.hpp>

#include "device/device_api.hpp"
#include "runtime/services.hpp"

namespace latko {
namespace {

namespace fs = std::filesystem;
using detail::formatted;
using detail::Release;

std::string text_of(const Release& release) {
  return formatted("{}.{}", release.number, release.update);
}

bool is_older(const Release& a, const Release& b) {
  return std::tie(a.number, a.update) < std::tie(b.number, b.update);
}

/// With its links followed. Empty if there is none.
fs::path find_program(const char* name, const std::string& search_path) {
  std::istringstream folders(search_path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code error;
    fs::path path = fs::canonical(fs::path(folder) / name, error);
    if (!error && access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

/// From ".../cuda-12.4/..." or ".../cuda/12.4/...".
std::optional<Release> release_in(const fs::path& path, const std::string& product) {
  const std::string text = path.string();
  for (auto at = text.find(product); at != std::string::npos; at = text.find(product, at + 1)) {
    std::istringstream rest(text.substr(at + product.size()));
    rest.imbue(std::locale::classic());
    Release release;
    const int separator = rest.get();
    if ((separator == '-' || separator == '/') && rest >> release.number && rest.get() == '.' &&
        rest >> release.update)
      return release;
  }
  return std::nullopt;
}

std::optional<std::string> oversubscription(const Communicator& communicator) {
  const Communicator node = communicator.node();
  detail::Cores cores = detail::usable_cores(node);
  if (detail::openmp_binds_threads())
    cores.of_rank = cores.of_node = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  const int threads = system_info().threads;
  const auto on_node = static_cast<int>(node.sum(static_cast<double>(threads)));
  std::string warning;
  if (on_node > cores.of_node) {
    warning = formatted(
        "The cores are oversubscribed: a node runs {} threads on {}. Lower the ranks or "
        "OMP_NUM_THREADS, or widen the binding.",
        on_node, cores.of_node);
  } else if (threads > cores.of_rank) {
    warning = formatted(
        "The cores are oversubscribed: a rank runs {} threads, but is bound to {}. Widen the "
        "binding.",
        threads, cores.of_rank);
  }
  // Any rank's warning reaches all.
  try {
    communicator.agree([&] { detail::require(warning.empty(), "{}", warning); });
  } catch (const InputError& error) {
    return error.what();
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> detail::toolkit_warnings(const GpuSoftware& software,
                                                  const std::string& search_path) {
  std::vector<std::string> warnings;
  if (software.name.empty()) return warnings;
  const std::string built = formatted("{} {}", software.name, text_of(software.toolkit));
  if (is_older(software.driver, software.toolkit)) {
    warnings.push_back(formatted(
        "latko was built with {}, but the driver is for {}. Update it, or use an older toolkit.",
        built, text_of(software.driver)));
  }
  const bool is_cuda = software.name == "CUDA";
  for (const char* name :
       is_cuda ? std::vector{"ncu", "nsys"} : std::vector{"rocprof", "rocprofv3"}) {
    const fs::path path = find_program(name, search_path);
    const auto release = release_in(path, is_cuda ? "cuda" : "rocm");
    if (!release) continue;
    if (is_older(*release, software.toolkit)) {
      warnings.push_back(
          formatted("{} comes with {}, and may fail on code built with {}. Put that toolkit's "
                    "first on the PATH.",
                    path.string(), text_of(*release), built));
    } else if (is_older(software.driver, *release) && is_older(software.toolkit, *release)) {
      warnings.push_back(
          formatted("{} comes with {}, and may need a newer driver than this one for {}.",
                    path.string(), text_of(*release), text_of(software.driver)));
    }
  }
  return warnings;
}

std::vector<std::string> system_warnings(const Communicator& communicator) {
  std::vector<std::string> warnings =
      detail::toolkit_warnings(detail::device::software(), detail::environment_variable("PATH"));
  if (const auto warning = oversubscription(communicator)) warnings.push_back(*warning);
  return warnings;
}

}  // namespace latko
