#include <latko/operators/stout.hpp>

#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/detail/runtime/interrupt.hpp>
#include <latko/core/vector_ops.hpp>

#include "gauge/exponential.hpp"
#include "gauge/force_sink.hpp"
#include "smearing_passes.hpp"

namespace latko {
namespace {

using detail::FieldAccess;
using detail::require;
using V = Lanes<double>;

constexpr double kMostSteps = 1e6;

template <int N>
struct StoutStep {
  using Link = ColorMatrix<V, N>;
  FieldAccess<double> out;
  FieldAccess<double> links;
  FieldAccess<double> staples;
  double rho;

  LATKO_INLINE void operator()(const detail::Work& work) const {
    const Link u = links.load<Link>(work.site, work.member);
    const Link c = rho * staples.load<Link>(work.site, work.member);
    out.store(work.site, work.member,
              detail::exponential(traceless_antihermitian(c * adjoint(u))) * u);
  }
};

/// Replaces the staples by their derivative, and `bar` by the share of the link itself.
template <int N>
struct StoutBackward {
  using Link = ColorMatrix<V, N>;
  FieldAccess<double> bar;
  FieldAccess<double> links;
  FieldAccess<double> staples;
  double rho;

  LATKO_INLINE void operator()(const detail::Work& work) const {
    const auto at = [&](const FieldAccess<double>& field) {
      return field.load<Link>(work.site, work.member);
    };
    const Link x = rho * traceless_antihermitian(at(staples) * adjoint(at(links)));
    const Link lambda = rho * traceless_antihermitian(
                                  detail::exponential_backward(x, at(bar) * adjoint(at(links))));
    Link own = adjoint(detail::exponential(x)) * at(bar);
    add_product(own, adjoint(lambda), at(staples));
    staples.store(work.site, work.member, lambda * at(links));
    bar.store(work.site, work.member, own);
  }
};

/// `out` may be `u`.
void stout_step(const Field<double>& out, const Field<double>& u, const Field<double>& staples,
                double rho) {
  detail::with_colors(detail::colors_of(u), [&](auto n) {
    detail::for_each_site<V>({"stout", 50 * u.local_reals(), 3 * u.local_bytes()}, u.sites(),
                             StoutStep<n>{out.access(), u.access(), staples.access(), rho});
  });
}

/// Only the first `axes` axes take part.
void smear_in_place(const GaugeField& gauge, const StoutParameters& parameters, int axes) {
  check_stout(parameters);
  if (parameters.steps == 0) return;
  const Field<double> u = gauge.links().subset(0, axes);
  const Field<double> staples(gauge.geometry(), u.shape(), "staples");
  const detail::StaplePass pass = detail::plaquette_pass(axes);
  detail::GhostPadding ghost_padding(gauge.geometry(), 1);
  for (int step = 0; step < parameters.steps; ++step) {
    detail::check_interrupt(gauge.geometry().communicator());
    const Field<double> padded = ghost_padding.pad(0, u);
    ghost_padding.compute(staples, [&](const Field<double>& out) { pass.run(out, {padded}); });
    stout_step(u, u, staples, parameters.rho);
  }
}

}  // namespace

void check_stout(const StoutParameters& parameters) {
  require(parameters.steps >= 0 && parameters.steps <= kMostSteps,
          "the number of stout steps must be from 0 to {}, not {}", kMostSteps, parameters.steps);
  require(std::isfinite(parameters.rho), "the stout parameter rho is not a finite number");
}

StoutLinks::StoutLinks(const Geometry& geometry, GaugeKind kind, const StoutParameters& parameters)
    : rho_(parameters.rho), ghost_padding_(geometry, 1) {
  check_stout(parameters);
  for (int step = 0; step < parameters.steps; ++step) levels_.emplace_back(geometry, kind);
  if (levels_.empty()) return;
  levels_.insert(levels_.begin(), levels_.front());
  staples_ = Field<double>(geometry, link_shape(kind.group.colors()), "staples");
}

void StoutLinks::sum_staples(const Field<double>& padded) {
  ghost_padding_.compute(
      staples_, [&](const Field<double>& out) { detail::plaquette_pass().run(out, {padded}); });
}

GaugeField StoutLinks::update(const GaugeField& gauge) {
  if (levels_.empty()) return gauge;
  levels_[0] = gauge;
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    const Field<double>& u = levels_[level - 1].links();
    sum_staples(ghost_padding_.pad(0, u));
    stout_step(levels_[level].links(), u, staples_, rho_);
  }
  return levels_.back();
}

void StoutLinks::backward(const ForceTarget& target,
                          const std::function<void(const ForceTarget&)>& derivative) {
  if (levels_.empty()) return derivative(target);
  const Field<double> bar = bar_.like(staples_);
  set_zero(bar);
  derivative(ForceTarget::add_to(bar));
  for (std::size_t level = levels_.size() - 1; level > 0; --level) {
    const Field<double>& u = levels_[level - 1].links();
    const Field<double> padded = ghost_padding_.pad(0, u);
    sum_staples(padded);
    detail::with_colors(levels_[0].colors(), [&](auto n) {
      detail::for_each_site<V>({"stout backward", 240 * n * u.local_reals(), 5 * u.local_bytes()},
                               u.sites(),
                               StoutBackward<n>{bar.access(), u.access(), staples_.access(), rho_});
    });
    const Field<double> staples_bar = ghost_padding_.pad(1, staples_);
    ghost_padding_.collect(ForceTarget::add_to(bar), [&](const ForceTarget& sum) {
      detail::plaquette_pass()
          .backward("staple force", 0, kDimensions, 1)
          .run(sum, {padded, staples_bar});
    });
  }
  deposit(target, bar);
}

void stout_smear(const GaugeField& gauge, const StoutParameters& parameters) {
  smear_in_place(gauge, parameters, kDimensions);
}

void stout_smear_in_space(const GaugeField& gauge, const StoutParameters& parameters) {
  smear_in_place(gauge, parameters, kTime);
}

}  // namespace latko
