// Smearing, flow, gauge fixing and measurements of the links.

#include <latko/operators/gauge/characters.hpp>
#include <latko/operators/gauge/flow.hpp>
#include <latko/operators/gauge/gauge_fixing.hpp>
#include <latko/operators/gauge/gauge_loops.hpp>
#include <latko/operators/gauge/wilson_loops.hpp>
#include <latko/operators/observables.hpp>

#include "lattice_handles.hpp"

using namespace latko;
using namespace latko::detail;

namespace {

constexpr int kRealsOfPoint = 4;

int points_in(int count) {
  require(count >= 0 && count % kRealsOfPoint == 0, "'count' must be {} for each point, not {}",
          kRealsOfPoint, count);
  return count / kRealsOfPoint;
}

}  // namespace

latko_status latko_gauge_copy(latko_gauge* gauge, const latko_gauge* original) {
  return guarded(__func__, [&] {
    const Field<double>& links = links_of(original).links();
    const Field<double>& target = object_of(gauge, "gauge").gauge.links();
    require_shape("a copy", target, links.geometry(), links.shape());
    require(gauge->gauge.kind() == original->gauge.kind(),
            "an {} field cannot take the links of an {} one", gauge->gauge.kind().name(),
            original->gauge.kind().name());
    if (gauge == original) return;
    copy(target, links);
    gauge->is_usable = true;
    gauge->metadata = original->metadata;
  });
}

latko_status latko_gauge_stout(latko_gauge* gauge, int steps, double rho, int in_space) {
  return guarded(__func__, [&] {
    (in_space != 0 ? stout_smear_in_space : stout_smear)(links_of(gauge), {steps, rho});
    gauge->metadata = {};
  });
}

latko_status latko_gauge_measure(latko_gauge_report* report, const latko_gauge* gauge) {
  return guarded(__func__, [&] {
    const ReportWriter writer(not_null(report, "report"));
    const GaugeField& links = links_of(gauge);
    const Loops loops = GaugeLoops(links.geometry()).means(links, {1, 1});
    const std::complex<double> polyakov = polyakov_loop(links);
    const FieldStrengthSums sums = field_strength_sums(links);
    writer.write({0,
                  loops.plaquette,
                  loops.rectangle,
                  {polyakov.real(), polyakov.imag()},
                  sums.topological_charge,
                  sums.energy_density});
  });
}

latko_status latko_gauge_slices(double slices[], int count, const latko_gauge* gauge) {
  return guarded(__func__, [&] {
    const GaugeField& links = links_of(gauge);
    const int times = links.geometry().size()[kTime];
    check_array(links.geometry().communicator(), slices, count, std::int64_t{3} * times);
    const GaugeSlices found = field_strength_sums(links).slices;
    for (int t = 0; t < times; ++t) {
      for (const Scalars* column :
           {&found.energy_density, &found.plaquette_energy, &found.topological_charge})
        *slices++ = (*column)[t];
    }
  });
}

latko_status latko_gauge_characters(double means[2], const latko_gauge* gauge, const char* rep) {
  return guarded(__func__, [&] {
    const Action fermion({{"mass", 0}, {"rep", not_null(rep, "rep")}});
    const MeanCharacters found = mean_characters(links_of(gauge), fermion.hop().rep);
    not_null(means, "means")[0] = found.plaquette;
    means[1] = found.link_trace;
  });
}

latko_status latko_gauge_wilson_loops(double loops[], int count, const latko_gauge* gauge,
                                      int most_r, int most_t) {
  return guarded(__func__, [&] {
    const GaugeField& links = links_of(gauge);
    check_wilson_loops(links, most_r, most_t);
    check_array(links.geometry().communicator(), loops, count, std::int64_t{most_r} * most_t);
    for (const Scalars& row : wilson_loops(links, most_r, most_t))
      loops = std::copy(row.begin(), row.end(), loops);
  });
}

latko_status latko_gauge_flow(double history[], int count, latko_gauge* gauge, double time,
                              const latko_flow_options* options) {
  return guarded(__func__, [&] {
    const latko_flow_options given = read_options(options);
    const GaugeField& links = links_of(gauge);
    const Communicator& ranks = links.geometry().communicator();
    check_array(ranks, history, count, static_cast<std::int64_t>(ranks.max(count)));
    const int points = points_in(count);
    require(points == 0 || time > 0, "a history needs a time that is positive, not {}", time);
    const FlowHistory found =
        flow_history(links, {time, or_default(given.step, kUsualFlowStep),
                             points > 1 ? time / points : 0, given.tolerance});
    gauge->metadata = {};
    for (int i = 0; i < points; ++i) {
      const FlowPoint& point = found.points.at(i);
      for (const double value : {point.t, point.t2E, point.t2E_plaquette, point.topological_charge})
        *history++ = value;
    }
  });
}

latko_status latko_flow_scales(double scales[2], const double history[], int count,
                               double reference) {
  return guarded(__func__, [&] {
    Scalars t;
    Scalars t2e;
    for (std::ptrdiff_t i = 0; i < points_in(count); ++i) {
      t.push_back(not_null(history, "history")[kRealsOfPoint * i]);
      t2e.push_back(history[kRealsOfPoint * i + 1]);
    }
    not_null(scales, "scales")[0] = flow_t0(t, t2e, or_default(reference, kFlowReference));
    scales[1] = flow_w0(t, t2e, or_default(reference, kFlowReference));
  });
}

latko_status latko_gauge_fix(latko_gauge* gauge, latko_fix_report* report,
                             const latko_fix_options* options) {
  return guarded(__func__, [&] {
    const ReportWriter writer(report);
    const latko_fix_options given = read_options(options);
    GaugeFixing fixing{
        choice("condition", given.condition, {GaugeCondition::coulomb, GaugeCondition::landau})};
    fixing.tolerance = or_default(given.tolerance, fixing.tolerance);
    fixing.max_iterations = or_default(given.max_iterations, fixing.max_iterations);
    fixing.overrelaxation = or_default(given.overrelaxation, fixing.overrelaxation);
    const GaugeFixResult result = fix_gauge(links_of(gauge), fixing);
    gauge->metadata = {};
    writer.write({0, result.functional, result.theta, result.iterations});
  });
}
