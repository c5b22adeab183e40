// The one kernel behind all vector operations. An operation says which of its operands it reads
// and writes, and gives its formula for one complex number of each: z holds the operands in the
// order of the call, and c the coefficients.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>

#include <latko/core/detail/lattice/site_loop.hpp>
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

template <class V, int N>
LATKO_INLINE Complex<V> complex_at(const Array<V, N>& coefficients, int first) {
  return {coefficients[first], coefficients[first + 1]};
}

/// Adds conj(a) b to the first two sums.
template <class V, int N>
LATKO_INLINE void add_dot(Array<V, N>& sums, const Complex<V>& a, const Complex<V>& b) {
  const Complex<V> total = multiply_add(conj(a), b, {sums[0], sums[1]});
  sums[0] = total.re;
  sums[1] = total.im;
}

/// One number for all vectors, or a list with a real or complex number for each.
class Coefficient {
 public:
  Coefficient(const double& all) : values_(&all), stride_(0), count_(~std::size_t{0}) {}
  Coefficient(const Scalars& list) : values_(list.data()), stride_(1), count_(list.size()) {}
  Coefficient(const ComplexScalars& list)
      : values_(reinterpret_cast<const double*>(list.data())), stride_(2), count_(list.size()) {}

  /// Appends the one or two reals of a vector.
  template <class Real>
  void write(Real*& target, std::size_t vector) const {
    require(vector < count_, "a set of vectors needs a coefficient for each, but got {}", count_);
    *target++ = static_cast<Real>(values_[vector * stride_]);
    if (stride_ == 2) *target++ = static_cast<Real>(values_[vector * stride_ + 1]);
  }

 private:
  const double* values_;
  std::size_t stride_;
  std::size_t count_;
};

/// The sums of an operation, as [sum][vector], to be read in order.
struct VectorSums {
  const double* next;
  int vectors;

  VectorSums& read(Scalars& result) {
    result.assign(next, next + vectors);
    next += vectors;
    return *this;
  }
  VectorSums& read(ComplexScalars& result) {
    result.resize(vectors);
    for (int v = 0; v < vectors; ++v) result[v] = {next[v], next[vectors + v]};
    next += std::ptrdiff_t{2} * vectors;
    return *this;
  }
};

/// The first operand is stored as First and the others as Rest. Arithmetic is in the wider of them.
template <class Op, class First, class Rest, int Reals>
struct VectorKernel {
  using Real = std::common_type_t<RealOf<First>, RealOf<Rest>>;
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

template <int Reals>
int chunks_per_vector(const char* operation, const FieldShape& shape) {
  require(shape.reals % Reals == 0, "{} needs a multiple of {} reals on a site, not {}", operation,
          Reals, shape.reals);
  return shape.slices * shape.reals / Reals;
}

template <class Op, int Reals, class First, class Rest, std::size_t N>
VectorSums run_in_chunks(const char* label, std::initializer_list<Coefficient> coefficients,
                         const Field<First>& first,
                         const std::array<const Field<Rest>*, N>& others) {
  using Kernel = VectorKernel<Op, First, Rest, Reals>;
  using V = typename Kernel::V;
  const int per_vector = chunks_per_vector<Reals>(label, first.shape());
  SiteRange range = first.sites();
  Reduction& reduction = first.geometry().reduction();
  PartialSums sums;
  if (Op::kSums > 0) {
    sums = reduction.begin(Op::kSums, first.vectors() * per_vector, range.slots<V>());
  }
  double bytes_per_real = 0;
  for (int k = 0; k < Op::kOperands; ++k) {
    const unsigned passes = (Op::kReads >> k & 1U) + (Op::kWrites >> k & 1U);
    bytes_per_real += passes * (k == 0 ? bytes_for<First>(Reals) : bytes_for<Rest>(Reals)) / Reals;
  }

  for (int start = 0; start < first.vectors(); start += kVectorsPerLaunch) {
    const int count = std::min(kVectorsPerLaunch, first.vectors() - start);
    Kernel kernel{first.vector(start).access().in_chunks(Reals), {}, {}, FastDivisor(per_vector)};
    int k = 0;
    for (const Field<Rest>* other : others)
      kernel.others[k++] = other->vector(start).access().in_chunks(Reals);
    for (int v = 0; v < count; ++v) {
      auto* target = kernel.coefficients[v].elements;
      for (const Coefficient& coefficient : coefficients) coefficient.write(target, start + v);
    }
    range.members = count * per_vector;
    const double reals = range.sites() * range.members * Reals;
    for_each_site<V>({label, reals * Op::kFlopsPerReal, reals * bytes_per_real}, range, kernel,
                     sums.from(start * per_vector, 0));
  }
  return {Op::kSums > 0 ? reduction.finish(first.vectors()) : nullptr, first.vectors()};
}

/// Three chunk sizes serve every field. Half has one scale for a whole site, so it cannot be cut
/// into chunks, and six floats are not a whole number of packs.
template <class Op, class First, class... Rest>
VectorSums run_vector_operation(const char* label, std::initializer_list<Coefficient> coefficients,
                                const Field<First>& first, const Field<Rest>&... rest) {
  static_assert(1 + sizeof...(Rest) == Op::kOperands);
  (require_shape(label, rest, first.geometry(), first.shape()), ...);
  using Other = std::tuple_element_t<sizeof...(Rest), std::tuple<First, Rest...>>;
  const std::array<const Field<Other>*, sizeof...(Rest)> others{&rest...};
  const int reals = first.shape().reals;
  if constexpr (std::is_same_v<First, Half> || std::is_same_v<Other, Half>) {
    require(reals == 24 || reals == 6,
            "half precision is for fields of 24 or 6 reals on a site, not {}", reals);
  } else if (reals % 24 != 0 && reals % 8 == 0) {
    return run_in_chunks<Op, 8>(label, coefficients, first, others);
  }
  if (reals % 24 == 0) return run_in_chunks<Op, 24>(label, coefficients, first, others);
  constexpr bool kAllDouble = std::is_same_v<First, double> && std::is_same_v<Other, double>;
  require(reals == 6 || (kAllDouble && reals % 6 == 0),
          "{} needs 6 or a multiple of 8 reals on a site, or in double precision a multiple of 6, "
          "not {}",
          label, reals);
  return run_in_chunks<Op, 6>(label, coefficients, first, others);
}

}  // namespace latko::detail
