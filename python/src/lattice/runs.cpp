// Markov chains and ensembles. Their settings are those of the run file and the ensemble file.

#include <latko/core/detail/runtime/interrupt.hpp>
#include <latko/ensemble/detail/read_measurements.hpp>
#include <latko/ensemble/ensemble.hpp>
#include <latko/hmc/run_file.hpp>
#include <latko/operators/gauge/gauge_copy.hpp>

#include "objects.hpp"

namespace latko::python {
namespace {

/// The text of a file, or its name.
using Settings = std::variant<std::string, Path>;
using OnTrajectory = std::optional<std::function<bool(const Trajectory&, HeldGauge)>>;
using OnNote = std::optional<std::function<void(const std::string&)>>;

struct ChainResult : RunResult {
  HeldGauge last;
};

ChainResult run_chain(const Settings& given, const std::optional<HeldGauge>& start,
                      const OnTrajectory& on_trajectory, const OnNote& on_note, bool resume,
                      bool overwrite, const std::optional<Coordinate>& ranks,
                      const OptionalComm& comm) {
  require(!resume || !overwrite, "give resume or overwrite, not both");
  const Communicator world =
      start && !comm ? (*start)->gauge.geometry().communicator() : ranks_of(comm);
  const auto* text = std::get_if<std::string>(&given);
  const RunSettings settings =
      text != nullptr ? parse_run_file(*text) : read_run_file(std::get<Path>(given), world);
  require(settings.trajectories > 0, "give the number of 'trajectories' in the table [run]");

  RunOptions options{OldCheckpoint::refuse, {ranks}};
  if (resume) options.old_checkpoint = OldCheckpoint::resume;
  if (overwrite) options.old_checkpoint = OldCheckpoint::overwrite;
  if (start) options.start = **start;
  bool goes_on = true;
  options.callbacks = {[&](int /*step*/) {
                         detail::check_interrupt(world);
                         return goes_on;
                       },
                       callback(on_note)};
  if (on_trajectory) {
    // The callback may keep its field, which the chain would change.
    options.on_configuration = [&, tell = callback(on_trajectory)](const Trajectory& trajectory,
                                                                   const Configuration& now) {
      goes_on = tell(trajectory, HeldGauge({latko::copy_of(now.gauge), now.metadata}));
    };
  }
  RunResult run = run_hmc(settings, world, options);
  const HeldGauge last({std::exchange(run.gauge, std::nullopt).value(), run.metadata});
  run.terms.clear();
  ChainResult result{std::move(run), last};
  if (!result.why_stuck.empty()) raise_with_result("ConvergenceError", result.why_stuck, result);
  if (result.unconverged_measurements > 0) {
    raise_with_result("ConvergenceError",
                      formatted("{} measurement(s) missed their tolerance, and were left out",
                                result.unconverged_measurements),
                      result);
  }
  return result;
}

EnsembleResult run_measurements(const Settings& given, const OnNote& on_note, bool overwrite,
                                int groups, const OptionalComm& comm) {
  const Communicator world = ranks_of(comm);
  const auto* text = std::get_if<std::string>(&given);
  const EnsembleSettings settings = text != nullptr
                                        ? parse_ensemble_file(*text)
                                        : read_ensemble_file(std::get<Path>(given), world);
  EnsembleOptions options{overwrite, groups};
  options.on_note = callback(on_note);
  EnsembleResult result = run_ensemble(settings, world, options);
  if (result.failures.empty()) return result;
  const EnsembleFailure& first = result.failures[0];
  raise_with_result(first.is_unconverged ? "ConvergenceError" : "InputError",
                    formatted("{} result(s) were left out, first on '{}': {}",
                              result.failures.size(), first.configuration, first.why),
                    result);
}

nb::typed<nb::dict, nb::str, nb::any> measure_once(const HeldGauge& gauge, const std::string& text,
                                                   std::uint64_t seed) {
  const Observables found = guarded([&] {
    const auto measurement =
        detail::read_measurements({text, {"measure"}}, /*is_for_chain=*/false).at(0);
    measurement->check(gauge->gauge.geometry().size(), gauge->gauge.kind());
    return measurement->measure(gauge->gauge, Chain::key_for(gauge->gauge, seed));
  });
  nb::dict arrays;
  for (const auto& [name, observable] : found) {
    const nb::object values =
        numpy_copy(observable.values, observable.is_complex ? "complex128" : "float64");
    arrays[name.c_str()] = values.attr("reshape")(observable.shape)[nb::tuple()];
  }
  return arrays;
}

}  // namespace

void bind_runs(nb::module_& module) {
  record<Trajectory>(
      module, "Trajectory",
      "One update of a chain. That of a heat bath is accepted, and has a NaN for dh.")
      .def_ro("number", &Trajectory::number, "From 1.")
      .def_ro("dh", &Trajectory::dh)
      .def_ro("plaquette", &Trajectory::plaquette)
      .def_ro("accepted", &Trajectory::accepted)
      .def_ro("is_warm_up", &Trajectory::is_warm_up)
      .def_ro("steps", &Trajectory::steps);
  record<ChainResult>(module, "RunResult", "Where a chain stands after a run.")
      .def_ro("gauge", &ChainResult::last, "Its last field.")
      .def_ro("history", &ChainResult::history, "From the chain's start.")
      .def_ro("resumed_at", &ChainResult::resumed_at, "The trajectories that earlier runs made.")
      .def_ro("was_stopped", &ChainResult::was_stopped)
      .def_ro("averaged", &ChainResult::averaged, "The averages are of so many last trajectories.")
      .def_ro("plaquette", &ChainResult::plaquette)
      .def_ro("exp_minus_dh", &ChainResult::exp_minus_dh)
      .def_ro("acceptance", &ChainResult::acceptance)
      .def_ro("summaries", &ChainResult::summaries, "Of the measurements, on rank 0.");
  record<EnsembleFailure>(module, "EnsembleFailure",
                          "A configuration that was left out, of all measurements or of one.")
      .def_ro("configuration", &EnsembleFailure::configuration)
      .def_ro("why", &EnsembleFailure::why);
  record<EnsembleResult>(module, "EnsembleResult", "What the measurements on an ensemble come to.")
      .def_ro("configurations", &EnsembleResult::configurations, "That the settings select.")
      .def_ro("measured", &EnsembleResult::measured, "Of those, in this run.")
      .def_ro("failures", &EnsembleResult::failures)
      .def_ro("summaries", &EnsembleResult::summaries, "On rank 0.");

  module.def("run_chain", run_chain, "settings"_a, "start"_a.none(), "on_trajectory"_a.none(),
             "on_note"_a.none(), "resume"_a, "overwrite"_a, "ranks"_a.none(), "comm"_a.none(),
             Guarded(), "See latko.hmc.");
  module.def("run_measurements", run_measurements, "settings"_a, "on_note"_a.none(), "overwrite"_a,
             "groups"_a, "comm"_a.none(), Guarded(), "See latko.measure_ensemble.");
  module.def("measure_once", measure_once, "gauge"_a, "text"_a, "seed"_a, "See latko.measure.");
}

}  // namespace latko::python
