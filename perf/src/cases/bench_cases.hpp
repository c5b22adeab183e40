// The cases, and what they share.
#pragma once

#include <latko/core/random.hpp>
#include <latko/perf/benchmark.hpp>
#include <latko/perf/detail/plain_operators.hpp>

#include "timing.hpp"

namespace latko::detail {

using BenchFunction = std::vector<BenchResult>(const Communicator&, const BenchSettings&);
BenchFunction bench_wilson;
BenchFunction bench_mobius;
BenchFunction bench_halo;
BenchFunction bench_clover_schur;
BenchFunction bench_multigrid;
BenchFunction bench_mobius_schur;
BenchFunction bench_mobius_cg;
BenchFunction bench_split_grid;
BenchFunction bench_hisq;
BenchFunction bench_hisq_cg;
BenchFunction bench_hisq_multishift;
BenchFunction bench_fat_link;
BenchFunction bench_unitarize;
BenchFunction bench_flow;
BenchFunction bench_gauge_force;
BenchFunction bench_fermion_force;
BenchFunction bench_hisq_force;
BenchFunction bench_hmc;
BenchFunction bench_block_multiply;
BenchFunction bench_profiler;

/// The usual extents of four- and five-dimensional operators, and of kernels on links.
inline constexpr int kUsualExtent = kOnGpu ? 32 : 24;
inline constexpr int kUsualMobiusExtent = kOnGpu ? 24 : 16;
inline constexpr int kUsualLinkExtent = kOnGpu ? 24 : 16;

/// A case's own keys, with those of the settings that its action has.
Action bench_action(const BenchSettings& settings, const ActionValues& own);

/// Adds the keys that are not at their defaults, so that a result tells what was timed.
void add_parameters(BenchResult& result, const Action& action,
                    std::initializer_list<const char*> keys);

inline int mobius_slices(const BenchSettings& settings) {
  return bench_action(settings, {{"action", "mobius"}, {"mass", 0}}).integer("ls");
}

/// The lattice and the fields of a case.
class BenchProblem {
 public:
  BenchProblem(const Communicator& communicator, BenchSettings chosen, int usual_extent,
               int slices);

  BenchSettings settings;

  GaugeField gauge;  ///< after any stout smearing

  const Geometry& geometry() const { return gauge.geometry(); }
  HopOptions hop_options(Recon recon) const { return {hop_.boundary, recon, hop_.rep}; }
  /// Whether the links are 3 × 3 matrices of the fundamental representation.
  bool is_fundamental_su3() const {
    return gauge.colors() == 3 && hop_.rep == Representation::fundamental;
  }
  /// For an operator on `gauge`, so without stout steps.
  Action action(const ActionValues& own, Recon recon) const;
  FieldShape shape(Parity parity) const;
  Field<double> noise(Parity parity, std::uint64_t seed) const {
    return noise(shape(parity), seed);
  }
  Field<double> noise(const FieldShape& shape, std::uint64_t seed) const;

  /// The reals of a Wilson link.
  int wilson_recon(Precision precision, Recon recon) const;

  /// Calls `run(T{}, recon)` for each precision and recon that was chosen, or else that is usual.
  template <class Run>
  std::vector<BenchResult> for_each_variant(const std::vector<Recon>& usual_recons,
                                            const Run& run) const {
    std::vector<BenchResult> results;
    for (const Precision precision : precisions()) {
      for (const Recon recon : settings.recons.empty() ? usual_recons : settings.recons) {
        // Half precision would repeat its row of 12 or 13 reals.
        const bool is_shortest = recon == Recon::eight || recon == Recon::eight_and_phase;
        if (settings.recons.empty() && is_shortest && precision == Precision::fixed16) continue;
        results.push_back(
            with_precision(precision, [&](auto stored) { return run(stored, recon); }));
      }
    }
    return results;
  }

  /// `recon` is the number of reals stored for a link.
  BenchResult describe(const char* name, Precision precision, int recon,
                       const Timing& timing) const;

  /// The same, but throws unless `error`, the distance from the plain reference, is a few rounding
  /// errors.
  BenchResult result(const char* name, Precision precision, int recon, const Timing& timing,
                     double error) const;

  /// For a kernel on all links in double precision, whose `error` must be under `limit`.
  BenchResult link_result(const char* name, const Timing& timing, double error, double limit) const;

 private:
  std::vector<Precision> precisions() const;

  int slices_;
  HopOptions hop_;
};

template <class T>
LinearOperator<T>& operator_in(MixedOperator& exact) {
  LinearOperator<T>* lower = nullptr;
  if constexpr (std::is_same_v<T, Half>) {
    lower = exact.in_half();
  } else if constexpr (std::is_same_v<T, float>) {
    lower = exact.in_single();
  } else {
    lower = &exact;
  }
  require(lower != nullptr, "this operator is not to be had in {} precision",
          name_of(kPrecisionOf<T>));
  return *lower;
}

}  // namespace latko::detail
