// The operations of vector_ops.hpp between one vector and a whole basis.

#include <latko/core/detail/lattice/basis_kernels.hpp>

namespace latko {

void project(ComplexScalars& result, const Field<double>& basis, const Field<double>& x) {
  detail::require_shape("a projection", x, basis.geometry(), basis.vector(0).shape());
  const auto run =
      x.shape().reals % 8 == 0 ? detail::project_set<double, 8> : detail::project_set<double, 6>;
  run(result, {basis, 1, basis.vectors()}, x);
}

void add_combination(const Field<double>& y, const ComplexScalars& c, const Field<double>& basis) {
  detail::require_shape("a combination", y, basis.geometry(), basis.vector(0).shape());
  detail::require(static_cast<int>(c.size()) >= basis.vectors() && !y.overlaps(basis),
                  "a combination needs a coefficient for each basis vector, and a separate output");
  const auto run = y.shape().reals % 8 == 0 ? detail::combine_set<double, double, 8, false>
                                            : detail::combine_set<double, double, 6, false>;
  for (int first = 0; first < basis.vectors(); first += detail::kMostTerms) {
    const int terms = std::min(detail::kMostTerms, basis.vectors() - first);
    run(y, &c[first], {basis.subset(first, terms), 1, terms}, y);
  }
}

}  // namespace latko
