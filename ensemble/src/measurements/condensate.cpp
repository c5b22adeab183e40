// tr D⁻¹ / volume, from Z2 noise on all sites.

#include <latko/core/random.hpp>
#include <latko/operators/measure/correlators.hpp>

#include "kinds.hpp"

namespace latko::detail {
namespace {

class Condensate : public Measurement {
 public:
  explicit Condensate(const RunTable& table)
      : table_(table), quarks_(table), noises_(table.count("noises", 1, 100000, 12)) {
    settings = quarks_.settings + setting("noises", noises_);
  }

  void check(const Coordinate& /*size*/, GaugeKind kind) const override {
    quarks_.check(table_, kind);
  }

  Observables measure(const GaugeField& gauge, std::uint64_t seed) const override {
    Observables found;
    for (std::size_t i = 0; i < quarks_.actions.size(); ++i) {
      const auto dirac = make_dirac(gauge, quarks_.actions[i]);
      Solver solver(*dirac, noises_, quarks_.solve);
      const Field<double> noise(gauge.geometry(), dirac->physical_shape(solver.batch()), "noise");
      Scalars samples;
      for (int first = 0; first < noises_; first += solver.batch()) {
        const Field<double> batch = noise.subset(0, std::min(solver.batch(), noises_ - first));
        fill_z2_noise(batch, {seed, static_cast<std::uint32_t>(first)});
        const Solution solution = solver.solve(batch);
        record_solve(found, solution);
        for (const double sample : condensate_samples(batch, solution.x)) samples.push_back(sample);
      }
      found["condensate" + quarks_.suffix(i, i)] = observable_of(samples);
    }
    return found;
  }

  void summarize(Summary& summary, const Samples& samples) const override {
    for (std::size_t i = 0; i < quarks_.actions.size(); ++i) {
      const std::string key = "condensate" + quarks_.suffix(i, i);
      const std::vector<Scalars> noises = samples.reals({key});
      Scalars means;
      for (const Scalars& values : noises) means.push_back(estimate_independent_mean(values).mean);
      add_history(summary, samples, key, means);
      // One configuration still has the error of its noise.
      if (means.size() == 1)
        summary.quantities.back().estimate.error = estimate_independent_mean(noises[0]).error;
    }
  }

 private:
  RunTable table_;
  Quarks quarks_;
  int noises_;
};

}  // namespace

MeasurementKind condensate_kind() {
  RunTable::Names keys = Quarks::keys();
  keys.emplace_back("noises");
  return {keys, read_as<Condensate>};
}

}  // namespace latko::detail
