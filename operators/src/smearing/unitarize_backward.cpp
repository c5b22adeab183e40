#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/operators/smearing/unitarizer.hpp>

#include "polar_factor.hpp"

namespace latko {
namespace {

using detail::Invariants;
using V = Lanes<double>;
using Link = ColorMatrix<V, 3>;

/// Those of the three numbers plus delta.
LATKO_INLINE Invariants<V> shifted_by(const Invariants<V>& g, const V& delta) {
  return {g.sum + 3 * delta, g.pairs + delta * (2 * g.sum + 3 * delta),
          g.product + delta * (g.pairs + delta * (g.sum + delta))};
}

/// The X of H X + X H = C, for Hermitian C and positive H with the invariants s and the square Q.
/// This is Hoger and Carlson's solution (1984).
LATKO_INLINE Link solve_sylvester(const Link& h, const Link& q, const Invariants<V>& s,
                                  const Link& c) {
  const V u = s.sum;
  const V v = s.pairs;
  const V w = s.product;
  const V d = u * v - w;
  const auto polynomial = [&](const V& constant, const V& linear, const V& quadratic) {
    Link p = quadratic * q;
    p += linear * h;
    add_to_diagonal(p, constant);
    return p;
  };
  Link x = c * polynomial(u * u * w + v * d, -u * u * v, d);
  add_product(x, h, c * polynomial(-u * u * v, u * u * u + w, -u * u));
  add_product(x, q, c * polynomial(d, -u * u, u));
  return 1 / (2 * w * d) * x;
}

/// With Q = V†V = H² and P = H⁻¹, W = V P has δP = −P δH P and H δH + δH H = δQ.
struct Backward {
  detail::FieldAccess<double> bar;
  detail::FieldAccess<double> links;
  double filter;
  int lanes;

  LATKO_INLINE void operator()(const detail::Work& work) const {
    const auto m = links.load<Link>(work.site, work.member);
    const Invariants<V> g = detail::PolarParts<V>(m).squares;
    // All eigenvalues exceed the filter if the invariants of Q − filter are all positive.
    const Invariants<V> excess = shifted_by(g, broadcast<V>(-filter));
    V least = excess.sum < excess.pairs ? excess.sum : excess.pairs;
    least = least < excess.product ? least : excess.product;
    const V one = detail::ones_in_lanes<V>(lanes);
    const V delta = (least > 0 ? V{} : broadcast<V>(filter)) + (1 - one);

    const Invariants<V> s = detail::invariants_of_roots(shifted_by(g, delta));
    Link q = gram(adjoint(m));
    add_to_diagonal(q, delta);
    Link h = -gram(q);
    h += (s.sum * s.sum - s.pairs) * q;
    add_to_diagonal(h, s.sum * s.product);
    h = 1 / (s.sum * s.pairs - s.product) * h;
    Link p = q;
    p -= s.sum * h;
    add_to_diagonal(p, s.pairs);
    p = 1 / s.product * p;

    Link result = bar.load<Link>(work.site, work.member) * p;
    Link c = p * (adjoint(m) * result);
    c += adjoint(c);
    add_product(result, -m, solve_sylvester(h, q, s, c));
    bar.store(work.site, work.member, result);
  }
};

}  // namespace

void unitarize_backward(const Field<double>& bar, const Field<double>& v, double filter) {
  detail::require(filter >= 0, "the force filter must not be negative");
  detail::require_shape("a projection's force", v, v.geometry(), link_shape(3));
  detail::require_shape("a projection's force", bar, v.geometry(), link_shape(3));
  detail::for_each_site<V>({"unitarize force", 160 * v.local_reals(), 3 * v.local_bytes()},
                           v.sites(),
                           Backward{bar.access(), v.access(), filter, v.geometry().layout().lanes});
}

}  // namespace latko
