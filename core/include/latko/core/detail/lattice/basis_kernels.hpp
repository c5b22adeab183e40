// Projections on a basis and combinations of it, for a set whose vectors each have their own basis.
#pragma once

#include <latko/core/detail/lattice/vector_kernel.hpp>

namespace latko::detail {

// The coefficients of a combination are kernel arguments, so only so many fit in one launch.
inline constexpr int kMostTerms = 64;
inline constexpr int kCoefficientsPerLaunch = 2 * kMostTerms;

/// The first `terms` basis vectors of a set. Term i of vector v is vector i × stride + v of `all`.
template <class T>
struct Basis {
  Field<T> all;
  int stride;
  int terms;
};

/// basis_i† w, where a member is one term of one vector. The terms of a vector run side by side, so
/// they find w in the cache.
template <class T, int Reals>
struct ProjectSet {
  using V = Lanes<RealOf<T>>;
  using Chunk = Array<Complex<V>, Reals / 2>;

  FieldAccess<T> basis;
  FieldAccess<T> w;
  FastDivisor terms;
  int stride;
  int chunks;

  LATKO_INLINE Array<V, 2> operator()(const Work& work) const {
    int vector = work.member;
    const int term = terms.divide(vector);
    Array<V, 2> sums{};
    for (int chunk = 0; chunk < chunks; ++chunk) {
      const auto a =
          basis.template load<Chunk>(work.site, (term * stride + vector) * chunks + chunk);
      const auto b = w.template load<Chunk>(work.site, vector * chunks + chunk);
      LATKO_UNROLL
      for (int i = 0; i < Reals / 2; ++i) ComplexSum<V>{sums[0], sums[1]}.add_dot(a[i], b[i]);
    }
    return sums;
  }
};

/// y += Σ_i c_i basis_i. With `WithSums` it returns y† r and |y|².
template <class Y, class T, int Reals, bool WithSums>
struct CombineSet {
  using V = Lanes<RealOf<T>>;
  using Chunk = Array<Complex<V>, Reals / 2>;

  FieldAccess<Y> y;
  FieldAccess<T> basis;
  FieldAccess<T> r;
  FastDivisor chunks;
  int stride;
  int terms;
  Array<Complex<RealOf<T>>, kCoefficientsPerLaunch> coefficients;  // [vector][term]

  LATKO_INLINE auto operator()(const Work& work) const {
    const int first = chunks.quotient(work.member) * terms;
    auto sum = y.template load<Chunk>(work.site, work.member);
    for (int term = 0; term < terms; ++term) {
      const auto a =
          basis.template load<Chunk>(work.site, term * stride * chunks.divisor() + work.member);
      const Complex<V> c{broadcast<V>(coefficients[first + term].re),
                         broadcast<V>(coefficients[first + term].im)};
      LATKO_UNROLL
      for (int i = 0; i < Reals / 2; ++i) sum[i] = multiply_add(c, a[i], sum[i]);
    }
    if (terms > 0) y.store(work.site, work.member, sum);
    if constexpr (WithSums) {
      const auto residual = r.template load<Chunk>(work.site, work.member);
      Array<V, 3> sums{};
      LATKO_UNROLL
      for (int i = 0; i < Reals / 2; ++i)
        ComplexSum<V>{sums[0], sums[1]}.add_dot(sum[i], residual[i]);
      sums[2] = real_dot(sum, sum);
      return sums;
    }
  }
};

/// dots[v × terms + i] = basis_i† w, for each vector v of w.
template <class T, int Reals>
void project_set(ComplexScalars& dots, const Basis<T>& basis, const Field<T>& w) {
  using V = Lanes<RealOf<T>>;
  SiteRange range = w.sites();
  range.members = w.vectors() * basis.terms;
  Reduction& reduction = w.geometry().reduction();
  for_each_site<V>(
      {"project", 4 * basis.terms * w.local_reals(), (basis.terms + 1) * w.local_bytes()}, range,
      ProjectSet<T, Reals>{basis.all.access().in_chunks(Reals), w.access().in_chunks(Reals),
                           FastDivisor(basis.terms), basis.stride,
                           chunks_per_vector<Reals>("a projection", w.shape())},
      reduction.begin(2, range.members, range.slots<V>()));
  read_sum(dots, reduction.finish(range.members), 0, range.members);
}

/// y += Σ_i c[v × terms + i] basis_i, for each vector v of y and up to kMostTerms terms. With
/// `WithSums`, it leaves y† r and |y|² in the geometry's reduction. Otherwise r is not read.
template <class Y, class T, int Reals, bool WithSums>
void combine_set(const Field<Y>& y, const std::complex<double>* c, const Basis<T>& basis,
                 const Field<T>& r) {
  using V = Lanes<RealOf<T>>;
  const int chunks = chunks_per_vector<Reals>("a combination", y.shape());
  SiteRange range = y.sites();
  PartialSums sums;
  if (WithSums) sums = y.geometry().reduction().begin(3, y.vectors() * chunks, range.slots<V>());
  const int most = kCoefficientsPerLaunch / std::max(basis.terms, 1);
  for (int first = 0; first < y.vectors(); first += most) {
    const Field<Y> part = y.subset(first, std::min(most, y.vectors() - first));
    const Field<T> r_part = r.subset(first, part.vectors());
    CombineSet<Y, T, Reals, WithSums> kernel{part.access().in_chunks(Reals),
                                             basis.all.vector(first).access().in_chunks(Reals),
                                             r_part.access().in_chunks(Reals),
                                             FastDivisor(chunks),
                                             basis.stride,
                                             basis.terms,
                                             {}};
    for (int i = 0; i < part.vectors() * basis.terms; ++i) {
      const auto factor = static_cast<std::complex<RealOf<T>>>(c[first * basis.terms + i]);
      kernel.coefficients[i] = {factor.real(), factor.imag()};
    }
    range.members = part.vectors() * chunks;
    const double flops = (4 * basis.terms + (WithSums ? 6 : 0)) * part.local_reals();
    const double bytes = (basis.terms > 0 ? 2 : 1) * part.local_bytes() +
                         (basis.terms + (WithSums ? 1 : 0)) * r_part.local_bytes();
    for_each_site<V>({WithSums ? "orthogonalise" : "combine", flops, bytes}, range, kernel,
                     sums.from(first * chunks, 0));
  }
}

}  // namespace latko::detail
