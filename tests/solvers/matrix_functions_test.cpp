#include <latko/solvers/matrix_functions.hpp>

#include <latko/solvers/spectrum.hpp>

#include "support/blocks.hpp"

namespace latko::test {
namespace {

/// A random Hermitian matrix, with its eigenvalues' moduli moved into [0.2, 5].
template <class T>
struct Argument {
  static constexpr double kTolerance = std::is_same_v<T, float> ? 2e-4 : 1e-9;

  Draw draw;
  bool is_positive;
  BlockGrid grid = draw.grid();
  BlockLayout layout = draw.square(grid, draw.atoms(16),
                                   draw.among<Symmetry>({Symmetry::general, Symmetry::hermitian}));
  Eigenstates states{
      Eigenstates(
          draw.twin(layout.with_symmetry(Symmetry::hermitian), detail::kIsComplex<T>).values)
          .sum([&](double x) {
            return (x < 0 && !is_positive ? -1 : 1) * std::clamp(std::abs(x), 0.2, 5.0);
          })};
  BlockMatrix<T> matrix =
      matrix_of<T>(layout, twin_of(layout, states.sum([](double x) { return x; })));

  void expect(const MatrixFunction<T>& result, const std::function<double(double)>& f,
              double tolerance = kTolerance) const {
    const Dense expected = states.sum(f);
    const Dense found = twin_of(result.matrix).values;
    EXPECT_TRUE(result.matrix.layout() == layout);
    EXPECT_LE((found - expected).norm(), tolerance * expected.norm());
    EXPECT_EQ(found, found.adjoint());
  }
};

template <class T>
class Functions : public testing::Test {};
TYPED_TEST_SUITE(Functions, BlockTypes, );

TYPED_TEST(Functions, ByNewtonSchulzMatchDenseOnes) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const Argument<TypeParam> a{Draw(seed), seed % 2 == 0};
    a.expect(inverse(a.matrix), [](double x) { return 1 / x; });
    a.expect(sign(a.matrix), [](double x) { return x < 0 ? -1 : 1; });
    if (!a.is_positive) continue;
    a.expect(square_root(a.matrix), [](double x) { return std::sqrt(x); });
    a.expect(inverse_square_root(a.matrix), [](double x) { return 1 / std::sqrt(x); });
  }
}

TYPED_TEST(Functions, BySeriesMatchDenseOnes) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    Argument<TypeParam> a{Draw(seed), false};
    a.expect(exponential(a.matrix), [](double x) { return std::exp(x); });
    const auto wave = [&](double x) { return std::sin(x * (1 + 8 * (seed % 3))) + 2; };
    a.expect(chebyshev_expansion(a.matrix, wave), wave);
    std::vector<double> terms(1 + a.draw.below(30));
    for (double& term : terms) term = a.draw.real();
    a.expect(chebyshev_series(a.matrix, terms, {-6, 8}), [&](double x) {
      double sum = 0;
      for (std::size_t k = 0; k < terms.size(); ++k)
        sum += terms[k] * std::cos(static_cast<double>(k) * std::acos((x - 1) / 7));
      return sum;
    });
    scale(a.matrix, 8);
    a.expect(exponential(a.matrix), [](double x) { return std::exp(8 * x); });
  }
}

TYPED_TEST(Functions, LanczosBoundsHoldTheSpectrumTightly) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    Draw draw(seed);
    const BlockGrid grid = draw.grid();
    const BlockLayout layout = draw.square(grid, draw.atoms(40), Symmetry::hermitian);
    const Twin twin = draw.twin(layout, detail::kIsComplex<TypeParam>);
    const Eigen::VectorXd energies = Eigenstates(twin.values).energies;
    const double width = energies.maxCoeff() - energies.minCoeff();
    const SpectralBounds bounds = lanczos_bounds(matrix_of<TypeParam>(layout, twin));
    EXPECT_NEAR(bounds.low, energies.minCoeff() - 0.011 * width, 0.011 * width + 1e-12);
    EXPECT_NEAR(bounds.high, energies.maxCoeff() + 0.011 * width, 0.011 * width + 1e-12);
  }
}

class FunctionsInDouble : public testing::Test {
 protected:
  Draw draw{3};
  BlockLayout layout = draw.square(draw.grid(), repeat_blocks({4, 1, 1}, 60), Symmetry::general);
  Dense vectors = random_unitary(draw, 60, false);
  Eigen::VectorXd values = Eigen::VectorXd::LinSpaced(60, 1, 9);

  BlockMatrix<double> matrix() const {
    return matrix_of<double>(layout, twin_of(layout, with_spectrum(vectors, values)));
  }
};

TEST_F(FunctionsInDouble, InvertAMatrixWithOneTinyEigenvalueOfEitherSign) {
  for (const double least : {1e-6, -1e-6}) {
    values[0] = least;
    const Dense expected = with_spectrum(vectors, values.cwiseInverse());
    EXPECT_LT((twin_of(inverse(matrix()).matrix).values - expected).norm(), 1e-7 * expected.norm());
    EXPECT_NEAR(trace(sign(matrix()).matrix), least > 0 ? 60 : 58, 1e-8);
  }
}

TEST_F(FunctionsInDouble, StopAtAToleranceAndReportTheirProgress) {
  int calls = 0;
  const MatrixFunction<double> rough =
      inverse(matrix(), {1e-12, 1e-3, [&](const FunctionProgress&) { ++calls; }});
  EXPECT_EQ(calls, rough.iterations + 1);
  EXPECT_LT(rough.iterations, inverse(matrix()).iterations);
  EXPECT_NEAR(trace(rough.matrix) / values.cwiseInverse().sum(), 1, 1e-3);
  EXPECT_LT(exponential(matrix(), {1e-12, 1e-3}).work.flops, exponential(matrix()).work.flops);
  EXPECT_REFUSED(inverse(matrix(), {0, 1e-18}), "too few digits");
  EXPECT_REFUSED(exponential(matrix(), {1e-4, 1e-9}), "take a smaller filter");
  EXPECT_REFUSED(sign(matrix(), {0, -1}), "the tolerance must be");
}

TEST_F(FunctionsInDouble, RefuseWhatHasNoValue) {
  EXPECT_REFUSED(chebyshev_series(matrix(), {1, 2}, {2, 10}), "beyond the bounds 2 and 10");
  EXPECT_REFUSED(chebyshev_series(matrix(), {1, NAN}, {0, 10}), "not a finite number");
  EXPECT_REFUSED(chebyshev_series(matrix(), {1}, {1, 1}), "must be finite and rise");
  EXPECT_REFUSED(chebyshev_expansion(matrix(), [](double x) { return std::log(x - 2); }),
                 "not finite");
  values[0] = 800;
  EXPECT_REFUSED(exponential(matrix()), "too large for this precision");
  values[0] = 0;
  EXPECT_REFUSED(inverse(matrix()), "singular");
  EXPECT_REFUSED(sign(matrix()), "singular");
  EXPECT_REFUSED(inverse(BlockMatrix<double>(layout)), "singular");
  values[0] = -1;
  EXPECT_REFUSED(square_root(matrix()), "not positive definite");
  EXPECT_REFUSED(exponential(matrix_of<double>(layout, draw.twin(layout, false, 1))),
                 "is not symmetric");
  EXPECT_REFUSED(sign(BlockMatrix<double>(BlockLayout(layout.grid(), {{2}}, {{3}}))),
                 "must be square");
}

}  // namespace
}  // namespace latko::test
