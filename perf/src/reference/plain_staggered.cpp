#include <latko/perf/detail/plain_staggered.hpp>

#include <latko/core/detail/lattice/site_loop.hpp>

namespace latko::detail {
namespace {

using Link = ColorMatrix<double, 3>;
using Vector = ColorVector<double, 3>;

constexpr int kDepth = 3;

/// Looks sites up by their coordinates in the rank's block, which may lie a little outside it.
struct Lookup {
  FieldAccess<double> field;
  SiteLayout layout;
  Coordinate padding;

  explicit Lookup(const PaddedField& padded)
      : field(padded.field().access()),
        layout(padded.field().geometry().layout()),
        padding(padded.padding()) {}

  template <class Value>
  LATKO_HOST_DEVICE Value at(Coordinate x, int member) const {
    for (int mu = 0; mu < kDimensions; ++mu) x = shifted(x, mu, padding[mu], layout.extent);
    return field.load<Value>(layout.site_at(x), member);
  }
};

LATKO_INLINE Coordinate moved(Coordinate x, int mu, int steps) {
  x[mu] += steps;
  return x;
}

/// Where the sites of a rank's block lie in the lattice.
struct Place {
  SiteLayout layout;
  Coordinate origin;
  Coordinate size;

  explicit Place(const Geometry& geometry)
      : layout(geometry.layout()), origin(geometry.origin()), size(geometry.size()) {}

  LATKO_INLINE bool is_among(const Site& site, int stride) const {
    return index_of(origin + layout.coordinate(site), size) % stride == 0;
  }
};

struct PlainHop {
  FieldAccess<double> out;
  Place place;
  Lookup psi;
  Lookup links;
  Array<Complex<double>, kDimensions> boundary;
  int steps;

  LATKO_INLINE void operator()(const Work& work) const {
    const Coordinate x = place.layout.coordinate(work.site);
    const Coordinate global = place.origin + x;
    const Coordinate exponents{global[3], global[3] + global[0], global[3] + global[0] + global[1],
                               0};
    Vector sum = steps == 1 ? Vector{} : out.load<Vector>(work.site, work.member);
    for (int mu = 0; mu < kDimensions; ++mu) {
      const Coordinate behind = moved(x, mu, -steps);
      Vector forward = links.at<Link>(x, mu) * psi.at<Vector>(moved(x, mu, steps), work.member);
      Vector backward = adjoint(links.at<Link>(behind, mu)) * psi.at<Vector>(behind, work.member);
      for (int step = 1; step <= steps; ++step) {
        if ((global[mu] + step) % place.size[mu] == 0) forward = boundary[mu] * forward;
        if ((global[mu] + 1 - step) % place.size[mu] == 0) backward = conj(boundary[mu]) * backward;
      }
      const double eta = exponents[mu] % 2 == 0 ? 1 : -1;
      sum += eta * forward;
      sum -= eta * backward;
    }
    out.store(work.site, work.member, sum);
  }
};

struct PlainPaths {
  FieldAccess<double> fat;
  FieldAccess<double> long_links;
  Place place;
  Lookup links;
  PathCoefficients c;
  int stride;

  /// Directions are numbered as in site_layout.hpp.
  struct Path {
    Array<int, 7> directions;
    int length;
  };

  LATKO_HOST_DEVICE Link walk(Coordinate x, const Path& path) const {
    Link product{};
    add_to_diagonal(product, 1.0);
    for (int i = 0; i < path.length; ++i) {
      const int mu = path.directions[i] / 2;
      const bool forward = path.directions[i] % 2 == 0;
      const Coordinate next = moved(x, mu, forward ? 1 : -1);
      const Link link = links.at<Link>(forward ? x : next, mu);
      product = product * (forward ? link : adjoint(link));
      x = next;
    }
    return product;
  }

