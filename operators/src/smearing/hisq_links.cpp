#include <latko/operators/hisq_links.hpp>

#include <cmath>

#include <latko/core/error.hpp>
#include <latko/core/profiler.hpp>

namespace latko {
namespace {

using detail::require;

const Field<double>& checked_links(const GaugeField& gauge) {
  require(gauge.kind() == GaugeKind(3), "HISQ links are for SU(3){}, but the gauge field is {}",
          gauge.is_open() ? " with periodic time" : "", gauge.kind().name());
  require(std::isfinite(distance_from_group(gauge)),
          "the gauge field holds a number that is not finite");
  return gauge.links();
}

}  // namespace

HisqLinks::HisqLinks(const GaugeField& gauge, double naik_epsilon)
    : second_level_(hisq_second_level(naik_epsilon)),
      smearing_(gauge.geometry()),
      unitarizer_(gauge.geometry()),
      level1_(gauge.geometry(), link_shape(3), "level-1 links"),
      unitarized_(gauge.geometry(), link_shape(3), "unitarized links"),
      fat_(gauge.geometry(), link_shape(3), "fat links"),
      long_(gauge.geometry(), link_shape(3), "long links") {
  require(std::isfinite(naik_epsilon), "the Naik epsilon is not a finite number");
  update(gauge);
}

void HisqLinks::update(const GaugeField& gauge) {
  const Region region("HISQ links");
  smearing_.apply(level1_, {}, checked_links(gauge), kFat7);
  unitarizer_.apply(unitarized_, level1_);
  smearing_.apply(fat_, long_, unitarized_, second_level_);
}

void HisqLinks::backward(const ForceTarget& target, const Field<double>& fat_bar,
                         const Field<double>& long_bar, const Field<double>& unitarized_bar,
                         const GaugeField& gauge, double filter) {
  smearing_.backward(ForceTarget::add_to(unitarized_bar), fat_bar, long_bar, unitarized_,
                     second_level_);
  unitarize_backward(unitarized_bar, level1_, filter);
  smearing_.backward(target, unitarized_bar, {}, gauge.links(), kFat7);
}

}  // namespace latko
