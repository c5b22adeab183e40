// The lattices that library tests run on, for any number of ranks.
#pragma once

#include <complex>
#include <functional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <latko/core/error.hpp>
#include <latko/core/gauge_field.hpp>
#include <latko/core/lattice/host_copy.hpp>
#include <latko/core/random.hpp>
#include <latko/core/vector_ops.hpp>

#include "support/checks.hpp"

namespace latko::test {

struct Lattice {
  std::string name;
  Coordinate local_size;
  Array<bool, kDimensions> force_halo;
  HaloPath path;
  int first_axis;  // the prime factors of the rank count go to this axis, the next, and so on

  Geometry geometry() const;
};

std::ostream& operator<<(std::ostream& out, const Lattice& lattice);

std::vector<Lattice> lattices();

class OnLattices : public testing::TestWithParam<Lattice> {
 protected:
  Geometry geometry = GetParam().geometry();
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define LATKO_TEST_ON_LATTICES(Suite)                                                     \
  using Suite = ::latko::test::OnLattices;                                                \
  INSTANTIATE_TEST_SUITE_P(Lattices, Suite, testing::ValuesIn(::latko::test::lattices()), \
                           testing::PrintToStringParamName())
// NOLINTEND(bugprone-macro-parentheses)

/// The complex number `component` of member `member` on the global site x.
using Formula = std::function<Number(const Coordinate& x, int member, int component)>;

/// What copy_to_host gives for a field on all sites that follows the formula.
std::vector<double> tabulate(const Geometry& geometry, const FieldShape& shape,
                             const Formula& formula);
Field<double> make_field(const Geometry& geometry, const FieldShape& shape, const Formula& formula);

template <class T = double>
Field<T> random_field(const Geometry& geometry, const FieldShape& shape, std::uint64_t seed) {
  Field<T> field(geometry, shape);
  fill_gaussian(field, {seed});
  return field;
}

/// Looks up the sites that this rank holds.
Formula as_formula(const Field<double>& field);

/// a† b, over all vectors and ranks.
Number inner_product(const Field<double>& a, const Field<double>& b);

}  // namespace latko::test
