#include <latko/operators/measure/quark_smearing.hpp>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/runtime/interrupt.hpp>
#include <latko/core/vector_ops.hpp>
#include <latko/operators/gauge/gauge_copy.hpp>

#include "hop/link_formats.hpp"

namespace latko {
namespace {

using detail::require;

/// Multiplies the spatial links that cross the lattice's edge by the quarks' boundary phases.
void add_boundary_phases(const Field<double>& links, const BoundaryPhases& boundary) {
  const Field<double> numbers = links.in_slices_of(2);
  const SiteReader<site::Complex> u(numbers);
  const SiteWriter<site::Complex> out(numbers);
  const Coordinate size = links.geometry().size();
  const int count = numbers.members() / 3;
  Array<Complex<double>, 3> phases{};
  for (int i = 0; i < 3; ++i) phases[i] = {boundary[i].real(), boundary[i].imag()};
  for_each_site(
      "smearing links", {links.geometry(), 3}, LATKO_SITE(x) {
        const int i = x.vector;
        const auto crosses = x.coordinate(i) == size[i] - 1.0;
        const site::Complex phase = broadcast<site::Real>(phases[i]);
        const site::Complex factor{crosses ? phase.re : broadcast<site::Real>(1),
                                   crosses ? phase.im : site::Real{}};
        for (int k = i * count; k < (i + 1) * count; ++k) out(x, k) = factor * u(x, k);
      });
}

/// The links are in blocks of N colours. A Quark is a whole spinor, or N colours of one spin.
template <int N, class Quark>
void smear_in_steps(const Field<double>& all_quarks, const Field<double>& all_work,
                    const Field<double>& links, const GaussianSmearing& smearing) {
  const Field<double> quarks = all_quarks.in_slices_of(kRealsOf<Quark>);
  const Field<double> work = all_work.in_slices_of(kRealsOf<Quark>);
  const int blocks = all_quarks.shape().reals / (2 * kSpins * N);
  const double alpha = smearing.width * smearing.width / (4 * smearing.steps);
  const SiteReader<site::ColorMatrix<N>> u(links, 1);
  const SiteReader<Quark> readers[2] = {SiteReader<Quark>(quarks, 1), SiteReader<Quark>(work, 1)};
  const SiteWriter<Quark> writers[2] = {SiteWriter<Quark>(work), SiteWriter<Quark>(quarks)};
  detail::InterruptPoll poll;
  for (int step = 0; step < smearing.steps; ++step) {
    poll(quarks.geometry().communicator());
    const SiteReader<Quark> psi = readers[step % 2];
    const SiteWriter<Quark> out = writers[step % 2];
    for_each_site(
        {"gaussian smearing", (6.0 * 4 * N * blocks + 3) * kRealsOf<Quark>}, quarks, LATKO_SITE(x) {
          const int parts = std::is_same_v<Quark, site::Spinor<N>> ? 1 : blocks;
          const int row = x.vector % parts;
          Quark neighbors{};
          for (int i = 0; i < 3; ++i) {
            for (int column = 0; column < parts; ++column) {
              const int other = x.vector - row + column;
              neighbors += u(x, (i * parts + row) * parts + column) * psi(x + i, other);
              neighbors +=
                  adjoint(u(x - i, (i * parts + column) * parts + row)) * psi(x - i, other);
            }
          }
          out(x) = (1 - 6 * alpha) * psi(x) + alpha * neighbors;
        });
  }
  if (smearing.steps % 2 == 1) copy(all_quarks, all_work);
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
      is_real_(is_real(quarks.rep, gauge.group())) {
  GaugeField smeared = gauge;
  if (stout.steps != 0) {
    smeared = copy_of(gauge);
    stout_smear_in_space(smeared, stout);
  }
  detail::MatrixBlocks blocks = detail::blocks_of(quarks.rep, gauge.group());
  blocks.is_real = false;  // for the phases
  links_ = Field<double>(gauge.geometry(), blocks.shape(3), "smearing links");
  const Field<double> spatial = smeared.links().subset(0, 3);
  if (quarks.rep == Representation::fundamental) {
    copy(links_, spatial);
  } else {
    const detail::RepresentationMap map(gauge.geometry().communicator(), gauge.group(), quarks.rep,
                                        blocks);
    map.forward(links_, spatial);
    synchronize();  // the kernel reads the map
  }
  add_boundary_phases(links_, quarks.boundary);
}

void QuarkSmearing::apply(const Field<double>& quarks, const GaussianSmearing& smearing,
                          Field<double> work) const {
  check_smearing(smearing);
  detail::require_shape("smearing", quarks, links_.geometry(),
                        spinor_shape(colors_, quarks.vectors()));
  if (smearing.width == 0) return;
  if (work.empty()) work = Field<double>(quarks.geometry(), quarks.shape(), "smeared quarks");
  detail::require_shape("smearing", work, quarks.geometry(), quarks.shape());
  if (detail::is_group_size(colors_) && links_.vectors() == 3) {
    return detail::with_colors(colors_, [&](auto n) {
      smear_in_steps<n, site::Spinor<n>>(quarks, work, links_, smearing);
    });
  }
  detail::with_blocks(colors_, is_real_, [&](auto kind) {
    constexpr int kN = decltype(kind)::kColors;
    smear_in_steps<kN, site::ColorVector<kN>>(quarks, work, links_, smearing);
  });
}

}  // namespace latko
