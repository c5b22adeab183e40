#include <latko/operators/staggered/staggered_hop.hpp>

#include <algorithm>
#include <cmath>

#include <latko/comms/site_kernel.hpp>

#include "hop/hop_state.hpp"

namespace latko {
namespace {

using detail::require;

/// The root of the mean of tr(X† X) / 3.
double mean_size(const Field<double>& links, const Geometry& geometry) {
  detail::require_shape("a staggered operator, which is for SU(3),", links, geometry,
                        link_shape(3));
  const double norm = mean_link_norm(links);
  require(std::isfinite(norm), "the links hold a number that is not finite");
  return std::sqrt(norm);
}

/// Rids `size` of the rounding of its long sum, and returns the links' distance from size × U(3).
double fit_to_unitary(double& size, const Field<double>& links) {
  const SiteReader<site::ColorMatrix<3>> u(links);
  const double inverse = 1 / size;
  const auto sums = sum_over_sites(
      {"group distance", 144}, links, LATKO_SITE(x) {
        auto excess = gram(inverse * u(x));
        add_to_diagonal(excess, -1);
        return Array<site::Real, 2>{trace(excess).re, real_dot(excess, excess)};
      });
  const auto count = static_cast<double>(kDimensions * links.geometry().volume());
  const double mean = sums[0] / (3 * count);
  size *= std::sqrt(1 + mean);
  return std::sqrt(std::max(sums[1] / count - 3 * mean * mean, 0.0));
}

detail::LinkSource source_of(const StaggeredLinks& links, const BoundaryPhases& boundary) {
  const Geometry& geometry = links.one_hop.geometry();
  const bool has_far = !links.three_hop.empty();
  double size = mean_size(links.one_hop, geometry);
  if (has_far) size = mean_size(links.three_hop, geometry);
  double distance = size > 0 ? fit_to_unitary(size, has_far ? links.three_hop : links.one_hop) : 1;
  for (const std::complex<double>& phase : boundary)
    distance = std::max(distance, std::abs(std::norm(phase) - 1));
  return {links.one_hop, links.three_hop, distance, size};
}

detail::HopLinks make_links(const StaggeredLinks& links, const HopOptions& options) {
  require(options.rep == Representation::fundamental,
          "staggered fermions are in the fundamental representation only");
  const int reals = detail::reals_of(options.recon);
  require(reals != 12 && reals != 8, "recon {} is for Wilson-type fermions; use {} or 18", reals,
          reals + 1);
  const detail::LinkSource source = source_of(links, options.boundary);
  require(reals == 18 || source.distance < detail::kSinglePrecisionDistance,
          "recon {} needs unitary links and boundary phases of size 1, but these are off by {}; "
          "use recon 18",
          reals, source.distance);
  return {detail::StencilKind::staggered, Group(3), options, source};
}

}  // namespace

template <class T>
StaggeredHop<T>::StaggeredHop(const StaggeredLinks& links, const HopOptions& options)
    : Hop<T>(make_links(links, options)) {}

template <class T>
void StaggeredHop<T>::update(const StaggeredLinks& links) {
  this->state_->update(source_of(links, this->state_->boundary));
}

template <class T>
void StaggeredHop<T>::apply(const Field<T>& out, const Field<T>& in, const Epilogue<T>& epilogue,
                            EpilogueSum sum) {
  const auto& [near, far] = this->state_->links;
  Epilogue<T> with_scale = epilogue;
  with_scale.scale *= near.scale;
  const detail::StaggeredArguments<T> arguments{this->geometry().layout(),
                                                {out, with_scale},
                                                in.access(),
                                                near.field.access(),
                                                far.field.access(),
                                                static_cast<RealOf<T>>(far.scale / near.scale),
                                                sum == EpilogueSum::dot_with_addend};
  this->state_->run(arguments, out, in, epilogue);
}

template class StaggeredHop<Half>;
template class StaggeredHop<float>;
template class StaggeredHop<double>;

}  // namespace latko
