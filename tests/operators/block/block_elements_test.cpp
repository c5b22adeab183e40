// Operations element by element, on matrices with every symmetry.

#include <latko/operators/block_algebra.hpp>

#include "support/blocks.hpp"

namespace latko::test {
namespace {

/// Two square matrices with the same blocks, and their twins.
template <class T>
struct Pair {
  static constexpr bool kComplex = detail::kIsComplex<T>;

  Draw draw;
  BlockGrid grid = draw.grid();
  std::vector<int> sizes = draw.sizes();
  BlockLayout layout = draw.square(grid, sizes, draw.symmetry());
  BlockLayout other = draw.square(grid, sizes, draw.symmetry());
  Twin x = draw.twin(layout, kComplex);
  Twin y = draw.twin(other, kComplex);
  BlockMatrix<T> a = matrix_of<T>(layout, x);
  BlockMatrix<T> b = matrix_of<T>(other, y);
  double size = 1 + x.values.norm() + y.values.norm();
  double tolerance = kBlockTolerance<T> * size;

  bool takes_complex_factors() const {
    return kComplex && layout.symmetry() != Symmetry::hermitian;
  }

  Eigen::VectorXcd vector(bool is_complex, int count = 1) {
    Eigen::VectorXcd entries(layout.rows() * count);
    for (Number& entry : entries) entry = draw.number(is_complex);
    return entries;
  }

  /// The twin with these blocks, and zeros elsewhere.
  Twin within(Twin twin, const Present& blocks) const {
    for (int i = 0; i < blocks.size(); ++i) {
      const auto count = static_cast<int>(sizes.size());
      if (!blocks(i)) block_of(twin.values, layout, i % count, i / count).setZero();
    }
    return {twin.values, blocks};
  }

  Present diagonal_blocks() const {
    return Eigen::MatrixXd::Identity(x.has_block.rows(), x.has_block.cols()).array() > 0;
  }
};

template <class T>
std::vector<T> entries_of(const Eigen::VectorXcd& vector) {
  std::vector<T> entries;
  for (const Number& entry : vector) entries.push_back(as_element<T>(entry));
  return entries;
}

template <class T, class Check>
void for_many_pairs(const Check& check) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Pair<T> pair{Draw(seed)};
    check(pair);
  }
}

template <class T>
class Elements : public testing::Test {};
TYPED_TEST_SUITE(Elements, BlockTypes, );

TYPED_TEST(Elements, AreSummedAndMeasured) {
  using T = TypeParam;
  for_many_pairs<T>([](Pair<T>& of) {
    const Dense& x = of.x.values;
    EXPECT_NEAR(frobenius_norm(of.a), x.norm(), 1e-13 * of.size);
    EXPECT_LT(std::abs(trace(of.a) - x.trace()), 1e-13 * of.size);
    EXPECT_LT(std::abs(dot(of.a, of.b) - x.conjugate().cwiseProduct(of.y.values).sum()),
              1e-14 * of.size * of.size);
    EXPECT_NEAR(largest_element(of.a), x.size() == 0 ? 0 : x.cwiseAbs().maxCoeff(), 1e-15);
    const Dense ones = of.within({Dense::Ones(x.rows(), x.cols()), {}}, of.x.has_block).values;
    EXPECT_NEAR(occupation(of.a), x.size() == 0 ? 0 : ones.real().mean(), 1e-15);

    const Number factor = of.draw.number(of.takes_complex_factors());
    const Twin alike = of.draw.twin(of.layout, of.kComplex);
    const BlockMatrix<T> term = matrix_of<T>(
        of.draw.square(of.grid, of.sizes,
                       of.draw.template among<Symmetry>({Symmetry::general, of.layout.symmetry()})),
        alike);
    expect_same(twin_of(combination(0.5, of.a, as_element<T>(factor), term)),
                {0.5 * x + factor * alike.values, of.x.has_block || alike.has_block},
                of.tolerance * (1 + alike.values.norm()));
  });
}

TYPED_TEST(Elements, AreCopiedAndMultiplied) {
  using T = TypeParam;
  for_many_pairs<T>([](Pair<T>& of) {
    expect_same(twin_of(hadamard_product(of.a, of.b)),
                {of.x.values.cwiseProduct(of.y.values), of.x.has_block && of.y.has_block},
                of.tolerance);
    BlockMatrix<T> target = matrix_of<T>(of.other.general(), of.y);
    const auto op =
        of.draw.template among<Transpose>({Transpose::no, Transpose::yes, Transpose::conjugate});
    copy(target, of.a, {op, true});
    expect_same(twin_of(target), of.within(apply(op, of.x), of.y.has_block));
    copy(target, of.a, {op});
    scale(of.a, 2);
    expect_same(twin_of(target), apply(op, of.x));
  });
}

