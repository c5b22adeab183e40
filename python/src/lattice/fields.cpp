// Sets of quark fields: their algebra, arrays and files.

#include <climits>

#include <latko/io/spinor_file.hpp>

#include "arrays.hpp"

namespace latko::python {
namespace {

HeldField field_from_array(const Anything& array, const HeldDirac& dirac) {
  // An array with another number of axes is refused for its shape.
  const ArrayShape shape = shape_of(array.object);
  const std::size_t axes = kDimensions + 3;
  const int vectors =
      shape.size() < axes ? 1 : static_cast<int>(std::clamp<std::size_t>(shape[0], 1, INT_MAX));
  const EvenOddOperator& op = *dirac->op;
  HeldField set = guarded([&] {
    return HeldField(
        {{op.geometry(), shape.size() > axes ? op.shape(vectors) : op.physical_shape(vectors)}});
  });
  fill_from(*set, array.object);
  return set;
}

HeldField subset_of(const HeldField& set, int first, int count) {
  require(!set->is_links, "a field of links is not a set of vectors");
  return guarded([&] { return HeldField({set->field.subset(first, count), set->origin}); });
}

HeldField vector_at(const HeldField& set, int index) {
  const int vectors = set->field.vectors();
  if (index < -vectors || index >= vectors)
    throw nb::index_error(
        formatted("the set has {} vectors, and so none of the index {}", vectors, index).c_str());
  return subset_of(set, index < 0 ? index + vectors : index, 1);
}

HeldField vectors_in(const HeldField& set, const nb::slice& range) {
  const auto [first, end, step, count] = range.compute(set->field.vectors());
  require(step == 1 && count > 0, "a part of a set must have the step 1, and a vector at least");
  return subset_of(set, static_cast<int>(first), static_cast<int>(count));
}

HeldField with_added(const HeldField& y, double a, const HeldField& x) {
  HeldField sum = copy_of(*y);
  axpby(sum->field, a, x->field, 1);
  if (!(x->origin.position == y->origin.position)) sum->origin.position.reset();
  return sum;
}

HeldField times(const HeldField& x, std::complex<double> factor) {
  HeldField product = field_like(*x);
  axpy(product->field, ComplexScalars(x->field.vectors(), factor), x->field);
  return product;
}

void spinors_to_file(const Path& path, const HeldField& set, const std::string& kind) {
  require(!set->is_links, "a file of spinors cannot hold links");
  SpinorWriter file(path, set->field.geometry(), set->field.shape(), {{"kind", kind}});
  file.write(set->field);
  file.commit();
}

HeldField spinors_from_file(const Path& path, const HeldGeometry& geometry) {
  const SpinorReader file(path, *geometry);
  HeldField set({{*geometry, file.shape()}});
  file.read(set->field);
  return set;
}

}  // namespace

void bind_fields(nb::module_& module) {
  nb::class_<HeldField> type(module, "Field",
                             "A set of quark fields, or a matrix on each link, on the device. It "
                             "never changes: arithmetic gives a new one.");
  type.def_static("from_array", field_from_array, "array"_a, "dirac"_a,
                  "Copies a complex array [vector, t, z, y, x, spin, colour] of NumPy, CuPy or "
                  "PyTorch, for this operator. A fifth dimension comes before spin.")
      .def("__len__", [](const HeldField& self) { return self->field.vectors(); })
      .def("__getitem__", vector_at, "index"_a, "A set of one vector, without a copy.")
      .def("__getitem__", vectors_in, "index"_a)
      .def(
          "__add__", [](const HeldField& y, const HeldField& x) { return with_added(y, 1, x); },
          nb::is_operator(), Guarded())
      .def(
          "__sub__", [](const HeldField& y, const HeldField& x) { return with_added(y, -1, x); },
          nb::is_operator(), Guarded())
      .def(
          "__neg__", [](const HeldField& x) { return times(x, -1); }, Guarded())
      .def("__mul__", times, nb::is_operator(), Guarded())
      .def("__rmul__", times, nb::is_operator(), Guarded())
      .def(
          "norm2", [](const HeldField& x) { return norm2(x->field); }, Guarded(),
          "|x|² of each vector.")
      .def(
          "dot",
          [](const HeldField& x, const HeldField& y) {
            ComplexScalars products;
            dot(products, x->field, y->field);
            return products;
          },
          "other"_a, Guarded(), "x† other, for each vector.")
      .def("__repr__", [](nb::handle self) {
        return nb::str("<latko.Field of shape {}>").format(self.attr("shape"));
      });
  // Or else a number of NumPy's times a field would be an array on the host.
  type.attr("__array_priority__") = 1.0;
  bind_arrays(type, [](const HeldField& self) -> const FieldSet& { return *self; });

  module.def("write_spinors", spinors_to_file, "path"_a, "field"_a, nb::kw_only(),
             "kind"_a = "propagator", Guarded(),
             "Writes a set as HDF5. It replaces an older file, unless latko knows that to be of "
             "another kind.");
  module.def("read_spinors", spinors_from_file, "path"_a, "geometry"_a, Guarded(),
             "Reads and checks all vectors of an HDF5 file.");
}

}  // namespace latko::python
