// The handles of block-sparse matrices, and the arrays that pass to and from them.
#pragma once

#include <utility>
#include <variant>

#include <latko/comms/block_assembly.hpp>
#include <latko/comms/block_editor.hpp>

#include "call.hpp"

namespace latko::detail {

template <class T>
struct EditedMatrix {
  using Element = T;

  BlockMatrix<T> matrix;
  BlockEditor<T> editor{matrix};
  int first_index = 0;  ///< of the application's last change

  explicit EditedMatrix(BlockMatrix<T> given) : matrix(std::move(given)) {}
  // The editor points to the matrix.
  EditedMatrix(const EditedMatrix&) = delete;
  EditedMatrix& operator=(const EditedMatrix&) = delete;
  ~EditedMatrix() = default;

  /// Not collective.
  void require_own_finalized(const char* name) const {
    require(!editor.has_changes(),
            "{} has blocks that were changed or visited; call latko_matrix_finalize first", name);
  }

  const BlockMatrix<T>& finalized(const char* name) const {
    matrix.layout().grid().communicator().agree([&] { require_own_finalized(name); });
    return matrix;
  }

  /// To change it. This frees the editor's copy of the blocks, which is then of no more use.
  BlockMatrix<T>& finalized(const char* name) {
    std::as_const(*this).finalized(name);
    editor = BlockEditor<T>(matrix);
    return matrix;
  }
};

/// One of a class template's instances for the types of element.
template <template <class> class Of>
using OfAnyElement = std::variant<Of<double>, Of<float>, Of<std::complex<double>>>;

}  // namespace latko::detail

struct latko_grid : latko::detail::Handle {
  static constexpr const char* kType = "latko_grid";
  latko::BlockGrid grid;
};

struct latko_matrix : latko::detail::Handle {
  static constexpr const char* kType = "latko_matrix";
  latko::detail::OfAnyElement<latko::detail::EditedMatrix> held;

  template <class T>
  explicit latko_matrix(latko::BlockMatrix<T> matrix)
      : Handle{kType},
        held(std::in_place_type<latko::detail::EditedMatrix<T>>, std::move(matrix)) {}
};

namespace latko::detail {

template <class T>
inline constexpr int kElementOf = kIsComplex<T>              ? LATKO_COMPLEX_DOUBLE
                                  : std::is_same_v<T, float> ? LATKO_SINGLE
                                                             : LATKO_DOUBLE;

/// Returns `body(T{})` for the type T that `element` names.
template <class Body>
auto with_element(int element, const Body& body) {
  if (element == LATKO_DOUBLE) return body(double{});
  if (element == LATKO_SINGLE) return body(float{});
  require(element == LATKO_COMPLEX_DOUBLE, "'element' cannot be {}", element);
  return body(std::complex<double>{});
}

/// Calls `body(held, T{})` with the handle's EditedMatrix<T>.
template <class Matrix, class Body>
void visit_matrix(Matrix* handle, const char* name, const Body& body) {
  std::visit([&](auto& held) { body(held, typename std::decay_t<decltype(held)>::Element{}); },
             object_of(handle, name).held);
}

/// A call on one rank, with `body(held, T{})`.
template <class Matrix, class Body>
latko_status with_held(const char* function, Matrix* handle, const Body& body) {
  return guarded(function, [&] { visit_matrix(handle, "the matrix", body); });
}

/// A collective call, with `body(matrix, T{})` for the matrix in its own type T.
template <class Matrix, class Body>
latko_status with_matrix(const char* function, Matrix* handle, const Body& body) {
  return with_held(function, handle,
                   [&](auto& held, auto element) { body(held.finalized("the matrix"), element); });
}

/// Another matrix of a collective call.
template <class T, class Matrix>
auto& operand(Matrix* handle, const char* name) {
  auto* held = std::get_if<EditedMatrix<T>>(&object_of(handle, name).held);
  if (held == nullptr)
    throw InputError(formatted("'{}' has another type of element than the first matrix", name));
  return held->finalized(formatted("'{}'", name).c_str());
}

/// The result on the layout of the matrix that is to take it.
template <class T>
BlockMatrix<T> fitted_to(const BlockMatrix<T>& target, BlockMatrix<T> result) {
  return {target.layout(), local_on(target.layout(), result)};
}

template <class T>
T factor_of(double real, double imaginary) {
  if constexpr (kIsComplex<T>) {
    return {real, imaginary};
  } else {
    require(imaginary == 0, "a real matrix takes no imaginary factor");
    return static_cast<T>(real);
  }
}

inline Transpose transpose_of(const char* name, int index) {
  return choice(name, index, {Transpose::no, Transpose::yes, Transpose::conjugate});
}

inline Symmetry symmetry_of(int index) {
  return choice("symmetry", index, {Symmetry::general, Symmetry::symmetric, Symmetry::hermitian});
}

/// An application's array on the host, in the type of a matrix.
template <class T>
std::vector<T> values_from(const void* values, std::int64_t count, int element) {
  require(count >= 0, "an array cannot have {} entries", count);
  return with_element(element, [&](auto given) -> std::vector<T> {
    using Given = decltype(given);
    if constexpr (kIsComplex<Given> && !kIsComplex<T>) {
      throw InputError("the values must be real, as the matrix is");
    } else {
      if (count == 0) return {};
      const auto* first = static_cast<const Given*>(not_null(values, "values"));
      return {first, first + count};
    }
  });
}

/// The way back.
template <class T>
void store_values(void* target, std::int64_t count, int element, const std::vector<T>& values) {
  require(count == static_cast<std::int64_t>(values.size()),
          "the result has {} entries, but the array has {}", values.size(), count);
  with_element(element, [&](auto wanted) {
    using Wanted = decltype(wanted);
    if constexpr (kIsComplex<T> && !kIsComplex<Wanted>) {
      throw InputError("the values must be complex, as the matrix is");
    } else if (count > 0) {
      std::copy(values.begin(), values.end(), static_cast<Wanted*>(not_null(target, "values")));
    }
  });
}

}  // namespace latko::detail
