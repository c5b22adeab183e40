// Products, sums and norms of matrices.

#include <latko/operators/block_algebra.hpp>
#include <latko/operators/block_multiply.hpp>
#include <latko/solvers/spectrum.hpp>

#include "matrix_handles.hpp"

using namespace latko;
using namespace latko::detail;

namespace {

void store_pair(double* pair, const char* name, std::complex<double> number) {
  not_null(pair, name)[0] = number.real();
  pair[1] = number.imag();
}

template <class To, class From>
void copy_part(BlockMatrix<To>& target, const BlockMatrix<From>& source, int part,
               const CopyOptions& how) {
  if constexpr (kIsComplex<From>) {
    if (part != LATKO_WHOLE)
      return copy_part(target, part == LATKO_REAL_PART ? real_part(source) : imaginary_part(source),
                       LATKO_WHOLE, how);
  } else {
    require(part != LATKO_IMAGINARY_PART, "a real matrix has no imaginary part");
  }
  if constexpr (std::is_same_v<To, From>) {
    copy(target, source, how);
  } else if constexpr (kIsComplex<From>) {
    throw InputError("a real matrix takes only a part of a complex one; set 'part'");
  } else {
    copy(target, converted<To>(source), how);
  }
}

/// A vector that each rank checks by itself.
template <class T>
std::vector<T> vector_for(const BlockMatrix<T>& matrix, const void* values, std::int64_t count,
                          int element) {
  return agreed(matrix.layout().grid(), [&] { return values_from<T>(values, count, element); });
}

}  // namespace

latko_status latko_multiply(latko_matrix* c, latko_multiply_report* report, double alpha,
                            const latko_matrix* a, const latko_matrix* b, double beta,
                            const latko_multiply_options* options) {
  return with_matrix(__func__, c, [&](auto& product, auto element) {
    using T = decltype(element);
    const ReportWriter writer(report);
    const latko_multiply_options given = read_options(options);
    require(given.reserved == 0 && given.reserved_2 == 0, "'reserved' must be 0");
    const MultiplyReport done =
        multiply(factor_of<T>(alpha, given.alpha_imaginary), operand<T>(a, "a"), operand<T>(b, "b"),
                 factor_of<T>(beta, given.beta_imaginary), product,
                 {transpose_of("transpose_a", given.transpose_a),
                  transpose_of("transpose_b", given.transpose_b), given.filter,
                  given.keep_pattern != 0, given.tile});
    writer.write({0, done.flops, product.blocks()});
  });
}

latko_status latko_matrix_add(latko_matrix* a, double alpha, const latko_matrix* b, double beta) {
  return with_matrix(__func__, a, [&](auto& sum, auto element) {
    using T = decltype(element);
    add(factor_of<T>(alpha, 0), sum, factor_of<T>(beta, 0), operand<T>(b, "b"));
  });
}

latko_status latko_matrix_norm(double* norm, const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*element*/) {
    *not_null(norm, "norm") = frobenius_norm(source);
  });
}

latko_status latko_matrix_trace(double trace[2], const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*element*/) {
    store_pair(trace, "trace", latko::trace(source));
  });
}

latko_status latko_matrix_add_complex(latko_matrix* a, const double alpha[2], const latko_matrix* b,
                                      const double beta[2]) {
  return with_matrix(__func__, a, [&](auto& sum, auto element) {
    using T = decltype(element);
    const T of_a = factor_of<T>(not_null(alpha, "alpha")[0], alpha[1]);
    const T of_b = factor_of<T>(not_null(beta, "beta")[0], beta[1]);
    if constexpr (kIsComplex<T>) {
      if (std::holds_alternative<EditedMatrix<double>>(object_of(b, "b").held))
        return add(of_a, sum, of_b, operand<double>(b, "b"));
    }
    add(of_a, sum, of_b, operand<T>(b, "b"));
  });
}

latko_status latko_matrix_copy(latko_matrix* target, const latko_matrix* source,
                               const latko_copy_options* options) {
  return with_matrix(__func__, target, [&](auto& to, auto /*element*/) {
    const latko_copy_options given = read_options(options);
    require(given.reserved == 0, "'reserved' must be 0");
    const int part =
        choice<int>("part", given.part, {LATKO_WHOLE, LATKO_REAL_PART, LATKO_IMAGINARY_PART});
    visit_matrix(source, "source", [&](const auto& held, auto /*element*/) {
      copy_part(to, held.finalized("'source'"), part,
                {transpose_of("transpose", given.transpose), given.keep_pattern != 0});
    });
  });
}

