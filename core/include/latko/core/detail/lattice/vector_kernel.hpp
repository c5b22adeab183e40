// The one kernel behind all vector operations. An operation is a struct whose `apply` is its
// formula for one complex number of each field. The type of a parameter gives its role:
//
//     struct Axpy {
//       static constexpr int kFlopsPerReal = 4;
//       template <class V>
//       LATKO_INLINE static void apply(InOut<V> y, ComplexFactor<V> a, In<V> x) { y = y + a * x; }
//     };
//
// `run_vector_operation<Axpy>("axpy", y, a, x)` takes its arguments in the same order.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>

#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko::detail {

/// Factors travel as kernel arguments, so they need no copy, but only so many fit.
inline constexpr int kVectorsPerLaunch = 16;

// A field that is read, one that is updated, and one that is only written.
template <class V>
using In = const Complex<V>&;
template <class V>
using InOut = Complex<V>&;
template <class V>
struct Out {
  Complex<V>& element;
  LATKO_INLINE void set(const Complex<V>& value) const { element = value; }
};

// The argument for a factor is a list with a number for each vector, or one real number for all.
template <class V>
using RealFactor = const V&;
template <class V>
struct ComplexFactor : Complex<V> {};

// The argument for a sum is a list, which gets the global sum of each vector.
template <class V>
using RealSum = V&;
template <class V>
struct ComplexSum {
  V& re;
  V& im;
  /// Adds conj(a) b.
  LATKO_INLINE void add_dot(const Complex<V>& a, const Complex<V>& b) const {
    const Complex<V> total = multiply_add(conj(a), b, {re, im});
    re = total.re;
    im = total.im;
  }
};

/// What some parameters take: their fields, and the reals of their factors and sums.
struct Operands {
  int fields = 0;
  int factors = 0;
  int sums = 0;
  unsigned reads = 0;  // bit k stands for field k
  unsigned writes = 0;

  template <class P>
  constexpr void add() {
    constexpr bool kIsRead = std::is_same_v<P, In<double>> || std::is_same_v<P, InOut<double>>;
    constexpr bool kIsWritten = std::is_same_v<P, Out<double>> || std::is_same_v<P, InOut<double>>;
    reads |= unsigned{kIsRead} << fields;
    writes |= unsigned{kIsWritten} << fields;
    fields += int{kIsRead || kIsWritten};
    factors += std::is_same_v<P, ComplexFactor<double>> ? 2 : std::is_same_v<P, RealFactor<double>>;
    sums += std::is_same_v<P, ComplexSum<double>> ? 2 : std::is_same_v<P, RealSum<double>>;
  }
};

template <class Op, class Function = std::decay_t<decltype(Op::template apply<double>)>>
struct Signature;

template <class Op, class... P>
struct Signature<Op, void (*)(P...)> {
  using Indices = std::index_sequence_for<P...>;

  static constexpr Operands of_first(std::size_t count = sizeof...(P)) {
    Operands operands;
    std::size_t i = 0;
    ((i++ < count ? operands.add<P>() : void()), ...);
    return operands;
  }
};

/// Parameter I of an operation, and its place among the fields, the factors or the sums.
template <class Op, std::size_t I>
struct Parameter {
  static constexpr Operands kBefore = Signature<Op>::of_first(I);
  static constexpr Operands kAfter = Signature<Op>::of_first(I + 1);
  static constexpr int kFactors = kAfter.factors - kBefore.factors;
  static constexpr int kSums = kAfter.sums - kBefore.sums;
  static constexpr bool kIsRead = kAfter.reads != kBefore.reads;
  static constexpr int kAt = kFactors > 0 ? kBefore.factors
                             : kSums > 0  ? kBefore.sums
                                          : kBefore.fields;

  template <class V, class Z, class C, class S>
  LATKO_INLINE static decltype(auto) pick(Z& elements, const C& factors, S& sums) {
    if constexpr (kFactors == 1) return factors[kAt];
    if constexpr (kFactors == 2) return ComplexFactor<V>{{factors[kAt], factors[kAt + 1]}};
    if constexpr (kSums == 1) return sums[kAt];
    if constexpr (kSums == 2) return ComplexSum<V>{sums[kAt], sums[kAt + 1]};
    if constexpr (kIsRead) return elements[kAt];
    if constexpr (kFactors + kSums == 0 && !kIsRead) return Out<V>{elements[kAt]};
  }

