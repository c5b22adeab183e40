#include <latko/io/plaquette.hpp>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>

namespace latko {
namespace {

constexpr int kPlanes = 6;

/// Has a CPU fetch the link along nu that the next cell will read at this one's step along mu. Its
/// own prefetchers do not follow so many short streams.
template <int N>
LATKO_INLINE void prefetch_link([[maybe_unused]] const detail::FieldAccess<double>& links,
                                [[maybe_unused]] const SitePoint& x, [[maybe_unused]] int mu,
                                [[maybe_unused]] int nu) {
  if constexpr (!kOnGpu) {
    const detail::Step step = x.layout->step(x.layout->position(x.home.cell), 2 * mu);
    const detail::Site site = x.layout->neighbor<site::Real>(x.home, step, 2 * mu);
    links.prefetch<2 * N * N, detail::Cache::second>({site.cell + 1, site.lane}, nu);
  }
}

template <int N>
double sum_plaquettes(const Field<double>& links, int span,
                      std::shared_ptr<detail::Ghosts> buffers) {
  const SiteReader<site::ColorMatrix<N>> u(links, span, std::move(buffers));
  const auto access = links.access();
  return sum_over_sites(
      {"plaquette", kPlanes * 16 * N * N * N}, links.geometry(), LATKO_SITE(x) {
        site::Real sum{};
        for (int mu = 0; mu < kDimensions; ++mu) {
          for (int nu = mu + 1; nu < kDimensions; ++nu) {
            prefetch_link<N>(access, x, mu, nu);
            prefetch_link<N>(access, x, nu, mu);
            sum += real_dot(u(x, mu) * u(x.shifted(mu, span), nu),
                            u(x, nu) * u(x.shifted(nu, span), mu));
          }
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
