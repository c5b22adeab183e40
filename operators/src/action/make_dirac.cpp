#include <optional>

#include <latko/operators/action.hpp>
#include <latko/operators/gauge/gauge_copy.hpp>
#include <latko/operators/hisq_links.hpp>
#include <latko/operators/mobius.hpp>
#include <latko/operators/staggered.hpp>
#include <latko/operators/wilson.hpp>

namespace latko {
namespace {

GaugeField smeared_copy(const GaugeField& gauge, const StoutParameters& stout) {
  if (stout.steps == 0) return gauge;
  GaugeField smeared = copy_of(gauge);
  stout_smear(smeared, stout);
  return smeared;
}

}  // namespace

std::unique_ptr<EvenOddOperator> make_dirac(const GaugeField& gauge, const Action& action) {
  const GaugeField links = smeared_copy(gauge, action.stout());
  const double mass = action.real("mass");
  const HopOptions hop = action.hop();
  if (action.name() == "staggered")
    return std::make_unique<Staggered>(links, StaggeredParameters{mass, hop});
  if (action.name() == "hisq")
    return std::make_unique<Hisq>(links, HisqParameters{mass, action.real("naik_epsilon"), hop});
  if (action.name() == "mobius") {
    return std::make_unique<Mobius>(
        links, MobiusParameters{mass, action.integer("ls"), action.real("m5"), action.real("b5"),
                                action.real("c5"), hop});
  }
  for (auto key = action_keys().rbegin(); key != action_keys().rend(); ++key) {
    if (key->diagonal != nullptr && !(action.value(key->name) == key->usual))
      return std::make_unique<Wilson>(links, key->diagonal(links, action), hop);
  }
  return std::make_unique<Wilson>(links, WilsonParameters{mass, /*csw=*/0, hop});
}

std::function<void(const GaugeField&)> make_updater(EvenOddOperator& dirac, const Action& action) {
  struct Smearing {
    std::optional<StoutLinks> stout;
    std::optional<HisqLinks> hisq;
  };
  return [&dirac, action, kept = std::make_shared<Smearing>()](const GaugeField& gauge) {
    // The group of the operator is that of its spinors, in the action's representation.
    const int colors = dirac.shape(1).reals / (action.is_staggered() ? 2 : 2 * kSpins);
    detail::require(dimension_of(action.hop().rep, gauge.group()) == colors,
                    "the operator was not made for an {} field", gauge.group().name());
    detail::require_shape("an operator's update", gauge.links(), dirac.geometry(),
                          gauge.links().shape());
    if (!kept->stout) kept->stout.emplace(gauge.geometry(), gauge.kind(), action.stout());
    const GaugeField links = kept->stout->update(gauge);
    if (!action.is_staggered()) return dynamic_cast<WilsonTypeOperator&>(dirac).update(links);
    detail::require(!gauge.is_open(), "staggered fermions need periodic time");
    auto& staggered = dynamic_cast<Staggered&>(dirac);
    if (action.name() != "hisq") return staggered.update({links.links()});
    if (kept->hisq) {
      kept->hisq->update(links);
    } else {
      kept->hisq.emplace(links, action.real("naik_epsilon"));
    }
    staggered.update({kept->hisq->fat(), kept->hisq->long_links()});
  };
}

}  // namespace latko
