#include <latko/operators/measure/quark_smearing.hpp>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/vector_ops.hpp>
#include <latko/operators/gauge/gauge_copy.hpp>

namespace latko {
namespace {

using detail::require;

/// The spatial links as a quark sees them: in its representation, and with its boundary phases.
template <class Kind>
void represent_in_space(const Field<double>& links, const GaugeField& gauge,
                        const BoundaryPhases& boundary) {
  const SiteReader<site::ColorMatrix<Kind::Group::kColors>> u(gauge);
  const SiteWriter<site::ColorMatrix<Kind::kColors>> out(links);
  const Coordinate size = gauge.geometry().size();
  Array<Complex<double>, 3> phases{};
  for (int i = 0; i < 3; ++i) phases[i] = {boundary[i].real(), boundary[i].imag()};
  for_each_site(
      "smearing links", links, LATKO_SITE(x) {
        const int i = x.vector;
        const auto crosses = x.coordinate(i) == size[i] - 1.0;
        const site::Complex phase = broadcast<site::Real>(phases[i]);
        const site::Complex factor{crosses ? phase.re : broadcast<site::Real>(1),
                                   crosses ? phase.im : site::Real{}};
        out(x) = factor * Kind::represent(u(x));
      });
}

template <int N>
void smear_in_steps(const Field<double>& quarks, const Field<double>& work,
                    const Field<double>& links, const GaussianSmearing& smearing) {
  using Quark = site::Spinor<N>;
  const double alpha = smearing.width * smearing.width / (4 * smearing.steps);
  const SiteReader<site::ColorMatrix<N>> u(links, 1);
  const SiteReader<Quark> readers[2] = {SiteReader<Quark>(quarks, 1), SiteReader<Quark>(work, 1)};
  const SiteWriter<Quark> writers[2] = {SiteWriter<Quark>(work), SiteWriter<Quark>(quarks)};
  for (int step = 0; step < smearing.steps; ++step) {
    const SiteReader<Quark> psi = readers[step % 2];
    const SiteWriter<Quark> out = writers[step % 2];
    for_each_site(
        {"gaussian smearing", (6.0 * 4 * N + 3) * kRealsOf<Quark>}, quarks, LATKO_SITE(x) {
          Quark neighbors{};
          for (int i = 0; i < 3; ++i) {
            neighbors += forward(u, psi, x, i);
            neighbors += backward(u, psi, x, i);
          }
          out(x) = (1 - 6 * alpha) * psi(x) + alpha * neighbors;
        });
  }
  if (smearing.steps % 2 == 1) copy(quarks, work);
}

}  // namespace

void check_smearing(const GaussianSmearing& smearing) {
  constexpr int kMostSmearingSteps = 100000;
  require(smearing.width >= 0 && std::isfinite(smearing.width),
          "the width of a smearing must be a number that is not negative, not {}", smearing.width);
  require(smearing.steps >= 0 && smearing.steps <= kMostSmearingSteps,
          "a smearing takes from 0 to {} steps, not {}", kMostSmearingSteps, smearing.steps);
  // The eigenvalues of Δ reach down to −12, and a step must not multiply by less than −1.
  const double least = std::ceil(1.5 * smearing.width * smearing.width);
  require(smearing.steps >= least,
          "a smearing of width {} needs at least {} steps, not {}; fewer would amplify the "
          "shortest waves",
          smearing.width, least, smearing.steps);
}

QuarkSmearing::QuarkSmearing(const GaugeField& gauge, const HopOptions& quarks,
                             const StoutParameters& stout)
    : colors_(dimension_of(quarks.rep, gauge.group())),
      links_(gauge.geometry(), {link_shape(colors_).reals, 3}, "smearing links") {
  GaugeField smeared = gauge;
  if (stout.steps != 0) {
    smeared = copy_of(gauge);
    stout_smear_in_space(smeared, stout);
  }
  detail::with_fermions(gauge.group(), quarks.rep, [&](auto kind) {
    represent_in_space<decltype(kind)>(links_, smeared, quarks.boundary);
  });
}

void QuarkSmearing::apply(const Field<double>& quarks, const GaussianSmearing& smearing,
                          Field<double> work) const {
  check_smearing(smearing);
  detail::require_shape("smearing", quarks, links_.geometry(),
                        spinor_shape(colors_, quarks.vectors()));
  if (smearing.width == 0) return;
  if (work.empty()) work = Field<double>(quarks.geometry(), quarks.shape(), "smeared quarks");
  detail::require_shape("smearing", work, quarks.geometry(), quarks.shape());
  detail::with_colors<detail::FermionKinds>(
      colors_, [&](auto n) { smear_in_steps<n>(quarks, work, links_, smearing); });
}

}  // namespace latko
