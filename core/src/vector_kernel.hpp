// The one kernel behind all vector operations. An operation says which of its operands it reads
// and writes, and gives its formula for one complex number of each.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>

#include <latko/core/detail/site_loop.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko::detail {

/// Coefficients travel as kernel arguments, so they need no copy, but only so many fit.
inline constexpr int kVectorsPerLaunch = 16;

template <int Operands, unsigned Reads, unsigned Writes, int Coefficients, int Sums, int Flops>
struct VectorOperation {
  static constexpr int kOperands = Operands;
  static constexpr unsigned kReads = Reads;  // bit i stands for operand i
  static constexpr unsigned kWrites = Writes;
  static constexpr int kCoefficients = Coefficients;
  static constexpr int kSums = Sums;
  static constexpr int kFlopsPerReal = Flops;
};

/// The first operand is stored as First and the others as Rest. Arithmetic is in the wider of them.
template <class Op, class First, class Rest, int Reals>
struct VectorKernel {
  using Real = std::common_type_t<First, Rest>;
  using V = Lanes<Real>;
  using Chunk = Array<Complex<V>, Reals / 2>;
  static constexpr int kOthers = Op::kOperands > 1 ? Op::kOperands - 1 : 1;
  static constexpr int kCoefficients = Op::kCoefficients > 0 ? Op::kCoefficients : 1;

  FieldAccess<First> first;
  Array<FieldAccess<Rest>, kOthers> others;
  Array<Array<Real, kCoefficients>, kVectorsPerLaunch> coefficients;
  FastDivisor members_per_vector;

  LATKO_INLINE auto operator()(const Work& work) const {
    Array<Chunk, Op::kOperands> chunks{};
    if constexpr ((Op::kReads & 1U) != 0) {
      chunks[0] = first.template load<Chunk>(work.site, work.member);
    }
    LATKO_UNROLL
    for (int k = 1; k < Op::kOperands; ++k) {
      if ((Op::kReads >> k & 1U) == 0) continue;
      chunks[k] = others[k - 1].template load<Chunk>(work.site, work.member);
    }
    Array<V, kCoefficients> c{};
    const int vector = members_per_vector.quotient(work.member);
    LATKO_UNROLL
    for (int i = 0; i < Op::kCoefficients; ++i) c[i] = broadcast<V>(coefficients[vector][i]);

    Array<V, (Op::kSums > 0 ? Op::kSums : 1)> sums{};
    LATKO_UNROLL
    for (int i = 0; i < Reals / 2; ++i) {
      Array<Complex<V>, Op::kOperands> z;
      LATKO_UNROLL
      for (int k = 0; k < Op::kOperands; ++k) z[k] = chunks[k][i];
      Op::apply(z, c, sums);
      LATKO_UNROLL
      for (int k = 0; k < Op::kOperands; ++k) chunks[k][i] = z[k];
    }

    if constexpr ((Op::kWrites & 1U) != 0) first.store(work.site, work.member, chunks[0]);
    LATKO_UNROLL
    for (int k = 1; k < Op::kOperands; ++k) {
      if ((Op::kWrites >> k & 1U) != 0) others[k - 1].store(work.site, work.member, chunks[k]);
    }
    if constexpr (Op::kSums > 0) return sums;
  }
};

/// A site of k × Reals reals is laid out like k members of Reals each, so that two chunk sizes
/// serve every fermion representation.
template <int Reals, class T>
FieldAccess<T> in_chunks(const Field<T>& field, int first_vector) {
  FieldAccess<T> access = field.vector(first_vector).access();
  access.members *= access.reals / Reals;
  access.reals = Reals;
  return access;
}

template <class Op, int Reals, class Coefficient, class First, class Rest, std::size_t N>
const double* run_in_chunks(const char* label, const Coefficient& coefficient,
                            const Field<First>& first,
                            const std::array<const Field<Rest>*, N>& others) {
  using Kernel = VectorKernel<Op, First, Rest, Reals>;
  using V = typename Kernel::V;
  const int per_vector = first.shape().slices * first.shape().reals / Reals;
  SiteRange range = first.sites();
  Reduction& reduction = first.geometry().reduction();
  PartialSums sums;
  if (Op::kSums > 0) {
    sums = reduction.begin(Op::kSums, first.vectors() * per_vector, range.slots<V>());
  }
  double bytes_per_real = 0;
  for (int k = 0; k < Op::kOperands; ++k) {
    const unsigned passes = (Op::kReads >> k & 1U) + (Op::kWrites >> k & 1U);
    bytes_per_real += static_cast<double>(passes * (k == 0 ? sizeof(First) : sizeof(Rest)));
  }

  for (int start = 0; start < first.vectors(); start += kVectorsPerLaunch) {
    const int count = std::min(kVectorsPerLaunch, first.vectors() - start);
    Kernel kernel{in_chunks<Reals>(first, start), {}, {}, FastDivisor(per_vector)};
    int k = 0;
    for (const Field<Rest>* other : others) kernel.others[k++] = in_chunks<Reals>(*other, start);
    for (int v = 0; v < count; ++v) {
      for (int i = 0; i < Op::kCoefficients; ++i) {
        kernel.coefficients[v][i] = static_cast<typename Kernel::Real>(coefficient(i, start + v));
      }
    }
    range.members = count * per_vector;
    const double reals = range.sites() * range.members * Reals;
    for_each_site<V>({label, reals * Op::kFlopsPerReal, reals * bytes_per_real}, range, kernel,
                     sums.from(start * per_vector, 0));
  }
  return Op::kSums > 0 ? reduction.finish(first.vectors()) : nullptr;
}

/// Runs Op with `coefficient(i, vector)` as its coefficients. Returns its sums, as [sum][vector].
template <class Op, class Coefficient, class First, class... Rest>
const double* run_vector_operation(const char* label, const Coefficient& coefficient,
                                   const Field<First>& first, const Field<Rest>&... rest) {
  static_assert(1 + sizeof...(Rest) == Op::kOperands);
  (require_shape(label, rest, first.geometry(), first.shape()), ...);
  using Other = std::tuple_element_t<sizeof...(Rest), std::tuple<First, Rest...>>;
  const std::array<const Field<Other>*, sizeof...(Rest)> others{&rest...};
  const int reals = first.shape().reals;
  if (reals % 24 == 0) return run_in_chunks<Op, 24>(label, coefficient, first, others);
  require(reals % 8 == 0, label, " needs a multiple of 8 reals on a site, not ", reals);
  return run_in_chunks<Op, 8>(label, coefficient, first, others);
}

}  // namespace latko::detail
