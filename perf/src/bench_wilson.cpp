#include <algorithm>
#include <limits>

#include <latko/core/error.hpp>
#include <latko/core/random.hpp>
#include <latko/operators/wilson_hop.hpp>
#include <latko/perf/detail/plain_wilson.hpp>

#include "bench_cases.hpp"
#include "timing.hpp"

namespace latko::detail {
namespace {

constexpr int kDefaultExtent = kOnGpu ? 32 : 24;
constexpr double kRoundingErrorsAllowed = 20;

/// A random gauge field and source, and what the plain kernel makes of them.
class HopProblem {
 public:
  HopProblem(const Communicator& communicator, const BenchSettings& settings,
             const GeometryOptions& options)
      : geometry_(communicator,
                  settings.size.value_or(
                      Coordinate{kDefaultExtent, kDefaultExtent, kDefaultExtent, kDefaultExtent}),
                  options),
        gauge_(random_gauge(geometry_, settings.colors, {1})),
        expected_(geometry_, spinor_shape(settings.colors, settings.rhs, Parity::odd), "expected") {
    const Field<double> source(geometry_, spinor_shape(settings.colors, settings.rhs), "source");
    fill_gaussian(source, kSourceKey);
    plain_wilson_hop(expected_, source, gauge_, kAntiperiodicTime, Dagger::no);
  }

  const Geometry& geometry() const { return geometry_; }

  BenchResult run(const char* name, Precision precision, Recon recon) const {
    return with_precision(precision,
                          [&](auto real) { return this->run<decltype(real)>(name, recon); });
  }

 private:
  static constexpr RandomKey kSourceKey{2};

  template <class T>
  BenchResult run(const char* name, Recon recon) const {
    WilsonHop<T> hop(gauge_, {kAntiperiodicTime, recon});
    const int rhs = expected_.vectors();
    const Field<T> in(geometry_, spinor_shape(gauge_.colors(), rhs, Parity::even), "input");
    const Field<T> out(geometry_, expected_.shape(), "output");
    fill_gaussian(in, kSourceKey);
    hop.apply(out, in);
    const double error = relative_error(out, expected_);
    if (!(error < kRoundingErrorsAllowed * std::numeric_limits<T>::epsilon())) {
      throw Error(concat("the Wilson hop differs from the plain kernel by ", error));
    }

    const Timing timing = time_calls(geometry_.communicator(), [&] { hop.apply(out, in); });
    const double sites = static_cast<double>(geometry_.volume()) / 2 * rhs;
    return {name,
            {{"size", geometry_.size()},
             {"precision", name_of(kPrecisionOf<T>)},
             {"recon", std::int64_t{hop.reals_per_link()}},
             {"rhs", std::int64_t{rhs}},
             {"colors", std::int64_t{gauge_.colors()}},
             {"ranks", geometry_.ranks()}},
            timing.seconds,
            timing.flops,
            timing.bytes,
            {{"error", error},
             {"ns_per_site", 1e9 * timing.seconds / sites},
             {"messages_per_rank", timing.messages_per_rank},
             {"message_bytes_per_rank", timing.message_bytes_per_rank}}};
  }

  Geometry geometry_;
  GaugeField gauge_;
  Field<double> expected_;
};

template <class T>
std::vector<T> or_usual(const std::vector<T>& chosen, const std::vector<T>& usual) {
  return chosen.empty() ? usual : chosen;
}

std::string halo_axes(const Geometry& geometry) {
  std::string axes;
  for (int mu = 0; mu < kDimensions; ++mu) {
    if (geometry.has_halo(mu)) axes += kAxisNames[mu];
  }
  return axes;
}

}  // namespace

std::vector<BenchResult> bench_wilson(const Communicator& communicator,
                                      const BenchSettings& settings) {
  const HopProblem problem(communicator, settings, settings.geometry);
  std::vector<Recon> usual_recons{Recon::whole};
  if (settings.colors == 3) usual_recons.push_back(Recon::two_rows);
  std::vector<BenchResult> results;
  for (const Precision precision :
       or_usual(settings.precisions, {Precision::float64, Precision::float32})) {
    for (const Recon recon : or_usual(settings.recons, usual_recons)) {
      results.push_back(problem.run("wilson", precision, recon));
    }
  }
  return results;
}

std::vector<BenchResult> bench_halo(const Communicator& communicator,
                                    const BenchSettings& settings) {
  GeometryOptions options = settings.geometry;
  const bool* forced = options.force_halo.elements;
  if (communicator.size() == 1 && std::count(forced, forced + kDimensions, true) == 0) {
    options.force_halo = {false, false, true, true};
  }
  const HopProblem problem(communicator, settings, options);
  const Geometry& geometry = problem.geometry();

  // For comparison, every rank takes its block as a periodic lattice of its own.
  BenchSettings alone = settings;
  alone.size = geometry.local_size();
  const HopProblem baseline(communicator.split(communicator.rank(), 0), alone, {});

  std::vector<BenchResult> results;
  for (const Precision precision : or_usual(settings.precisions, {Precision::float32})) {
    for (const Recon recon : or_usual(settings.recons, {Recon::automatic})) {
      BenchResult result = problem.run("halo", precision, recon);
      const double without = communicator.max(baseline.run("halo", precision, recon).seconds);
      result.parameters.emplace_back("halos", halo_axes(geometry));
      result.parameters.emplace_back("halo_path", name_of(geometry.halo_path()));
      result.details.emplace_back("seconds_without_halo", without);
      result.details.emplace_back("slowdown", result.seconds / without);
      results.push_back(result);
    }
  }
  return results;
}

}  // namespace latko::detail
