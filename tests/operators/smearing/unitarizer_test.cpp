#include <latko/operators/smearing/unitarizer.hpp>

#include <Eigen/Core>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

using Dense = Eigen::Matrix<Number, 3, 3, Eigen::RowMajor>;

struct Spectrum {
  Eigen::Vector3d values;
  bool is_ill_conditioned;
};

std::vector<Dense> matrices(const Field<double>& links) {
  const std::vector<double> values = copy_to_host(links);
  std::vector<Dense> result(values.size() / 18);
  auto value = values.begin();
  for (Dense& m : result) {
    for (int i = 0; i < 9; ++i, value += 2) m(i / 3, i % 3) = {value[0], value[1]};
  }
  return result;
}

Field<double> as_field(const Geometry& geometry, const std::vector<Dense>& links) {
  std::vector<double> values;
  for (const Dense& m : links) {
    for (int i = 0; i < 9; ++i)
      values.insert(values.end(), {m(i / 3, i % 3).real(), m(i / 3, i % 3).imag()});
  }
  Field<double> field(geometry, link_shape(3));
  copy_from_host(field, values);
  return field;
}

/// V = A Σ B for unitary A and B, so W = A B wherever that is unique.
void expect_projection(const Geometry& geometry, const std::vector<Dense>& a,
                       const std::vector<Dense>& b, const Spectrum& spectrum) {
  SCOPED_TRACE(testing::Message() << "singular values " << spectrum.values.transpose());
  const double largest = spectrum.values.maxCoeff();
  const Eigen::Vector3d relative =
      largest > 0 ? Eigen::Vector3d(spectrum.values / largest) : spectrum.values;
  std::vector<Dense> v(a.size());
  for (std::size_t i = 0; i < v.size(); ++i)
    v[i] = a[i] * spectrum.values.cast<Number>().asDiagonal() * b[i];
  const Field<double> field = as_field(geometry, v);
  Unitarizer unitarizer(geometry);
  unitarizer.apply(field, field);
  EXPECT_EQ(unitarizer.svd_fallbacks(), spectrum.is_ill_conditioned ? 4 * geometry.volume() : 0);

  // Sums, unlike maxima, keep a NaN.
  double from_unitary = 0;
  double from_factor = 0;
  double from_exact = 0;
  const std::vector<Dense> w = matrices(field);
  for (std::size_t i = 0; i < w.size(); ++i) {
    const Dense h = b[i].adjoint() * relative.cast<Number>().asDiagonal() * b[i];
    from_unitary += (w[i].adjoint() * w[i] - Dense::Identity()).squaredNorm();
    from_factor += ((w[i] - a[i] * b[i]) * h).squaredNorm();
    from_exact += (w[i] - a[i] * b[i]).squaredNorm();
  }
  EXPECT_LT(std::sqrt(from_unitary), 1e-12);
  EXPECT_LT(std::sqrt(from_factor), 1e-11);
  EXPECT_LT(std::sqrt(from_exact) * relative.minCoeff(), 1e-11);
}

TEST(Unitarizer, GivesThePolarFactorOfAnyMatrix) {
  const Geometry geometry(world(), {2, 2, 2, 24});
  std::vector<Dense> a = matrices(random_gauge(geometry, 3, {1}).links());
  const std::vector<Dense> b = matrices(random_gauge(geometry, 3, {2}).links());
  for (std::size_t i = 0; i < a.size(); ++i) a[i] *= std::polar(1.0, 0.37 * static_cast<double>(i));
  // These leave exact zeros and ties.
  a[0] = a[1] = Dense::Identity();
  std::vector<Dense> right = b;
  right[0] = right[2] = Dense::Identity();
  right[1] << 0, 0, 1, 1, 0, 0, 0, 1, 0;
  const Spectrum spectra[] = {{{1, 1, 1}, false},
                              {{0.3, 0.3, 0.3}, false},
                              {{1, 1, 0.5}, false},
                              {{0.5, 1, 0.5}, false},
                              {{1, 1 + 1e-8, 1 - 1e-8}, false},
                              {{0.2, 0.9, 0.5}, false},
                              {{1, 1, 1.1e-4}, false},
                              {{1, 0.011, 0.011}, false},
                              {{1e6, 3e6, 2e6}, false},
                              {{1, 1, 0.9e-4}, true},
                              {{1, 0.009, 0.009}, true},
                              {{1e-15, 1, 0.5}, true},
                              {{1e-9, 1, 1e-9}, true},
                              {{1, 1e-20, 1e-31}, true},
                              {{1, 0, 1}, true},
                              {{0, 0, 1}, true},
                              {{0, 0, 0}, true},
                              {{1e9, 1, 1}, true},
                              {{1e-200, 2e-200, 1e-200}, true},
                              {{1e200, 2e200, 3e199}, true}};
  for (const Spectrum& spectrum : spectra) expect_projection(geometry, a, right, spectrum);
}

LATKO_TEST_ON_LATTICES(Projection);

TEST_P(Projection, FallsBackOnTheIllConditionedLinksAlone) {
  const std::vector<Dense> unitary = matrices(random_gauge(geometry, 3, {1}).links());
  std::vector<Dense> v = unitary;
  std::int64_t ill = 0;
  for (std::size_t i = 0; i < v.size(); i += 7, ++ill) v[i].row(1) *= 1e-6;
  const Field<double> w(geometry, link_shape(3));
  Unitarizer unitarizer(geometry);
  for (int repeat = 0; repeat < 2; ++repeat) unitarizer.apply(w, as_field(geometry, v));
  EXPECT_EQ(unitarizer.svd_fallbacks(), ill * world().size());
  const std::vector<Dense> result = matrices(w);
  double distance = 0;
  for (std::size_t i = 0; i < v.size(); ++i) distance += (result[i] - unitary[i]).squaredNorm();
  EXPECT_LT(std::sqrt(distance), 1e-12);
  EXPECT_NEAR(mean_link_norm(w), 1, 1e-14);
}

}  // namespace
}  // namespace latko::test