TYPED_TEST(Elements, OnTheDiagonalAreReadSetAndShifted) {
  using T = TypeParam;
  for_many_pairs<T>([](Pair<T>& of) {
    EXPECT_EQ(diagonal(of.a), entries_of<T>(of.x.values.diagonal()));
    expect_same(twin_of(block_diagonal(of.a)),
                of.within(of.x, of.x.has_block && of.diagonal_blocks()));
    const Number shift = of.draw.number(of.takes_complex_factors());
    BlockMatrix<T> shifted = of.a.clone();
    shift_diagonal(shifted, as_element<T>(shift));
    Twin expected{of.x.values, of.x.has_block || of.diagonal_blocks()};
    expected.values.diagonal().array() += shift;
    expect_same(twin_of(shifted), expected, of.tolerance * std::sqrt(1 + of.layout.rows()));
    expected.values.diagonal() = of.vector(of.takes_complex_factors());
    set_diagonal(of.a, entries_of<T>(expected.values.diagonal()));
    expect_same(twin_of(of.a), expected);
  });
}

TYPED_TEST(Elements, MeetDenseVectors) {
  using T = TypeParam;
  for_many_pairs<T>([](Pair<T>& of) {
    const Eigen::VectorXcd left = of.vector(of.kComplex);
    Eigen::VectorXcd right = of.vector(of.kComplex);
    if (of.layout.symmetry() != Symmetry::general) right = left;
    if (of.layout.symmetry() == Symmetry::hermitian) right = left.conjugate();
    scale(of.a, entries_of<T>(left), entries_of<T>(right));
    const Dense scaled = left.asDiagonal() * of.x.values * right.asDiagonal();
    expect_same(twin_of(of.a), {scaled, of.x.has_block}, of.tolerance);

    const BlockLayout wide = of.draw.layout(of.grid, of.draw.sizes(), of.sizes);
    Twin twin = of.draw.twin(wide, of.kComplex);
    BlockMatrix<T> matrix = matrix_of<T>(wide, twin);
    scale(matrix, {}, entries_of<T>(right));
    twin.values *= right.asDiagonal();
    const auto expect_product = [&](const BlockMatrix<T>& a, Transpose op, const Dense& dense) {
      const int count = of.draw.below(4);
      const Eigen::VectorXcd in = of.vector(of.kComplex, count);
      const std::vector<T> out = multiply_vectors(a, entries_of<T>(in), count, op);
      const std::vector<Number> found(out.begin(), out.end());
      const Dense expected = dense * in.reshaped(dense.cols(), count);
      ASSERT_EQ(found.size(), expected.size());
      EXPECT_LE((Eigen::Map<const Dense>(found.data(), dense.rows(), count) - expected).norm(),
                kBlockTolerance<T> * dense.norm() * in.norm());
    };
    expect_product(matrix, Transpose::no, twin.values);
    expect_product(transposed(matrix), Transpose::conjugate, twin.values.conjugate());
    expect_product(of.b, Transpose::yes, of.y.values.transpose());
  });
}

TEST(ElementTypes, ConvertAndBuildABlochSum) {
  for_many_pairs<double>([](Pair<double>& of) {
    expect_same(twin_of(converted<float>(of.a)), of.x);
    expect_same(twin_of(converted<double>(converted<float>(of.a))), of.x);
    ComplexBlockMatrix sum = redistributed(converted<Number>(of.a), of.layout.general());
    const Number phase = std::polar(1.0, 0.7);
    add(Number(0, 1), sum, phase, of.b);
    const Twin expected{Number(0, 1) * of.x.values + phase * of.y.values,
                        of.x.has_block || of.y.has_block};
    expect_same(twin_of(sum), expected, of.tolerance);
  });
  for_many_pairs<Number>([](Pair<Number>& of) {
    expect_same(twin_of(real_part(of.a)), {of.x.values.real().cast<Number>(), of.x.has_block});
    expect_same(twin_of(imaginary_part(of.a)), {of.x.values.imag().cast<Number>(), of.x.has_block});
  });
}

TEST(ElementTypes, RefuseWhatBreaksASymmetryAndLeaveTheMatrix) {
  Draw draw(1);
  const BlockLayout layout = draw.square(draw.grid(), {2, 1}, Symmetry::hermitian);
  const Twin twin = draw.twin(layout, true, 0.8);
  ComplexBlockMatrix a = matrix_of<Number>(layout, twin);
  const Number i(0, 1);
  EXPECT_REFUSED(scale(a, i), "only real factors");
  EXPECT_REFUSED(shift_diagonal(a, i), "only real factors");
  EXPECT_REFUSED(add(1, a, i, a), "only real factors");
  EXPECT_REFUSED(
      add(2, a, 1, matrix_of<Number>(layout.general(), draw.twin(layout.general(), true, 1))),
      "is not Hermitian");
  EXPECT_REFUSED(set_diagonal(a, {1, i, 1}), "must be real");
  EXPECT_REFUSED(set_diagonal(a, {1, 1}), "must have 3 entries on every rank, not 2");
  EXPECT_REFUSED(scale(a, {1, 2, 3}, {}), "break the matrix's symmetry");
  EXPECT_REFUSED(scale(a, {1, 2}, {1, 2}), "must have 3 entries");
  EXPECT_REFUSED(multiply_vectors(a, {1, 2, 3}, 2), "must have 6 entries");
  expect_same(twin_of(a), twin);

  BlockMatrix<double> large = identity<double>(layout);
  scale(large, 1e200);
  EXPECT_EQ(largest_element(large), 1e200);
  EXPECT_REFUSED(converted<float>(large), "too large for single precision");
  set_diagonal(large, {1, NAN, 1});
  EXPECT_EQ(largest_element(large), HUGE_VAL);
}

}  // namespace
}  // namespace latko::test