latko_status latko_matrix_filter(latko_matrix* matrix, double threshold) {
  return with_matrix(__func__, matrix,
                     [&](auto& target, auto /*element*/) { filter(target, threshold); });
}

latko_status latko_matrix_scale(latko_matrix* matrix, double factor, double imaginary) {
  return with_matrix(__func__, matrix, [&](auto& target, auto element) {
    scale(target, factor_of<decltype(element)>(factor, imaginary));
  });
}

latko_status latko_matrix_shift_diagonal(latko_matrix* matrix, double shift, double imaginary) {
  return with_matrix(__func__, matrix, [&](auto& target, auto element) {
    shift_diagonal(target, factor_of<decltype(element)>(shift, imaginary));
  });
}

latko_status latko_matrix_hadamard(latko_matrix* c, const latko_matrix* a, const latko_matrix* b) {
  return with_matrix(__func__, c, [&](auto& product, auto element) {
    using T = decltype(element);
    const BlockMatrix<T>& left = operand<T>(a, "a");
    product = fitted_to(product, hadamard_product(left, operand<T>(b, "b")));
  });
}

latko_status latko_matrix_block_diagonal(latko_matrix* target, const latko_matrix* source) {
  return with_matrix(__func__, target, [&](auto& blocks, auto element) {
    blocks = fitted_to(blocks, block_diagonal(operand<decltype(element)>(source, "source")));
  });
}

latko_status latko_matrix_get_diagonal(int64_t count, void* values, int element,
                                       const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*own*/) {
    store_values(values, count, element, diagonal(source));
  });
}

latko_status latko_matrix_set_diagonal(latko_matrix* matrix, int64_t count, const void* values,
                                       int element) {
  return with_matrix(__func__, matrix, [&](auto& target, auto /*own*/) {
    set_diagonal(target, vector_for(target, values, count, element));
  });
}

latko_status latko_matrix_scale_by_vector(latko_matrix* matrix, int side, int64_t count,
                                          const void* values, int element) {
  return with_matrix(__func__, matrix, [&](auto& target, auto own) {
    using Vector = std::vector<decltype(own)>;
    choice<int>("side", side, {LATKO_LEFT, LATKO_RIGHT, LATKO_BOTH_SIDES});
    const Vector factors = vector_for(target, values, count, element);
    require(!factors.empty() || target.layout().rows() == 0 || target.layout().columns() == 0,
            "the vector is empty");
    Vector right = side == LATKO_LEFT ? Vector() : factors;
    if constexpr (kIsComplex<decltype(own)>) {
      for (auto& factor : right) factor = side == LATKO_BOTH_SIDES ? std::conj(factor) : factor;
    }
    scale(target, side == LATKO_RIGHT ? Vector() : factors, right);
  });
}

latko_status latko_multiply_vectors(int64_t y_count, void* y, const latko_matrix* a, int transpose,
                                    int vectors, int64_t x_count, const void* x, int element) {
  return with_matrix(__func__, a, [&](const auto& matrix, auto /*own*/) {
    store_values(y, y_count, element,
                 multiply_vectors(matrix, vector_for(matrix, x, x_count, element), vectors,
                                  transpose_of("transpose", transpose)));
  });
}

latko_status latko_matrix_dot(double dot[2], const latko_matrix* a, const latko_matrix* b) {
  return with_matrix(__func__, a, [&](const auto& left, auto element) {
    store_pair(dot, "dot", latko::dot(left, operand<decltype(element)>(b, "b")));
  });
}

latko_status latko_matrix_largest_element(double* largest, const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*element*/) {
    *not_null(largest, "largest") = largest_element(source);
  });
}

latko_status latko_matrix_lanczos_bounds(double bounds[2], const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*element*/) {
    const auto [low, high] = lanczos_bounds(source);
    store_pair(bounds, "bounds", {low, high});
  });
}

latko_status latko_matrix_gershgorin_bounds(double bounds[2], const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*element*/) {
    const auto [low, high] = spectral_bounds(source);
    store_pair(bounds, "bounds", {low, high});
  });
}
