// The physics of correlators, measured as an ensemble file asks for them.

#include <numeric>

#include <latko/ensemble/ensemble.hpp>
#include <latko/operators/measure/hadron_choice.hpp>
#include <latko/solvers/solve.hpp>

#include "support/gauge_transform.hpp"

namespace latko::test {
namespace {

/// With unequal extents, and the ranks along time.
Geometry hadron_lattice() {
  return Lattice{"", {4, 2, 6, world().size() > 1 ? 2 : 6}, {}, HaloPath::automatic, kTime}
      .geometry();
}

Observables measured(const GaugeField& gauge, const std::string& keys, std::uint64_t seed = 1) {
  return parse_ensemble_file(
             "[ensemble]\nconfigurations = 'a'\noutput = 'b'\n[[measure]]\ntol = 1e-13\n" + keys)
      .measurements[0]
      ->measure(gauge, seed);
}

Observables hadrons_of(const GaugeField& gauge, const std::string& keys) {
  return measured(gauge, "kind = 'hadrons'\n" + keys);
}

Number value_at(const Observable& correlator, int t) {
  const auto at = static_cast<std::size_t>(t);
  return correlator.is_complex
             ? Number(correlator.values.at(2 * at), correlator.values.at(2 * at + 1))
             : correlator.values.at(at);
}

void expect_same_correlators(const Observables& a, const Observables& b, double tolerance) {
  for (const auto& [name, correlator] : a) {
    if (correlator.shape.size() != 1) continue;
    double size = 0;
    for (const double value : correlator.values) size = std::max(size, std::abs(value));
    EXPECT_GT(size, 0) << name;
    for (int t = 0; t < static_cast<int>(correlator.shape[0]); ++t) {
      EXPECT_LT(std::abs(value_at(correlator, t) - value_at(b.at(name), t)), tolerance * size)
          << name << " at " << t;
    }
  }
}

struct FreeQuark {
  double mass;
  double wilson;  // the coefficient of the Wilson term

