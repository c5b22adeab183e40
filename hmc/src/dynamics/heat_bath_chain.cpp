#include <latko/hmc/heat_bath_chain.hpp>

#include <cmath>

#include <latko/core/profiler.hpp>

namespace latko {

HeatBathChain::HeatBathChain(const GaugeField& gauge, double beta,
                             const HeatBathParameters& parameters, std::uint64_t key,
                             std::vector<Trajectory> history, double c_g)
    : Chain(gauge, key, std::move(history)),
      beta_(beta),
      parameters_(parameters),
      bath_(gauge.geometry(), c_g) {
  check_sweeps(parameters);
}

bool HeatBathChain::make_sweeps(const ChainCallbacks& callbacks) {
  RandomKey own{seed_of(key(), next_number())};
  for (int done = 0; done < parameters_.sweeps; ++done, own.stream += HeatBath::kStreams) {
    for (int i = 0; i <= parameters_.overrelaxation; ++i) {
      if (callbacks.proceed && !callbacks.proceed(done)) return false;
      if (i == 0) {
        bath_.sweep(gauge(), beta_, own);
      } else {
        bath_.overrelax(gauge());
      }
    }
  }
  return true;
}

std::optional<Trajectory> HeatBathChain::advance(bool is_warm_up, const ChainCallbacks& callbacks) {
  const Region region("trajectory");
  save();
  try {
    if (make_sweeps(callbacks)) return record({next_number(), NAN, 0, true, is_warm_up, 0});
  } catch (...) {
    undo();
    throw;
  }
  undo();
  return std::nullopt;
}

}  // namespace latko
