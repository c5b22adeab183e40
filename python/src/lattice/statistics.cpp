// Means and fits with errors that allow for autocorrelation.

#include <latko/ensemble/summary.hpp>

#include "binding.hpp"

namespace latko::python {
namespace {

struct EffectiveMasses {
  std::vector<double> masses;
  std::vector<double> errors;
};

EffectiveMasses effective_masses(const std::vector<std::vector<double>>& correlators, int step) {
  require(!correlators.empty(), "there are no correlators");
  const std::size_t times = correlators[0].size();
  for (const std::vector<double>& correlator : correlators)
    require(correlator.size() == times, "the correlators have {} and {} times", times,
            correlator.size());
  require(step >= 1 && times % 2 == 0 && times >= 2 * static_cast<std::size_t>(step),
          "a step of {} must be from 1 to half of an even number of times, of which there are {}",
          step, times);
  EffectiveMasses found;
  for (const Derived& mass : derive(correlators, [&](const std::vector<double>& mean) {
         return cosh_masses(folded(mean), step);
       })) {
    const Estimate estimate = mass.estimate();
    found.masses.push_back(estimate.mean);
    found.errors.push_back(estimate.error);
  }
  return found;
}

}  // namespace

void bind_statistics(nb::module_& module) {
  record<Estimate>(module, "Estimate",
                   "A mean and its error. What too short a series cannot give is NaN.")
      .def_ro("mean", &Estimate::mean)
      .def_ro("error", &Estimate::error)
      .def_ro("autocorrelation_time", &Estimate::autocorrelation_time)
      .def("__str__", with_error);
  module.def("estimate_mean", estimate_mean, "series"_a,
             "The mean of a Markov chain's series, with its error by Wolff's Γ-method.");

  record<EffectiveMasses>(module, "EffectiveMasses",
                          "A mass and its error for each t from 0 on, or NaN.")
      .def_ro("masses", &EffectiveMasses::masses)
      .def_ro("errors", &EffectiveMasses::errors);
  module.def("effective_masses", effective_masses, "correlators"_a, "step"_a = 1,
             nb::sig("def effective_masses(correlators: numpy.typing.ArrayLike, step: int = 1) -> "
                     "EffectiveMasses"),
             "For real correlators [configuration, t] of a meson in periodic time, counted from "
             "the source and in the order of the chain.\n\n"
             "Each mass m gives the folded C(t) / C(t + step) as cosh m (T/2 − t) would.");

  record<Summary>(module, "Summary", "What one measurement comes to on an ensemble.")
      .def_ro("name", &Summary::name)
      .def_ro("configurations", &Summary::configurations)
      .def_prop_ro("quantities",
                   [](const Summary& self) {
                     std::map<std::string, Estimate> by_name;
                     for (const Quantity& quantity : self.quantities)
                       by_name.emplace(quantity.name, quantity.estimate);
                     return by_name;
                   })
      .def_ro("notes", &Summary::notes);
}

}  // namespace latko::python
