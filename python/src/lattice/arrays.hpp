// Fields to and from the arrays of NumPy, CuPy and PyTorch, in the order of the HDF5 files. All of
// it is collective, and needs the GIL.
#pragma once

#include "objects.hpp"

namespace latko::python {

using ArrayShape = std::vector<std::size_t>;

/// [vector, t, z, y, x, slice if there are several, spin, colour], or for links
/// [t, z, y, x, direction, row, column], of the whole lattice and of this rank's block.
ArrayShape whole_shape(const FieldSet& set);
ArrayShape local_shape(const FieldSet& set);

/// The shape of any array that `fill_from` takes.
ArrayShape shape_of(nb::handle array);

/// The whole lattice, or this rank's block.
NumpyArray to_numpy(const FieldSet& set, bool local);

/// As __dlpack__: this rank's block, in new memory on the device.
Anything to_dlpack(const FieldSet& set, const Anything& max_version,
                   const std::optional<std::pair<int, int>>& device, std::optional<bool> copy);

/// As __dlpack_device__.
std::pair<int, int> dlpack_device();

/// Takes this rank's block, or on the host the whole lattice too. Returns whether the array was of
/// single precision.
bool fill_from(const FieldSet& set, nb::handle array);

/// The methods by which a class gives arrays. `set_of` takes an object of it to a FieldSet.
template <class Class, class SetOf>
void bind_arrays(nb::class_<Class>& type, SetOf set_of) {
  using Extents = nb::typed<nb::tuple, int, nb::ellipsis>;
  type.def_prop_ro(
          "shape",
          [set_of](const Class& self) {
            return Extents(nb::tuple(nb::cast(whole_shape(set_of(self)))));
          },
          "That of numpy().")
      .def_prop_ro(
          "local_shape",
          [set_of](const Class& self) {
            return Extents(nb::tuple(nb::cast(local_shape(set_of(self)))));
          },
          "That of this rank's block.")
      .def_prop_ro(
          "geometry",
          [set_of](const Class& self) {
            return guarded([&] { return HeldGeometry(set_of(self).field.geometry()); });
          },
          "The lattice that it is on.")
      .def(
          "numpy",
          [set_of](const Class& self, bool local) { return to_numpy(set_of(self), local); },
          nb::kw_only(), "local"_a = false,
          "A copy on the host, in the order of the HDF5 files. Every rank gets the whole lattice, "
          "or with `local` its own block.")
      .def(
          "__array__",
          [set_of](const Class& self, const Anything& dtype, std::optional<bool> copy) {
            require(copy.value_or(true),
                    "latko stores a field in another order, so an array of it is a copy");
            return NumpyArray{nb::module_::import_("numpy").attr("asarray")(
                to_numpy(set_of(self), false), dtype)};
          },
          "dtype"_a = nb::none(), "copy"_a = nb::none())
      // The copy is done when it returns, so the consumer's stream has nothing to wait for.
      .def(
          "__dlpack__",
          [set_of](const Class& self, const Anything& /*stream*/, const Anything& max_version,
                   const std::optional<std::pair<int, int>>& device, std::optional<bool> copy) {
            return to_dlpack(set_of(self), max_version, device, copy);
          },
          nb::kw_only(), "stream"_a = nb::none(), "max_version"_a = nb::none(),
          "dl_device"_a = nb::none(), "copy"_a = nb::none(),
          "A copy of this rank's block that stays on the device, for torch.from_dlpack and its "
          "like.")
      .def("__dlpack_device__", [](const Class& /*self*/) { return dlpack_device(); });
}

}  // namespace latko::python
