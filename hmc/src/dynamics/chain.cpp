#include <latko/hmc/chain.hpp>

#include <cmath>

#include <latko/core/vector_ops.hpp>
#include <latko/io/plaquette.hpp>

namespace latko {
namespace {

// Each trajectory has a key of its own. The stride is odd and large, so that chains with small
// seeds never share one.
constexpr std::uint64_t kSeedStride = 0x9E3779B97F4A7C15;

/// The finaliser of SplitMix64, which maps 0 to 0.
std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27U) * 0x94D049BB133111EB;
  return bits ^ bits >> 31U;
}

/// 0 for the unit field. It drops the last digits, which depend on the ranks and the back end.
std::uint64_t hash_of(const GaugeField& gauge) {
  const auto digits = [](double mean) { return std::llround((1 - mean) * 0x1p30); };
  return mixed(mixed(digits(plaquette(gauge))) + digits(link_trace(gauge)));
}

}  // namespace

std::uint64_t Chain::key_for(const GaugeField& gauge, std::uint64_t seed) {
  return seed + hash_of(gauge);
}

std::uint64_t Chain::seed_of(std::uint64_t key, int number) { return key + kSeedStride * number; }

Chain::Chain(GaugeField gauge, std::uint64_t key, std::vector<Trajectory> history)
    : gauge_(std::move(gauge)),
      key_(key),
      history_(std::move(history)),
      saved_(gauge_.geometry(), gauge_.links().shape(), "saved links"),
      loops_(gauge_.geometry()) {}

void Chain::save() { copy(saved_, gauge_.links()); }

void Chain::undo() { copy(gauge_.links(), saved_); }

Trajectory Chain::record(Trajectory trajectory) {
  trajectory.plaquette = loops_.means(gauge_, {1}).plaquette;
  return history_.emplace_back(trajectory);
}

}  // namespace latko
