// Density matrices as a self-consistent loop needs them, beside Eigen's dense solutions.

#include <latko/solvers/density.hpp>

#include "support/blocks.hpp"

namespace latko::test {
namespace {

/// A random H with a gap of about 2 over its lowest third, and an overlap near 1.
template <class T>
struct System {
  static constexpr double kTolerance = std::is_same_v<T, float> ? 1e-3 : 1e-8;

  Draw draw;
  BlockGrid grid = draw.grid();
  std::vector<int> sizes = with_one_more(draw.atoms(16));
  BlockLayout layout = any_layout();
  Eigen::Index order = layout.rows();
  double occupied = std::floor(static_cast<double>(order) / 3);
  bool has_overlap = draw.below(3) > 0;
  Dense s = Dense::Identity(order, order) + (has_overlap ? 0.3 : 0) * noise();
  Dense h = Dense(Eigen::VectorXcd::NullaryExpr(
                      order, [&](Eigen::Index i) { return i < order / 3 ? -3.0 : 1.0; })
                      .asDiagonal()) +
            noise();

  static std::vector<int> with_one_more(std::vector<int> atoms) {
    atoms.push_back(5);
    return atoms;
  }

  BlockLayout any_layout() {
    return draw.square(grid, sizes, draw.among<Symmetry>({Symmetry::general, Symmetry::hermitian}));
  }

  /// Hermitian, with a spectrum within [−1, 1].
  Dense noise() {
    const Dense values =
        draw.twin(layout.with_symmetry(Symmetry::hermitian), detail::kIsComplex<T>, 0.5).values;
    return values / (0.1 + Eigenstates(values).energies.cwiseAbs().maxCoeff());
  }

  DensitySolver<T> solver(const DensityOptions& options) {
    const BlockLayout other = any_layout();
    return has_overlap ? DensitySolver<T>(matrix_of<T>(other, twin_of(other, s)), options)
                       : DensitySolver<T>(options);
  }

  BlockMatrix<T> hamiltonian() const { return matrix_of<T>(layout, twin_of(layout, h)); }

  void expect(const Density<T>& density, const std::function<double(double)>& f,
              double tolerance = kTolerance) const {
    const Eigenstates states(h, s);
    const Dense p = states.sum(f);
    const Dense found = twin_of(density.matrix).values;
    EXPECT_TRUE(density.matrix.layout() == layout);
    EXPECT_EQ(found, found.adjoint());
    EXPECT_LT((found - p).norm(), tolerance * p.norm());
    EXPECT_NEAR(density.trace, occupied, tolerance * occupied);
    EXPECT_NEAR(density.energy, (p * h).trace().real(), tolerance * p.norm() * h.norm());
    if (!density.energy_weighted) return;
    const Dense w = states.sum([&](double e) { return e * f(e); });
    EXPECT_LT((twin_of(*density.energy_weighted).values - w).norm(), 4 * tolerance * p.norm());
  }

  void expect_projector(const Density<T>& density, double tolerance = kTolerance) const {
    const Eigen::VectorXd energies = Eigenstates(h, s).energies;
    const double homo = energies[static_cast<int>(occupied) - 1];
    const double lumo = energies[static_cast<int>(occupied)];
    expect(
        density, [&](double e) { return e <= homo ? 1 : 0; }, tolerance);
    EXPECT_NEAR(density.homo.value_or(NAN), homo, 0.2 * (lumo - homo));
    EXPECT_NEAR(density.lumo.value_or(NAN), lumo, 0.2 * (lumo - homo));
    EXPECT_NEAR(density.chemical_potential.value_or(NAN), (homo + lumo) / 2, 0.1 * (lumo - homo));
  }
};

double fermi(double energy, double mu, double temperature) {
  return 1 / (1 + std::exp((energy - mu) / temperature));
}

double chemical_potential_of(const Eigen::VectorXd& energies, double occupied, double temperature) {
  double mu = 0;
  for (int bit = 10; bit > -54; --bit) {
    const double count =
        energies.unaryExpr([&](double e) { return fermi(e, mu, temperature); }).sum();
    mu += std::ldexp(count > occupied ? -1 : 1, bit);
  }
  return mu;
}

template <class T>
class Loop : public testing::Test {};
TYPED_TEST_SUITE(Loop, BlockTypes, );

TYPED_TEST(Loop, FollowsAChangingHamiltonian) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    System<TypeParam> system{Draw(seed)};
    DensitySolver<TypeParam> solver = system.solver({});
    const Density<TypeParam> first = solver.solve(system.hamiltonian(), system.occupied, true);
    system.expect_projector(first);
    EXPECT_TRUE(first.energy_weighted);
    EXPECT_EQ(first.overlap_iterations > 0, system.has_overlap);
    for (const double change : {1e-3, 0.3}) {
      system.h += change * system.noise();
      const Density<TypeParam> next = solver.solve(system.hamiltonian(), system.occupied);
      system.expect_projector(next);
      EXPECT_EQ(next.overlap_iterations, 0);
      EXPECT_FALSE(next.energy_weighted);
    }
    // Nothing that it knows holds for this one.
    system.h = 20 * system.s - 2 * system.h;
    system.occupied = static_cast<double>(system.order) - system.occupied;
    system.expect_projector(solver.solve(system.hamiltonian(), system.occupied),
                            10 * system.kTolerance);
  }
}

