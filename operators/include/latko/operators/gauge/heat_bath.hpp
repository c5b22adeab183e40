// Local updates for pure gauge theory with Wilson's action S = β Σ (1 − Re tr U_P / N).
#pragma once

#include <memory>

#include <latko/core/random.hpp>

namespace latko {

struct HeatBathParameters {
  int sweeps = 1;          ///< of the heat bath, in one update
  int overrelaxation = 4;  ///< sweeps of it after each of those
};

/// Updates links in place, by direction and checkerboard, and each link in all its SU(2) subgroups
/// (Cabibbo and Marinari). The result is the same on any number of ranks and threads. All is
/// collective, and only the first sweep allocates.
class HeatBath {
 public:
  /// The random streams that a heat-bath sweep uses, from that of its key on.
  static constexpr std::uint32_t kStreams = kDimensions;

  /// With open boundaries, the plaquettes within an end have the weight c_g / 2.
  explicit HeatBath(Geometry geometry, double c_g = 1);

  /// Draws each link anew from exp(−S), given all others. Each sweep needs a key of its own.
  void sweep(const GaugeField& gauge, double beta, const RandomKey& key);

  /// Reflects each link about the minimum of S, which leaves S as it is.
  void overrelax(const GaugeField& gauge);

  /// Heat-bath sweeps, each followed by over-relaxation. It uses `kStreams` streams for each.
  void update(const GaugeField& gauge, double beta, const HeatBathParameters& parameters,
              RandomKey key);

 private:
  struct Buffers;

  /// Without a key, it over-relaxes.
  void visit_links(const GaugeField& gauge, double beta, const RandomKey* key);

  Geometry geometry_;
  double c_g_;
  std::shared_ptr<Buffers> buffers_;
};

/// Throws an InputError for impossible numbers of sweeps.
void check_sweeps(const HeatBathParameters& parameters);

inline constexpr int kMostSweeps = 1000000;

}  // namespace latko
