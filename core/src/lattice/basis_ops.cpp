// The operations of vector_ops.hpp between one vector and a whole basis.

#include <latko/core/detail/lattice/vector_kernel.hpp>

namespace latko {
namespace {

using detail::Work;
using V = Lanes<double>;

constexpr int kTermsPerLaunch = 64;

template <int Reals>
struct Project {
  using Chunk = Array<Complex<V>, Reals / 2>;

  detail::FieldAccess<double> basis;
  detail::FieldAccess<double> x;
  int chunks;

  LATKO_INLINE Array<V, 2> operator()(const Work& work) const {
    Array<V, 2> sums{};
    for (int chunk = 0; chunk < chunks; ++chunk) {
      const auto a = basis.load<Chunk>(work.site, work.member * chunks + chunk);
      const auto b = x.load<Chunk>(work.site, chunk);
      LATKO_UNROLL
      for (int i = 0; i < Reals / 2; ++i) detail::add_dot(sums, a[i], b[i]);
    }
    return sums;
  }
};

template <int Reals>
struct AddCombination {
  using Chunk = Array<Complex<V>, Reals / 2>;

  detail::FieldAccess<double> y;
  detail::FieldAccess<double> basis;
  int chunks;
  int terms;
  Array<Complex<double>, kTermsPerLaunch> coefficients;

  LATKO_INLINE void operator()(const Work& work) const {
    auto sum = y.load<Chunk>(work.site, work.member);
    for (int term = 0; term < terms; ++term) {
      const auto a = basis.load<Chunk>(work.site, term * chunks + work.member);
      const Complex<V> c{broadcast<V>(coefficients[term].re), broadcast<V>(coefficients[term].im)};
      LATKO_UNROLL
      for (int i = 0; i < Reals / 2; ++i) sum[i] = multiply_add(c, a[i], sum[i]);
    }
    y.store(work.site, work.member, sum);
  }
};

template <int Reals>
int chunks_of(const char* operation, const Field<double>& basis, const Field<double>& single) {
  detail::require_shape(operation, single, basis.geometry(), basis.vector(0).shape());
  return detail::chunks_per_vector<Reals>(operation, single.shape());
}

template <int Reals>
void project_in_chunks(ComplexScalars& result, const Field<double>& basis, const Field<double>& x) {
  const int chunks = chunks_of<Reals>("a projection", basis, x);
  detail::SiteRange range = basis.sites();
  range.members = basis.vectors();
  detail::Reduction& reduction = basis.geometry().reduction();
  const double reals = basis.local_reals();
  detail::for_each_site<V>(
      {"project", 4 * reals, (reals + x.local_reals()) * sizeof(double)}, range,
      Project<Reals>{basis.access().in_chunks(Reals), x.access().in_chunks(Reals), chunks},
      reduction.begin(2, range.members, range.slots<V>()));
  detail::VectorSums{reduction.finish(basis.vectors()), basis.vectors()}.read(result);
}

template <int Reals>
void combine_in_chunks(const Field<double>& y, const ComplexScalars& c,
                       const Field<double>& basis) {
  detail::SiteRange range = y.sites();
  range.members = chunks_of<Reals>("a combination", basis, y);
  detail::require(static_cast<int>(c.size()) >= basis.vectors() && !y.overlaps(basis),
                  "a combination needs a coefficient for each basis vector, and a separate output");
  for (int first = 0; first < basis.vectors(); first += kTermsPerLaunch) {
    const int terms = std::min(kTermsPerLaunch, basis.vectors() - first);
    AddCombination<Reals> kernel{y.access().in_chunks(Reals),
                                 basis.vector(first).access().in_chunks(Reals),
                                 range.members,
                                 terms,
                                 {}};
    for (int i = 0; i < terms; ++i)
      kernel.coefficients[i] = {c[first + i].real(), c[first + i].imag()};
    const double reals = y.local_reals();
    detail::for_each_site<V>({"combine", 4 * terms * reals, (terms + 2) * reals * sizeof(double)},
                             range, kernel);
  }
}

}  // namespace

void project(ComplexScalars& result, const Field<double>& basis, const Field<double>& x) {
  (x.shape().reals % 8 == 0 ? project_in_chunks<8> : project_in_chunks<6>)(result, basis, x);
}

void add_combination(const Field<double>& y, const ComplexScalars& c, const Field<double>& basis) {
  (y.shape().reals % 8 == 0 ? combine_in_chunks<8> : combine_in_chunks<6>)(y, c, basis);
}

}  // namespace latko