  template <class Real, class Argument>
  static void put_factor(Real* factors, std::size_t vector, const Argument& argument) {
    if constexpr (std::is_arithmetic_v<Argument>) {
      static_assert(kFactors == 1);
      factors[kAt] = static_cast<Real>(argument);
    } else if constexpr (kFactors > 0) {
      static_assert(sizeof(argument[0]) == kFactors * sizeof(double));
      require(vector < argument.size(), "a set of vectors needs a coefficient for each, but got {}",
              argument.size());
      factors[kAt] = static_cast<Real>(std::real(argument[vector]));
      if constexpr (kFactors == 2) factors[kAt + 1] = static_cast<Real>(argument[vector].imag());
    }
  }
};

// Take a sum from the totals of a Reduction, which are [sum][vector].
inline void read_sum(Scalars& result, const double* totals, int sum, int vectors) {
  result.assign(totals + std::ptrdiff_t{sum} * vectors, totals + std::ptrdiff_t{sum + 1} * vectors);
}
inline void read_sum(ComplexScalars& result, const double* totals, int sum, int vectors) {
  result.resize(vectors);
  for (int v = 0; v < vectors; ++v)
    result[v] = {totals[sum * vectors + v], totals[(sum + 1) * vectors + v]};
}

/// The first field is stored as First and the others as Rest. Arithmetic is in the wider of them.
template <class Op, class First, class Rest, int Reals, std::size_t... I>
struct VectorKernel {
  using Real = std::common_type_t<RealOf<First>, RealOf<Rest>>;
  using V = Lanes<Real>;
  using Chunk = Array<Complex<V>, Reals / 2>;
  static constexpr Operands kAll = Signature<Op>::of_first();
  // Device code can read constants of scalar type only.
  static constexpr int kFields = kAll.fields;
  static constexpr int kFactors = kAll.factors;
  static constexpr int kSums = kAll.sums;
  static constexpr unsigned kReads = kAll.reads;
  static constexpr unsigned kWrites = kAll.writes;

  FieldAccess<First> first;
  Array<FieldAccess<Rest>, (kFields > 1 ? kFields - 1 : 1)> others;
  Array<Array<Real, (kFactors > 0 ? kFactors : 1)>, kVectorsPerLaunch> factors;
  FastDivisor members_per_vector;

  LATKO_INLINE auto operator()(const Work& work) const {
    Array<Chunk, kFields> chunks{};
    if constexpr ((kReads & 1U) != 0) {
      chunks[0] = first.template load<Chunk>(work.site, work.member);
    }
    LATKO_UNROLL
    for (int k = 1; k < kFields; ++k) {
      if ((kReads >> k & 1U) == 0) continue;
      chunks[k] = others[k - 1].template load<Chunk>(work.site, work.member);
    }
    Array<V, (kFactors > 0 ? kFactors : 1)> own_factors{};
    const int vector = members_per_vector.quotient(work.member);
    LATKO_UNROLL
    for (int i = 0; i < kFactors; ++i) own_factors[i] = broadcast<V>(factors[vector][i]);

    Array<V, (kSums > 0 ? kSums : 1)> sums{};
    LATKO_UNROLL
    for (int i = 0; i < Reals / 2; ++i) {
      Array<Complex<V>, kFields> elements;
      LATKO_UNROLL
      for (int k = 0; k < kFields; ++k) elements[k] = chunks[k][i];
      Op::template apply<V>(Parameter<Op, I>::template pick<V>(elements, own_factors, sums)...);
      LATKO_UNROLL
      for (int k = 0; k < kFields; ++k) chunks[k][i] = elements[k];
    }

    if constexpr ((kWrites & 1U) != 0) first.store(work.site, work.member, chunks[0]);
    LATKO_UNROLL
    for (int k = 1; k < kFields; ++k) {
      if ((kWrites >> k & 1U) != 0) others[k - 1].store(work.site, work.member, chunks[k]);
    }
    if constexpr (kSums > 0) return sums;
  }
};

template <int Reals>
int chunks_per_vector(const char* operation, const FieldShape& shape) {
  require(shape.reals % Reals == 0, "{} needs a multiple of {} reals on a site, not {}", operation,
          Reals, shape.reals);
  return shape.slices * shape.reals / Reals;
}

