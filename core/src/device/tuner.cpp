#include "tuner.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>

#include <latko/core/detail/device/shape_search.hpp>
#include <latko/core/detail/device/tile.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/device/system_info.hpp>
#include <latko/core/error.hpp>
#include <latko/core/tuning.hpp>

#include "tuning_cache.hpp"

namespace latko {
namespace detail::tuner {
namespace {

// About 10 microseconds on a GPU, and 100 on a few cores.
constexpr double kLargeWork = kOnGpu ? 3e7 : 4e6;
// Problems whose flops and bytes differ by less than a step of 19% share a choice.
constexpr int kStepsPerOctave = 4;

/// In bytes, or flops that take about as long.
double work_of(const KernelInfo& kernel) { return kernel.bytes + kernel.flops / 8; }

/// 1 + floor(4 log2(amount)), without a logarithm, as every launch asks for it.
int step_of(double amount) {
  static_assert(kStepsPerOctave == 4);
  const double square = std::min(amount * amount, 1e100);
  return amount < 1 ? 0 : 1 + std::ilogb(square * square);
}

/// The steps of the flops and bytes, and the kernel's own group size and slab.
using Problem = std::tuple<int, int, int, int>;

/// Spares a launch the search through the maps.
struct RecentLookup {
  std::string_view label;  // a key of State::searches
  double flops = 0;
  double bytes = 0;
  LaunchShape shape;
  ShapeSearch* search = nullptr;

  bool is_for(const KernelInfo& kernel) const {
    return bytes == kernel.bytes && flops == kernel.flops &&
           shape.group_size == kernel.shape.group_size &&
           shape.slab_bytes == kernel.shape.slab_bytes && label == kernel.label;
  }
};

struct State {
  std::optional<Tuning> mode;
  std::map<std::string, std::map<Problem, ShapeSearch>, std::less<>> searches;
  std::array<RecentLookup, 256> recent;
  std::optional<TuningCache> cache;
  long trials = 0;
  const KernelInfo* last_asker = nullptr;
};

/// It is never destroyed, so that it outlives a Runtime that is a static object.
State& state() {
  alignas(State) static std::byte memory[sizeof(State)];
  static State& only = *new (memory) State;
  return only;
}

std::string problem_text(const KernelInfo& kernel) {
  const auto rounded = [](double amount) {
    return amount < 1 ? 0 : std::exp2(static_cast<double>(step_of(amount) - 1) / kStepsPerOctave);
  };
  return formatted("flops {}, bytes {}, from {} and {}", rounded(kernel.flops),
                   rounded(kernel.bytes), kernel.shape.group_size, kernel.shape.slab_bytes);
}

TuningCache& cache() {
  if (!state().cache) {
    const SystemInfo system = system_info();
    state().cache.emplace(
        kOnGpu ? system.device : formatted("{}, threads {}", system.device, system.threads),
        formatted("latko {} {}, {}, Kokkos {}, {}", kVersion, kBackend, system.compiler,
                  system.kokkos_version,
                  kOnGpu   ? system.toolkit
                  : kTiled ? formatted("tile {}", kTileCells)
                           : formatted("SIMD {}", kVectorBytes)));
  }
  return *state().cache;
}

/// Null for a kernel that is not tuned.
ShapeSearch* search_for(const KernelInfo& kernel) {
  const Tuning mode = tuning();
  const double work = work_of(kernel);
  if (mode == Tuning::off || !std::isfinite(work) || work < (mode == Tuning::all ? 1 : kLargeWork))
    return nullptr;
  // Fibonacci hashing. A label is mostly a literal, so its address will do.
  const std::uint64_t key =
      reinterpret_cast<std::uintptr_t>(kernel.label) + static_cast<std::uint64_t>(work);
  RecentLookup& recent = state().recent[(key * 0x9e3779b97f4a7c15U) >> 56U];
  if (recent.is_for(kernel)) return recent.search;
  auto& searches = state().searches;
  auto labelled = searches.find(std::string_view(kernel.label));
  if (labelled == searches.end()) labelled = searches.try_emplace(kernel.label).first;
  const auto [entry, is_new] =
      labelled->second.try_emplace({step_of(kernel.flops), step_of(kernel.bytes),
                                    kernel.shape.group_size, kernel.shape.slab_bytes},
                                   kernel.shape);
  if (is_new) {
    if (const auto known = cache().find(kernel.label, problem_text(kernel)))
      entry->second.settle_on(*known);
  }
  recent = {labelled->first, kernel.flops, kernel.bytes, kernel.shape, &entry->second};
  return &entry->second;
}

Tuning mode_from_environment() {
  const std::string text = lower_case(environment_variable("LATKO_TUNE"));
  if (text.empty() || text == "1") return Tuning::large;
  require(text == "0" || text == "all", "LATKO_TUNE is '{}', but must be 0, 1 or all", text);
  return text == "0" ? Tuning::off : Tuning::all;
}

}  // namespace

LaunchShape shape_for(const KernelInfo& kernel) {
  const ShapeSearch* search = search_for(kernel);
  if (search == nullptr) return kernel.shape;
  state().last_asker = &kernel;
  return search->shape();
}

bool is_trial(const KernelInfo& kernel) {
  state().last_asker = nullptr;
  const ShapeSearch* search = search_for(kernel);
  return search != nullptr && search->is_open();
}

bool has_shaped(const KernelInfo& kernel) { return state().last_asker == &kernel; }

void add_trial(const KernelInfo& kernel, double seconds) {
  ShapeSearch* search = search_for(kernel);
  if (search == nullptr) return;
  // A launch that takes no shape has nothing to try.
  if (!has_shaped(kernel)) return search->settle_on(kernel.shape);
  ++state().trials;
  search->add_trial(seconds / work_of(kernel));
  if (!search->is_open()) cache().add(kernel.label, problem_text(kernel), search->shape());
}

void save() noexcept {
  if (state().cache) state().cache->save();
}

void forget() noexcept {
  state().recent = {};
  state().searches.clear();
  state().cache.reset();
}

}  // namespace detail::tuner

void set_tuning(Tuning tuning) { detail::tuner::state().mode = tuning; }

Tuning tuning() {
  std::optional<Tuning>& mode = detail::tuner::state().mode;
  if (!mode) mode = detail::tuner::mode_from_environment();
  return *mode;
}

long detail::tuning_trials() { return tuner::state().trials; }

}  // namespace latko
