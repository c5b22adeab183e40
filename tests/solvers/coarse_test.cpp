// The coarse lattices and operators of multigrid, against their definitions.

#include <latko/solvers/detail/coarse/transfer.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

using detail::CoarseLattice;
using detail::CoarseOperator;
using detail::LevelLattice;
using Vectors = Field<float>;

double distance(const Vectors& a, const Vectors& b) {
  const Vectors difference = copy_of<float>(a);
  axpby(difference, -1, b, 1);
  const Scalars errors = norm2(difference);
  const Scalars sizes = norm2(b);
  double worst = 0;
  for (int v = 0; v < a.vectors(); ++v) worst = worse_of(worst, std::sqrt(errors[v] / sizes[v]));
  return worst;
}

/// A coarse level below the operator `above`, for any null vectors.
struct Coarsened {
  LevelLattice fine;
  CoarseLattice lattice;
  detail::Transfer transfer;
  CoarseOperator d;

  Coarsened(const Geometry& geometry, LevelLattice level, StencilOperator<float>& above,
            const Coordinate& local_size, const Vectors& null_vectors)
      : fine(std::move(level)),
        lattice(geometry, local_size, 2 * null_vectors.vectors()),
        transfer(fine, lattice),
        d(lattice) {
    transfer.build(d, above, null_vectors.checkerboard(fine.kept()));
  }

  Vectors restricted(const Vectors& in) {
    Vectors out(lattice.geometry(), detail::packed_shape(in.vectors(), Parity::all));
    transfer.restrict_to(out, in);
    return out;
  }
  Vectors prolonged(const Vectors& in) {
    Vectors out(fine.geometry, fine.shape(in.vectors(), Parity::all));
    transfer.prolong(out, in);
    return out;
  }

  void expect_galerkin(StencilOperator<float>& above, const Vectors& c) {
    EXPECT_LT(distance(restricted(prolonged(c)), c), 3e-5);
    const Vectors expected = restricted(applied<float>(above, prolonged(c)));
    EXPECT_LT(distance(applied<float>(d, c), expected), 3e-6);

    // With the even sites eliminated, b = D c must give back c.
    struct Exact : LinearOperator<float> {
      LinearOperator<float>* schur = nullptr;
      Vectors solution;
      void apply(const Vectors& out, const Vectors& in, Dagger /*none*/) override {
        EXPECT_LT(distance(applied(*schur, solution), in), 1e-5);
        copy(out, solution);
      }
    } exact;
    exact.schur = &d.schur();
    exact.solution = c.checkerboard(lattice.kept());
    const Vectors x(c.geometry(), c.shape());
    d.solve(x, expected, exact);
    EXPECT_LT(distance(x, c), 1e-5);
  }
};

Vectors gamma5_of(const Vectors& psi) { return copy_of<float>(gamma5(copy_of<double>(psi))); }

/// a† γ5 D b = (γ5 D a)† b, where the coarse γ5 is that of the prolonged vectors.
template <class Prolong>
void expect_gamma5_hermitian(CoarseOperator& d, const Vectors& c, const Prolong& to_spinors) {
  const Vectors plain = to_spinors(c);
  const Vectors image = gamma5_of(to_spinors(applied<float>(d, c)));
  ComplexScalars left;
  ComplexScalars right;
  dot(left, plain.vector(0), image.vector(1));
  dot(right, image.vector(0), plain.vector(1));
  EXPECT_LT(std::abs(left[0] - right[0]), 1e-6 * std::sqrt(norm2(plain)[0] * norm2(image)[1]));
  EXPECT_GT(std::abs(left[0]), 1e-4 * std::sqrt(norm2(plain)[0] * norm2(image)[1]));
}

LATKO_TEST_ON_LATTICES(Coarse);

TEST_P(Coarse, OperatorsOfTwoLevelsAreRDPAndGamma5Hermitian) {
  Wilson dirac(random_gauge(geometry, 3, {1}), {-0.5, 1.2, {kTwisted}});
  StencilOperator<float>& d = *dirac.schur().stencil_in_single();
  // Aggregates of 2 give odd coarse extents, and those of 3 odd aggregates.
  for (const int wanted : {2, 3}) {
    Coordinate first{};
    Coordinate second{};
    for (int mu = 0; mu < kDimensions; ++mu) {
      const int extent = geometry.local_size()[mu];
      first[mu] = extent / (extent % wanted == 0 ? wanted : 2);
      second[mu] = first[mu] % 2 == 0 ? first[mu] / 2 : mu % 2 == 0 ? 1 : first[mu];
    }
    const auto noise = [&](int vectors, std::uint64_t seed) {
      return random_field<float>(geometry, dirac.shape(vectors), seed);
    };
    Coarsened upper(geometry, {geometry, 3}, d, first, noise(16, 2));
    // The counts reach each width of the kernels' tiles, with columns left over.
    for (const int vectors : {1, 2, 7, 13})
      upper.expect_galerkin(d, upper.restricted(noise(vectors, 3)));
    expect_gamma5_hermitian(upper.d, upper.restricted(noise(2, 3)),
                            [&](const Vectors& c) { return upper.prolonged(c); });

    Coarsened lower(geometry, LevelLattice(upper.lattice), upper.d, second,
                    upper.restricted(noise(8, 4)));
    const Vectors c = lower.restricted(upper.restricted(noise(2, 5)));
    lower.expect_galerkin(upper.d, c);
    expect_gamma5_hermitian(lower.d, c,
                            [&](const Vectors& v) { return upper.prolonged(lower.prolonged(v)); });
  }
}

TEST_P(Coarse, SpaceHoldsBothChiralitiesOfTheNullVectors) {
  Wilson dirac(random_gauge(geometry, 2, {1}),
               {0.1, 0, {kTwisted, Recon::automatic, Representation::adjoint}});
  StencilOperator<float>& d = *dirac.schur().stencil_in_single();
  const auto null_vectors = random_field<float>(geometry, dirac.shape(8), 2);
  d.apply_jacobi(null_vectors.even(), null_vectors.odd(), {});
  Coordinate size = geometry.local_size();
  for (int mu = 0; mu < kDimensions; ++mu) size[mu] /= 2;
  Coarsened level(geometry, {geometry, 3}, d, size, null_vectors);
  for (const Vectors& v : {null_vectors, gamma5_of(null_vectors)})
    EXPECT_LT(distance(level.prolonged(level.restricted(v)), v), 3e-5);
}

}  // namespace
}  // namespace latko::test
