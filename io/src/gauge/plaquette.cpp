#include <latko/io/plaquette.hpp>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>

namespace latko {
namespace {

constexpr int kPlanes = 6;

template <int N>
double sum_plaquettes(const Field<double>& links, int span,
                      std::shared_ptr<detail::Ghosts> buffers) {
  const SiteReader<site::ColorMatrix<N>> u(links, span, std::move(buffers));
  return sum_over_sites(
      {"plaquette", kPlanes * 16 * N * N * N}, links.geometry(), LATKO_SITE(x) {
        site::Real sum{};
        for (int mu = 0; mu < kDimensions; ++mu) {
          for (int nu = mu + 1; nu < kDimensions; ++nu)
            sum += real_dot(u(x, mu) * u(x.shifted(mu, span), nu),
                            u(x, nu) * u(x.shifted(nu, span), mu));
        }
        return sum;
      });
}

template <int N>
double sum_traces(const GaugeField& gauge) {
  const SiteReader<site::ColorMatrix<N>> u(gauge);
  return sum_over_sites(
      {"link trace", N}, gauge.links(), LATKO_SITE(x) { return trace(u(x)).re; });
}

}  // namespace

double plaquette(const Field<double>& links, int span, std::shared_ptr<detail::Ghosts> buffers) {
  const int colors = detail::colors_of(links);
  detail::require_shape("a plaquette", links, links.geometry(), link_shape(colors));
  detail::require(span >= 1 && span <= 4, "a plaquette's links span 1 to 4 sites, not {}", span);
  const double sum =
      detail::with_colors(colors, [&](auto n) { return sum_plaquettes<n>(links, span, buffers); });
  return sum / (static_cast<double>(links.geometry().volume()) * kPlanes * colors);
}

double link_trace(const GaugeField& gauge) {
  const double sum =
      detail::with_colors(gauge.colors(), [&](auto n) { return sum_traces<n>(gauge); });
  return sum / (static_cast<double>(gauge.geometry().volume()) * kDimensions * gauge.colors());
}

}  // namespace latko
