#include "bench_gauge.hpp"

#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/random.hpp>
#include <latko/io/read_gauge.hpp>

namespace latko::detail {
namespace {

constexpr double kSpread = 0.2;

GaugeField repeated(const GaugeField& pattern, const Geometry& geometry) {
  GaugeField gauge(geometry, pattern.group());
  const auto out = gauge.links().access();
  const auto in = pattern.links().access();
  const auto layout = geometry.layout();
  const auto pattern_layout = pattern.geometry().layout();
  const Coordinate origin = geometry.origin();
  for_each_site<double>(
      {"repeat links", 0, gauge.links().local_bytes()}, gauge.links().sites(),
      LATKO_LAMBDA(const Work& work) {
        Coordinate x = origin + layout.coordinate(work.site);
        for (int mu = 0; mu < kDimensions; ++mu) x[mu] %= pattern_layout.extent[mu];
        const Site site = pattern_layout.site_at(x);
        for (int i = 0; i < in.reals; ++i)
          out.element(work.site, work.member, i) = in.element(site, work.member, i);
      });
  synchronize();
  return gauge;
}

}  // namespace

GaugeField bench_gauge(const Communicator& communicator, const BenchSettings& settings,
                       int usual_extent) {
  const bool is_file = settings.gauge != "smooth" && settings.gauge != "random";
  GaugeHints hints;
  if (settings.names_group) hints.group = settings.group;
  if (is_file && !settings.size)
    return read_gauge(settings.gauge, communicator, settings.geometry, hints);
  const Coordinate usual{usual_extent, usual_extent, usual_extent, usual_extent};
  const Geometry geometry(communicator, settings.size.value_or(usual), settings.geometry);
  if (settings.gauge == "smooth") return weak_random_gauge(geometry, settings.group, kSpread, {1});
  if (settings.gauge == "random") return random_gauge(geometry, settings.group, {1});

  const Communicator alone = communicator.split(communicator.rank(), 0);
  std::vector<GaugeField> pattern;
  hints.boundary = TimeBoundary::periodic;  // an open field cannot be repeated or cut
  communicator.agree([&] { pattern.push_back(read_gauge(settings.gauge, alone, {}, hints)); });
  return repeated(pattern[0], geometry);
}

}  // namespace latko::detail
