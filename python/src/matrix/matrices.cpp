// The class of block-sparse matrices, and its types of element.

#include "matrix.hpp"

namespace latko::python {

ElementType element_named(const Anything& dtype) {
  const auto name =
      nb::cast<std::string>(nb::module_::import_("numpy").attr("dtype")(dtype).attr("name"));
  for (const ElementType element : {kSingle, kDouble, kComplex}) {
    if (name == kElementNames[element]) return element;
  }
  nb::raise_type_error("a BlockMatrix holds float32, float64 or complex128, not %s", name.c_str());
}

HeldMatrix as_element(const HeldMatrix& matrix, ElementType element) {
  if (element == element_of(matrix)) return matrix;
  require(element_of(matrix) != kComplex,
          "a real matrix cannot hold a complex one; take its `real` part");
  return with_element(element,
                      [&](auto zero) { return HeldMatrix(copy_as<decltype(zero)>(matrix)); });
}

void bind_matrices(nb::module_& module) {
  nb::class_<HeldMatrix> type(module, "BlockMatrix",
                              "A sparse matrix of dense blocks, on the devices of all ranks. It "
                              "never changes: arithmetic gives a new one.");
  type.def_prop_ro("shape",
                   [](const HeldMatrix& self) {
                     return std::pair(layout_of(self).rows(), layout_of(self).columns());
                   })
      .def_prop_ro("dtype",
                   [](const HeldMatrix& self) {
                     return Anything{nb::module_::import_("numpy").attr("dtype")(
                         kElementNames[element_of(self)])};
                   })
      .def_prop_ro(
          "row_blocks", [](const HeldMatrix& self) { return layout_of(self).block_rows().sizes; },
          "The size of each block row.")
      .def_prop_ro("column_blocks",
                   [](const HeldMatrix& self) { return layout_of(self).block_columns().sizes; })
      .def(
          "stored_blocks",
          [](const HeldMatrix& self) {
            return std::visit([](const auto& a) { return a.blocks(); }, *self);
          },
          Guarded(), "How many all ranks have.")
      .def(
          "occupation",
          [](const HeldMatrix& self) {
            return std::visit([](const auto& a) { return occupation(a); }, *self);
          },
          Guarded(), "The share of all elements that lie in stored blocks.")
      .def(
          "astype",
          [](const HeldMatrix& self, const Anything& dtype) {
            const ElementType element = element_named(dtype);
            return guarded([&] { return as_element(self, element); });
          },
          "dtype"_a, "With elements of float32, float64 or complex128.")
      .def_prop_ro("real",
                   [](const HeldMatrix& self) {
                     const Call call;
                     return element_of(self) == kComplex
                                ? HeldMatrix(real_part(typed<std::complex<double>>(self)))
                                : self;
                   })
      .def_prop_ro("imag",
                   [](const HeldMatrix& self) {
                     const Call call;
                     return HeldMatrix(
                         imaginary_part(typed<std::complex<double>>(as_element(self, kComplex))));
                   })
      .def("__repr__", [](const HeldMatrix& self) {
        return formatted("<latko.BlockMatrix of {}: {}>", kElementNames[element_of(self)],
                         detail::describe(layout_of(self)));
      });
  // NumPy then leaves a number times a matrix to this class.
  type.attr("__array_priority__") = 1.0;
  bind_matrix_exchange(module, type);
  bind_matrix_algebra(module, type);
}

}  // namespace latko::python
