// What a BlockMatrix stands for. Python cannot change one, and each is stored with both triangles.
#pragma once

#include <latko/operators/block_algebra.hpp>

#include "binding.hpp"

namespace latko::python {

/// In the order of promotion.
using AnyMatrix = std::variant<BlockMatrix<float>, BlockMatrix<double>, ComplexBlockMatrix>;
using HeldMatrix = Held<AnyMatrix>;

enum ElementType { kSingle, kDouble, kComplex };
inline constexpr std::array<const char*, 3> kElementNames{"float32", "float64", "complex128"};

inline ElementType element_of(const HeldMatrix& matrix) {
  return static_cast<ElementType>(matrix->index());
}

/// A real factor leaves a matrix in its precision.
inline ElementType element_of(const Number& factor) {
  return std::holds_alternative<double>(factor) ? kSingle : kComplex;
}

/// Of anything that numpy.dtype takes. It needs the GIL.
ElementType element_named(const Anything& dtype);

/// `function` gets a zero of the type.
template <class Function>
auto with_element(ElementType element, const Function& function) {
  if (element == kComplex) return function(std::complex<double>{});
  return element == kDouble ? function(double{}) : function(float{});
}

/// The matrix itself, or a copy with elements of that type.
HeldMatrix as_element(const HeldMatrix& matrix, ElementType element);

/// The matrix must be of that type.
template <class T>
const BlockMatrix<T>& typed(const HeldMatrix& matrix) {
  return std::get<BlockMatrix<T>>(*matrix);
}

/// A copy with elements of that type, which must be complex if the matrix is.
template <class T>
BlockMatrix<T> copy_as(const HeldMatrix& matrix) {
  if (const auto* same = std::get_if<BlockMatrix<T>>(&*matrix)) return same->clone();
  return element_of(matrix) == kSingle ? converted<T>(typed<float>(matrix))
                                       : converted<T>(typed<double>(matrix));
}

/// A complex factor must not be asked for as a real one.
template <class T>
T factor_as(const Number& factor) {
  if constexpr (detail::kIsComplex<T>) {
    return std::visit([](auto value) { return T(value); }, factor);
  } else {
    return static_cast<T>(std::get<double>(factor));
  }
}

/// `function` gets the two matrices in one type, which is at least `least`.
template <class Function>
auto with_common_element(const HeldMatrix& a, const HeldMatrix& b, ElementType least,
                         const Function& function) {
  const ElementType element = std::max({element_of(a), element_of(b), least});
  const HeldMatrix left = as_element(a, element);
  const HeldMatrix right = as_element(b, element);
  return with_element(element, [&](auto zero) {
    return function(typed<decltype(zero)>(left), typed<decltype(zero)>(right), zero);
  });
}

inline const BlockLayout& layout_of(const HeldMatrix& matrix) {
  return std::visit([](const auto& a) -> const BlockLayout& { return a.layout(); }, *matrix);
}

/// SciPy's matrices and files.
void bind_matrix_exchange(nb::module_& module, nb::class_<HeldMatrix>& type);
void bind_matrix_algebra(nb::module_& module, nb::class_<HeldMatrix>& type);

}  // namespace latko::python