TYPED_TEST(Loop, OccupiesByFermiAndDirac) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    System<TypeParam> system{Draw(seed)};
    const double temperature = std::array{30.0, 0.5, 0.05, 0.01}[seed % 4];
    const auto order = static_cast<double>(system.order);
    system.occupied =
        seed < 4 ? order * 0.4567 : std::array{0.5, order - 0.3, 0.25, order / 7 + 0.01}[seed % 4];
    const Density<TypeParam> density =
        system.solver({{}, temperature}).solve(system.hamiltonian(), system.occupied, true);
    const double mu = chemical_potential_of(Eigenstates(system.h, system.s).energies,
                                            system.occupied, temperature);
    system.expect(density, [&](double e) { return fermi(e, mu, temperature); });
    EXPECT_NEAR(density.chemical_potential.value_or(NAN), mu,
                system.kTolerance * (1 + temperature));
    EXPECT_FALSE(density.homo);
  }
}

TEST(Loops, SaveMultipliesWithWhatTheyKnow) {
  System<double> system{Draw(1)};
  Eigen::VectorXd energies = Eigen::VectorXd::LinSpaced(system.order, -1, 1);
  energies.tail(system.order - system.order / 3).array() += 0.01;
  system.has_overlap = false;
  system.s.setIdentity();
  system.h = with_spectrum(random_unitary(system.draw, system.order, false), energies);
  DensitySolver<double> solver = system.solver({});
  const int cold = solver.solve(system.hamiltonian(), system.occupied).iterations;
  system.h += 1e-4 * system.noise();
  EXPECT_REFUSED(solver.solve(system.hamiltonian(), 0.5), "needs a temperature");
  const Density<double> warm = solver.solve(system.hamiltonian(), system.occupied);
  system.expect_projector(warm);
  EXPECT_LT(warm.iterations, 0.8 * cold);

  int calls = 0;
  const Density<double> rough =
      system.solver({{1e-12, 1e-3, [&](const FunctionProgress&) { ++calls; }}})
          .solve(system.hamiltonian(), system.occupied);
  system.expect_projector(rough, 1e-3);
  EXPECT_LT(rough.iterations, cold);
  EXPECT_EQ(calls, rough.iterations + 1);
}

TEST(Loops, CoolAGappedSystemToItsProjectorAndTightenForATolerance) {
  System<double> system{Draw(2)};
  const double homo = Eigenstates(system.h, system.s).energies[system.order / 3 - 1];
  const auto is_full = [&](double e) { return e <= homo ? 1 : 0; };
  const Density<double> cold =
      system.solver({{}, 1e-9}).solve(system.hamiltonian(), system.occupied);
  system.expect(cold, is_full);
  EXPECT_LT(cold.iterations, 15);
  system.expect(system.solver({{1e-3, 1e-10}}).solve(system.hamiltonian(), system.occupied),
                is_full);
}

TEST(Loops, RefuseWhatHasNoAnswer) {
  System<double> system{Draw(2)};
  EXPECT_REFUSED(system.solver({{}, -1}), "the temperature must be 0 or positive");
  EXPECT_REFUSED(system.solver({{0, 1}}), "the tolerance must be");
  EXPECT_REFUSED(system.solver({{}, 0.1}).solve(system.hamiltonian(), NAN), "must be 0 to");
  DensitySolver<double> solver;
  EXPECT_FALSE(solver.solve(system.hamiltonian(), 0).chemical_potential);
  EXPECT_REFUSED(solver.solve(identity<double>(BlockLayout(system.grid, {{99}}, {{99}})), 1),
                 "must have the same blocks");
  EXPECT_REFUSED(DensitySolver<double>({{}, 1e-14}).solve(system.hamiltonian(), 1.5),
                 "too low for this precision");
}

}  // namespace
}  // namespace latko::test