  /// S(p) = (M − i Σ γ_μ sin p_μ) / (M² + Σ sin² p_μ), as its five coefficients.
  std::array<double, 5> at(const Coordinate& n, const Coordinate& size) const {
    std::array<double, 5> s{0, 0, 0, 0, mass};
    double squares = 0;
    for (int mu = 0; mu < kDimensions; ++mu) {
      const double p = 2 * M_PI * (n[mu] + (mu == kTime ? 0.5 : 0)) / size[mu];
      s[mu] = std::sin(p);
      s[4] += wilson * (1 - std::cos(p));
      squares += s[mu] * s[mu];
    }
    squares += s[4] * s[4];
    for (double& coefficient : s) coefficient /= squares;
    return s;
  }
};

/// The meson of two free quarks, as a sum over the momentum in its loop.
Number free_meson(const FreeQuark& quark, const FreeQuark& antiquark, const Gamma& g,
                  const Momentum& k, int t, const Coordinate& size) {
  const Gamma a = gamma5() * g;
  Number sum = 0;
  for (std::int64_t index = 0; index < volume_of(size); ++index) {
    const Coordinate n = coordinate_of(index, size);
    for (int energy = 0; energy < size[kTime]; ++energy) {
      const auto s = quark.at(n + Coordinate{k[0], k[1], k[2], energy}, size);
      const auto s_bar = antiquark.at(n, size);
      double trace = s[4] * s_bar[4];
      for (int mu = 0; mu < kDimensions; ++mu)
        trace += (a * gamma(mu) == gamma(mu) * a ? 1 : -1) * s[mu] * s_bar[mu];
      sum += 12 * trace * std::polar(1.0, 2 * M_PI * energy * t / size[kTime]);
    }
  }
  return sum / static_cast<double>(volume_of(size) * size[kTime]);
}

// A staggered propagator is half that of naive fermions, and has a quarter of their components.
TEST(Hadrons, OfFreeQuarksAreThoseOfMomentumSpace) {
  const Geometry geometry = hadron_lattice();
  for (const bool is_staggered : {false, true}) {
    const Observables found =
        hadrons_of(GaugeField(geometry, 3),
                   std::string(is_staggered ? "action = 'staggered'" : "action = 'wilson'") +
                       "\nmass = [0.7, 0.3]\nmesons = 'all'\nmomenta = [[1, 0, -2], [0, 0, 0]]\n"
                       "positions = [[1, 1, 2, 3], [0, 1, 5, 0]]");
    const double r = is_staggered ? 0 : 1;
    for (const Meson& meson : mesons_named({"all"})) {
      for (int t = 0; t < geometry.size()[kTime]; ++t) {
        const auto expected = [&](double heavy, const Momentum& k) {
          return free_meson({0.3, r}, {heavy, r}, meson.pairs[0].sink, k, t, geometry.size()) /
                 (is_staggered ? 16.0 : 1.0);
        };
        EXPECT_LT(std::abs(value_at(found.at(meson.name + " mass 0.3"), t) - expected(0.3, {})),
                  1e-11)
            << meson.name;
        EXPECT_LT(std::abs(value_at(found.at(meson.name + " mass 0.3,0.7 momentum 1,0,-2"), t) -
                           expected(0.7, {1, 0, -2})),
                  1e-11)
            << meson.name;
      }
    }
  }
}

TEST(Hadrons, DoNotDependOnTheGauge) {
  const GaugeTransform transform(hadron_lattice(), 3);
  for (const char* keys :
       {"action = 'clover'\nmass = 0.2\ncsw = 1\nmesons = ['all', 'gtg5:g5']\nmomenta = [1, 0, 1]\n"
        "baryons = ['nucleon', 'delta']\npositions = [1, 0, 3, 1]\nsmear_source = [1.5, 5]\n"
        "smear_sink = [1, 2]\nsmear_links = [0.1, 2]",
        "action = 'hisq'\nmass = 0.3\nmesons = ['pion', 'rho', 'gtg5']\npositions = 2"})
    expect_same_correlators(hadrons_of(transform.original(), keys),
                            hadrons_of(transform.transformed(), keys), 1e-10);
}

// Gauge fixing must undo the transformation, up to one matrix on each time slice.
TEST(Hadrons, FromAWallAreMeasuredInCoulombGauge) {
  const GaugeTransform transform(hadron_lattice(), 3);
  const GaugeField unit(transform.original().geometry(), 3);
  const GaugeField rough(unit.geometry(), 3);
  copy(rough.links(), transform.links(unit.links(), 1));
  const char* keys = "action = 'wilson'\nmass = 0.5\nsource = 'wall'\nbaryons = 'nucleon'";
  const Observables found = hadrons_of(rough, keys);
  EXPECT_NEAR(
      std::abs(value_at(found.at("pion"), 1) / value_at(hadrons_of(unit, keys).at("pion"), 1)), 1,
      1e-6);
}

TEST(Hadrons, KeepTheirSignWhereverTheSourceIs) {
  const GaugeField unit(hadron_lattice(), 3);
  const std::string keys = "action = 'wilson'\nmass = 0.5\nbaryons = ['nucleon', 'delta']\n";
  const Observables at_origin = hadrons_of(unit, keys);
  expect_same_correlators(at_origin, hadrons_of(unit, keys + "positions = 3"), 1e-11);
  EXPECT_GT(value_at(at_origin.at("nucleon"), 1).real(), 0);
}

TEST(Hadrons, FromZ2NoiseAverageToThoseOfPointSources) {
  const GaugeField unit(hadron_lattice(), 2);
  const std::string keys = "action = 'wilson'\nmass = 1\nmesons = 'rho'\n";
  const double exact = value_at(hadrons_of(unit, keys).at("rho"), 1).real();
  Scalars samples;
  for (std::uint64_t seed = 0; seed < 96; ++seed) {
    samples.push_back(
        value_at(measured(unit, keys + "kind = 'hadrons'\nsource = 'z2'", seed).at("rho"), 1)
            .real());
  }
  const Estimate mean = estimate_independent_mean(samples);
  EXPECT_NEAR(mean.mean, exact, 4 * mean.error);
  EXPECT_LT(mean.error, 0.05 * exact);
}

TEST(Hadrons, TheCondensateOfFreeQuarksIsWithinItsErrors) {
  const Geometry geometry = hadron_lattice();
  double exact = 0;
  for (std::int64_t index = 0; index < geometry.volume(); ++index)
    exact += 12 * FreeQuark{0.4, 1}.at(coordinate_of(index, geometry.size()), geometry.size())[4];
  exact /= static_cast<double>(geometry.volume());
  const Estimate mean = estimate_independent_mean(
      measured(GaugeField(geometry, 3),
               "kind = 'condensate'\naction = 'wilson'\nmass = 0.4\nnoises = 24")
          .at("condensate")
          .values);
  EXPECT_NEAR(mean.mean, exact, 4 * mean.error);
  EXPECT_LT(mean.error, 0.01 * exact);
}

// Summed over the lattice, the divergence of the axial current drops out of its Ward identity:
// m Σ pion + Σ midpoint = Re tr S(0, 0), on any field and for any Ls.
TEST(Hadrons, OfMobiusQuarksKeepTheAxialWardIdentity) {
  const GaugeField gauge = weak_random_gauge(hadron_lattice(), 3, 0.4, {6});
  const Coordinate position{1, 0, 2, 1};
  for (const double c5 : {0.0, 0.5}) {
    const auto dirac = make_dirac(
        gauge,
        Action({{"action", "mobius"}, {"mass", 0.2}, {"ls", 4}, {"b5", 1 + c5}, {"c5", c5}}));
    const Field<double> sources(gauge.geometry(), dirac->physical_shape(12));
    DilutedSource(gauge.geometry(), sources.shape(), SourceKind::point, position).fill(sources);
    const double contact = inner_product(sources, solve(*dirac, sources, {1e-13}).x).real();
    const Observables found = hadrons_of(
        gauge, detail::formatted("action = 'mobius'\nmass = 0.2\nls = 4\nb5 = {}\nc5 = {}\n"
                                 "positions = [{}]",
                                 1 + c5, c5, position));
    const auto total = [&](const char* name) {
      return std::accumulate(found.at(name).values.begin(), found.at(name).values.end(), 0.0);
    };
    EXPECT_NEAR((0.2 * total("local_pion") + total("midpoint")) / contact, 1, 1e-11);
    EXPECT_GT(total("midpoint"), 1e-3 * contact);
  }
}

}  // namespace
}  // namespace latko::test