/// Calls `run` with the reals of a chunk, as a std::integral_constant. Four sizes serve every
/// field. Half has one scale for a whole site, so it cannot be cut into chunks, and six floats are
/// not a whole number of packs.
template <class First, class Rest, class Run>
void with_chunk_size(const char* label, int reals, const Run& run) {
  if constexpr (std::is_same_v<First, Half> || std::is_same_v<Rest, Half>) {
    require(reals == 24 || reals == 6,
            "half precision is for fields of 24 or 6 reals on a site, not {}", reals);
  } else if (reals % 24 != 0 && reals % 8 == 0) {
    return run(std::integral_constant<int, 8>());
  }
  if (reals % 24 == 0) return run(std::integral_constant<int, 24>());
  if constexpr (std::is_same_v<First, double> && std::is_same_v<Rest, double>) {
    if (reals % 6 != 0) return run(std::integral_constant<int, 2>());
  } else {
    require(reals == 6, "{} needs 6 or a multiple of 8 reals on a site in single precision, not {}",
            label, reals);
  }
  run(std::integral_constant<int, 6>());
}

/// The arguments of one call. It is called with those among them that are fields.
template <class Op, class Indices, class... Arguments>
struct VectorCall;

template <class Op, std::size_t... I, class... Arguments>
struct VectorCall<Op, std::index_sequence<I...>, Arguments...> {
  const char* label;
  std::tuple<Arguments&...> arguments;

  template <class First, class... Rest>
  void operator()(const Field<First>& first, const Field<Rest>&... rest) const {
    (require_shape(label, rest, first.geometry(), first.shape()), ...);
    using Other = std::tuple_element_t<sizeof...(Rest), std::tuple<First, Rest...>>;
    const std::array<const Field<Other>*, sizeof...(Rest)> others{&rest...};
    with_chunk_size<First, Other>(label, first.shape().reals,
                                  [&](auto reals) { this->run(reals, first, others); });
  }

  template <int Reals, class First, class Rest, std::size_t N>
  void run(std::integral_constant<int, Reals> /*chunk*/, const Field<First>& first,
           const std::array<const Field<Rest>*, N>& others) const {
    using Kernel = VectorKernel<Op, First, Rest, Reals, I...>;
    using V = typename Kernel::V;
    static_assert(1 + N == Kernel::kFields);
    const int per_vector = chunks_per_vector<Reals>(label, first.shape());
    SiteRange range = first.sites();
    Reduction& reduction = first.geometry().reduction();
    PartialSums sums;
    if (Kernel::kSums > 0)
      sums = reduction.begin(Kernel::kSums, first.vectors() * per_vector, range.slots<V>());
    double bytes_per_real = 0;
    for (int k = 0; k < Kernel::kFields; ++k) {
      const unsigned passes = (Kernel::kReads >> k & 1U) + (Kernel::kWrites >> k & 1U);
      bytes_per_real +=
          passes * (k == 0 ? bytes_for<First>(Reals) : bytes_for<Rest>(Reals)) / Reals;
    }

    for (int start = 0; start < first.vectors(); start += kVectorsPerLaunch) {
      const int count = std::min(kVectorsPerLaunch, first.vectors() - start);
      Kernel kernel{first.vector(start).access().in_chunks(Reals), {}, {}, FastDivisor(per_vector)};
      int k = 0;
      for (const Field<Rest>* other : others)
        kernel.others[k++] = other->vector(start).access().in_chunks(Reals);
      for (int v = 0; v < count; ++v) {
        auto* factors = kernel.factors[v].elements;
        (Parameter<Op, I>::put_factor(factors, start + v, std::get<I>(arguments)), ...);
      }
      range.members = count * per_vector;
      const double reals = range.sites() * range.members * Reals;
      for_each_site<V>({label, reals * Op::kFlopsPerReal, reals * bytes_per_real}, range, kernel,
                       sums.from(start * per_vector, 0));
    }
    if (Kernel::kSums == 0) return;
    const double* totals = reduction.finish(first.vectors());
    (take_sum<Parameter<Op, I>>(std::get<I>(arguments), totals, first.vectors()), ...);
  }

  template <class P, class Argument>
  static void take_sum(Argument& result, const double* totals, int vectors) {
    if constexpr (P::kSums > 0) read_sum(result, totals, P::kAt, vectors);
  }
};

template <class T>
std::tuple<const Field<T>&> if_field(const Field<T>& field) {
  return {field};
}
template <class Argument>
std::tuple<> if_field(const Argument& /*number*/) {
  return {};
}

template <class Op, class... Arguments>
void run_vector_operation(const char* label, Arguments&&... arguments) {
  using Call = VectorCall<Op, typename Signature<Op>::Indices, Arguments...>;
  std::apply(Call{label, {arguments...}}, std::tuple_cat(if_field(arguments)...));
}

}  // namespace latko::detail
