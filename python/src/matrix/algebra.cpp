// Sums, products and norms of block matrices. Two of different types give the wider one.

#include <nanobind/ndarray.h>

#include <latko/comms/block_assembly.hpp>
#include <latko/operators/block_multiply.hpp>
#include <latko/solvers/spectrum.hpp>

#include "matrix.hpp"
#include "ranks.hpp"

namespace latko::python {
namespace {

HeldMatrix matrix_product(const HeldMatrix& a, const HeldMatrix& b, const Number& alpha,
                          const Number& beta, const std::optional<HeldMatrix>& c, double threshold,
                          bool keep_pattern) {
  require(c || !keep_pattern, "keep_pattern needs the matrix c, whose blocks it keeps");
  const ElementType least =
      std::max({element_of(alpha), element_of(beta), c ? element_of(*c) : kSingle});
  return with_common_element(a, b, least, [&](const auto& left, const auto& right, auto zero) {
    using T = decltype(zero);
    BlockMatrix<T> result =
        c ? copy_as<T>(*c) : BlockMatrix<T>(product_layout(left.layout(), right.layout()));
    multiply(factor_as<T>(alpha), left, right, c ? factor_as<T>(beta) : T{}, result,
             {Transpose::no, Transpose::no, threshold, keep_pattern});
    return HeldMatrix(std::move(result));
  });
}

HeldMatrix matrix_sum(const HeldMatrix& a, double sign, const HeldMatrix& b) {
  return with_common_element(a, b, kSingle, [&](const auto& left, const auto& right, auto zero) {
    return HeldMatrix(combination(1, left, static_cast<decltype(zero)>(sign), right));
  });
}

/// A copy after `change`, which gets it and the number in its type.
template <class Change>
HeldMatrix changed(const HeldMatrix& matrix, const Number& number, const Change& change) {
  const ElementType element = std::max(element_of(matrix), element_of(number));
  return with_element(element, [&](auto zero) {
    using T = decltype(zero);
    BlockMatrix<T> result = copy_as<T>(matrix);
    change(result, factor_as<T>(number));
    return HeldMatrix(std::move(result));
  });
}

HeldMatrix scaled(const HeldMatrix& matrix, const Number& factor) {
  return changed(matrix, factor, [](auto& a, auto value) { scale(a, value); });
}

HeldMatrix divided(const HeldMatrix& matrix, const Number& divisor) {
  require(factor_as<std::complex<double>>(divisor) != 0.0, "a matrix cannot be divided by zero");
  return scaled(matrix, std::visit([](auto value) { return Number(1.0 / value); }, divisor));
}

HeldMatrix with_op(const HeldMatrix& matrix, Transpose op) {
  const Call call;
  return std::visit([&](const auto& a) { return HeldMatrix(transposed(a, op)); }, *matrix);
}

/// A x, for a vector or the columns of an array.
NumpyArray times_vectors(const HeldMatrix& matrix, const Anything& vectors) {
  const nb::object rows = python_name("_sparse", "vectors_as_rows")(
      vectors, layout_of(matrix).columns(), kElementNames[element_of(matrix)],
      python_ranks(layout_of(matrix).grid().communicator()));
  const ElementType element = element_named({rows.attr("dtype")});
  return with_element(element, [&](auto zero) {
    using T = decltype(zero);
    const auto x = nb::cast<nb::ndarray<const T, nb::c_contig, nb::device::cpu>>(rows);
    const int count = x.ndim() == 1 ? 1 : static_cast<int>(x.shape(0));
    const std::vector<T> y = guarded([&] {
      return multiply_vectors(typed<T>(as_element(matrix, element)),
                              {x.data(), x.data() + x.size()}, count);
    });
    const nb::object flat = numpy_copy(y, kElementNames[element]);
    return NumpyArray{
        x.ndim() == 1
            ? flat
            : nb::object(flat.attr("reshape")(count, layout_of(matrix).rows()).attr("T"))};
  });
}

void bind_matrix_operators(nb::class_<HeldMatrix>& type) {
  type.def(
          "__matmul__",
          [](const HeldMatrix& a, const HeldMatrix& b) {
            return matrix_product(a, b, 1.0, 0.0, std::nullopt, 0, false);
          },
          nb::is_operator(), Guarded())
      .def("__matmul__", times_vectors, nb::is_operator(),
           nb::sig("def __matmul__(self, vectors: numpy.typing.ArrayLike, /) -> "
                   "numpy.typing.NDArray[typing.Any]"))
      .def(
          "__add__", [](const HeldMatrix& a, const HeldMatrix& b) { return matrix_sum(a, 1, b); },
          nb::is_operator(), Guarded())
      .def(
          "__sub__", [](const HeldMatrix& a, const HeldMatrix& b) { return matrix_sum(a, -1, b); },
          nb::is_operator(), Guarded())
      .def(
          "__neg__", [](const HeldMatrix& a) { return scaled(a, -1.0); }, Guarded())
      .def("__mul__", scaled, nb::is_operator(), Guarded())
      .def("__rmul__", scaled, nb::is_operator(), Guarded())
      .def("__truediv__", divided, nb::is_operator(), Guarded())
      .def_prop_ro(
          "T", [](const HeldMatrix& a) { return with_op(a, Transpose::yes); }, "The transpose.")
      .def_prop_ro(
          "H", [](const HeldMatrix& a) { return with_op(a, Transpose::conjugate); },
          "The conjugate transpose.")
      .def(
          "hadamard",
          [](const HeldMatrix& a, const HeldMatrix& b) {
            return with_common_element(a, b, kSingle,
                                       [](const auto& left, const auto& right, auto /*zero*/) {
                                         return HeldMatrix(hadamard_product(left, right));
                                       });
          },
          "other"_a, Guarded(), "The product element by element.")
      .def(
          "shifted",
          [](const HeldMatrix& a, const Number& shift) {
            return changed(a, shift, [](auto& copy, auto value) { shift_diagonal(copy, value); });
          },
          "shift"_a, Guarded(), "A + shift × 1.")
      .def(
          "filtered",
          [](const HeldMatrix& a, double threshold) {
            return changed(a, 0.0, [&](auto& copy, auto /*zero*/) { filter(copy, threshold); });
          },
          "threshold"_a, Guarded(),
          "Without the blocks whose Frobenius norm is under the threshold.")
      .def(
          "block_diagonal",
          [](const HeldMatrix& self) {
            return std::visit([](const auto& a) { return HeldMatrix(block_diagonal(a)); }, *self);
          },
          Guarded(), "The blocks on the diagonal.")
      .def(
          "identity",
          [](const HeldMatrix& self) {
            return with_element(element_of(self), [&](auto zero) {
              return HeldMatrix(identity<decltype(zero)>(layout_of(self)));
            });
          },
          Guarded(), "The unit matrix with the same blocks and type.");
}

void bind_matrix_sums(nb::class_<HeldMatrix>& type) {
  type.def(
          "trace",
          [](const HeldMatrix& self) {
            return std::visit([](const auto& a) { return Number(trace(a)); }, *self);
          },
          Guarded(), "The sum of the diagonal.")
      .def(
          "inner",
          [](const HeldMatrix& a, const HeldMatrix& b) {
            return with_common_element(a, b, kSingle,
                                       [](const auto& left, const auto& right, auto /*zero*/) {
                                         return Number(dot(left, right));
                                       });
          },
          "other"_a, Guarded(), "tr(A† other).")
      .def(
          "frobenius_norm",
          [](const HeldMatrix& self) {
            return std::visit([](const auto& a) { return frobenius_norm(a); }, *self);
          },
          Guarded(), "The root of tr(A† A).")
      .def(
          "largest_element",
          [](const HeldMatrix& self) {
            return std::visit([](const auto& a) { return largest_element(a); }, *self);
          },
          Guarded(), "By its modulus.")
      .def(
          "diagonal",
          [](const HeldMatrix& self) {
            return with_element(element_of(self), [&](auto zero) {
              using T = decltype(zero);
              return NumpyArray{numpy_copy(guarded([&] { return diagonal(typed<T>(self)); }),
                                           kElementNames[element_of(self)])};
            });
          },
          "The whole diagonal, on every rank.")
      .def(
          "spectral_bounds",
          [](const HeldMatrix& self, bool lanczos) {
            const SpectralBounds bounds = std::visit(
                [&](const auto& a) { return lanczos ? lanczos_bounds(a) : spectral_bounds(a); },
                *self);
            return std::pair(bounds.low, bounds.high);
          },
          nb::kw_only(), "lanczos"_a = false, Guarded(),
          "Gershgorin's bounds for a Hermitian matrix, or Lanczos's, which are tighter but not "
          "proven.");
}

}  // namespace

void bind_matrix_algebra(nb::module_& module, nb::class_<HeldMatrix>& type) {
  bind_matrix_operators(type);
  bind_matrix_sums(type);
  const MultiplyOptions usual;
  module.def("multiply", matrix_product, "a"_a, "b"_a, nb::kw_only(), "alpha"_a = 1.0,
             "beta"_a = 1.0, "c"_a = nb::none(), "filter"_a = usual.filter,
             "keep_pattern"_a = usual.keep_pattern, Guarded(),
             "α A B, plus β C if C is given. `filter` drops small blocks and skips small products, "
             "and `keep_pattern` computes only the blocks that C has.");
}

}  // namespace latko::python