  /// That of the path which starts with these steps out, and zero if there is no such path.
  LATKO_INLINE double coefficient(const Path& path, int mu, int steps_out) const {
    const auto& d = path.directions;
    if (steps_out == 2 && d[0] == d[1] && d[0] / 2 != mu) return c.lepage;
    unsigned axes = 1U << mu;
    for (int i = 0; i < steps_out; ++i) {
      if ((axes >> (d[i] / 2) & 1U) != 0) return 0;
      axes |= 1U << (d[i] / 2);
    }
    const double by_steps[] = {c.one_link, c.three_link, c.five_link, c.seven_link};
    return by_steps[steps_out];
  }

  LATKO_INLINE void operator()(const Work& work) const {
    if (!place.is_among(work.site, stride)) return;
    const Coordinate x = place.layout.coordinate(work.site);
    const int mu = work.member;
    Link sum{};
    for (int steps_out = 0, choices = 1; steps_out <= 3; ++steps_out, choices *= kDirections) {
      for (int choice = 0; choice < choices; ++choice) {
        Path path{{}, 2 * steps_out + 1};
        path.directions[steps_out] = 2 * mu;
        for (int i = 0, rest = choice; i < steps_out; ++i, rest /= kDirections) {
          path.directions[i] = rest % kDirections;
          path.directions[2 * steps_out - i] = path.directions[i] ^ 1;
        }
        const double weight = coefficient(path, mu, steps_out);
        if (weight != 0) sum += weight * walk(x, path);
      }
    }
    fat.store(work.site, mu, sum);
    if (long_links.data != nullptr)
      long_links.store(work.site, mu, c.naik * walk(x, {{2 * mu, 2 * mu, 2 * mu}, 3}));
  }
};

struct PlainProjection {
  FieldAccess<double> out;
  FieldAccess<double> links;
  Place place;
  int stride;

  LATKO_INLINE void operator()(const Work& work) const {
    if (!place.is_among(work.site, stride)) return;
    auto x = links.load<Link>(work.site, work.member);
    for (int iteration = 0; iteration < 30; ++iteration) {
      const Complex<double> det = determinant(x);
      Link inverse_adjoint;
      for (int i = 0; i < 3; ++i) {
        inverse_adjoint[i] =
            1 / real_dot(det, det) * det * conj(cross(x[(i + 1) % 3], x[(i + 2) % 3]));
      }
      // Giving both terms the same size speeds up the start.
      const double balance =
          sqrt(sqrt(real_dot(inverse_adjoint, inverse_adjoint) / real_dot(x, x)));
      x = balance / 2 * x;
      x += 1 / (2 * balance) * inverse_adjoint;
    }
    out.store(work.site, work.member, x);
  }
};

}  // namespace

void plain_staggered_hop(const Field<double>& out, const Field<double>& in,
                         const StaggeredLinks& links, const BoundaryPhases& boundary) {
  Array<Complex<double>, kDimensions> phases{};
  for (int mu = 0; mu < kDimensions; ++mu) phases[mu] = {boundary[mu].real(), boundary[mu].imag()};
  const PaddedField psi(in, kDepth);
  for (const int steps : {1, 3}) {
    const Field<double>& field = steps == 1 ? links.one_hop : links.three_hop;
    if (field.empty()) continue;
    const PaddedField padded(field, kDepth);
    for_each_site<double>(
        {"plain staggered"}, out.sites(),
        PlainHop{out.access(), Place(out.geometry()), Lookup(psi), Lookup(padded), phases, steps});
    synchronize();
  }
}

void plain_smearing(const StaggeredLinks& out, const Field<double>& links,
                    const PathCoefficients& coefficients, int stride) {
  const PaddedField padded(links, kDepth);
  for_each_site<double>({"plain paths"}, links.sites(),
                        PlainPaths{out.one_hop.access(), out.three_hop.access(),
                                   Place(links.geometry()), Lookup(padded), coefficients, stride});
  synchronize();
}

void plain_projection(const Field<double>& out, const Field<double>& links, int stride) {
  for_each_site<double>(
      {"plain polar"}, links.sites(),
      PlainProjection{out.access(), links.access(), Place(links.geometry()), stride});
}

}  // namespace latko::detail
