// Lattices, gauge fields and their files.

#include <latko/core/detail/lattice/loaded_links.hpp>
#include <latko/core/random.hpp>
#include <latko/io/detail/file_kind.hpp>
#include <latko/io/read_gauge.hpp>

#include "arrays.hpp"

namespace latko::python {
namespace {

GaugeKind kind_named(const std::string& group, const std::string& boundary) {
  return {Group::named(group), choice("boundary", boundary, time_boundary_names())};
}

void bind_geometry(nb::module_& module) {
  record<HeldGeometry>(module, "Geometry",
                       "A lattice with even extents, in equal blocks for the ranks. All its tuples "
                       "are in the order x, y, z, t.")
      .def(
          "__init__",
          [](HeldGeometry* self, const Coordinate& size, const std::optional<Coordinate>& ranks,
             const OptionalComm& comm) {
            new (self) HeldGeometry(Geometry(ranks_of(comm), size, {ranks}));
          },
          "size"_a, nb::kw_only(), "ranks"_a = nb::none(), comm_argument(), Guarded())
      .def_prop_ro("size", [](const HeldGeometry& self) { return self->size(); })
      .def_prop_ro(
          "ranks", [](const HeldGeometry& self) { return self->ranks(); },
          "How many share each axis.")
      .def_prop_ro(
          "local_size", [](const HeldGeometry& self) { return self->local_size(); },
          "That of a rank's block.")
      .def_prop_ro(
          "origin", [](const HeldGeometry& self) { return self->origin(); },
          "This rank's first site.")
      .def(
          "__eq__",
          [](const HeldGeometry& self, const HeldGeometry& other) { return *self == *other; },
          nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](const HeldGeometry& self) { return self->volume(); });
}

HeldGauge gauge_from_array(const Anything& array, const HeldGeometry& geometry,
                           const std::optional<std::string>& group, const std::string& boundary) {
  const ArrayShape shape = shape_of(array.object);
  const std::size_t colors = shape.size() == kDimensions + 3 ? shape.back() : 3;
  HeldGauge gauge = guarded([&] {
    return HeldGauge(
        {{*geometry, kind_named(group.value_or(formatted("su{}", colors)), boundary)}});
  });
  const bool was_single = fill_from({gauge->gauge.links(), {}, true}, array.object);
  guarded([&] { detail::accept_loaded_links(gauge->gauge, was_single); });
  return gauge;
}

HeldGauge gauge_from_file(const Path& path, const std::optional<Coordinate>& size,
                          const std::optional<std::string>& group,
                          const std::optional<std::string>& boundary,
                          const std::optional<Coordinate>& ranks, const OptionalComm& comm) {
  GaugeHints hints{size};
  if (group) hints.group = Group::named(*group);
  if (boundary) hints.boundary = choice("boundary", *boundary, time_boundary_names());
  const GaugeFile file = read_usable_gauge(path, ranks_of(comm), {ranks}, hints);
  warn(file.warnings);
  return HeldGauge({file.gauge, file.metadata});
}

std::string format_by_ending(const Path& path) {
  std::string ending = detail::lower_case(path.extension().string());
  ending.erase(0, 1);
  const std::vector<std::string> formats = gauge_formats();
  if (std::count(formats.begin(), formats.end(), ending) > 0) return ending;
  return ending == "lime" ? "ildg" : "hdf5";
}

void gauge_to_file(const Path& path, const HeldGauge& gauge,
                   const std::optional<std::string>& format,
                   const std::optional<std::string>& precision, bool overwrite) {
  const Communicator& ranks = gauge->gauge.geometry().communicator();
  ranks.agree([&] {
    if (overwrite || ranks.rank() != 0) return;
    const detail::FileKind old = detail::kind_of_lattice_file(path);
    require(old == detail::FileKind::nothing,
            "'{}' already holds {}; name another file, or give overwrite=True", path.string(),
            describe(old));
  });
  write_gauge(
      path, gauge->gauge, format.value_or(format_by_ending(path)),
      precision ? std::optional(choice("precision", *precision, precision_names())) : std::nullopt,
      gauge->metadata);
}

/// A header need not be UTF-8.
nb::typed<nb::dict, nb::str, nb::str> metadata_as_dict(const HeldGauge& gauge) {
  const auto text = [](const std::string& bytes) {
    return nb::bytes(bytes.data(), bytes.size()).attr("decode")("errors"_a = "backslashreplace");
  };
  nb::dict keys;
  for (const auto& [key, value] : gauge->metadata.keys) keys[text(key)] = text(value);
  return keys;
}

}  // namespace

void bind_gauge_fields(nb::module_& module) {
  bind_geometry(module);
  nb::class_<HeldGauge> type(
      module, "GaugeField",
      "The links of a gauge field, on the device. They never change: smearing gives a new field.");
  type.def(
          "__init__",
          [](HeldGauge* self, const HeldGeometry& geometry, const std::string& group,
             const std::string& boundary) {
            new (self) HeldGauge({{*geometry, kind_named(group, boundary)}});
          },
          "geometry"_a, nb::kw_only(), "group"_a = "su3", "boundary"_a = "periodic", Guarded(),
          "The unit field.")
      .def_static("from_array", gauge_from_array, "array"_a, "geometry"_a, nb::kw_only(),
                  "group"_a = nb::none(), "boundary"_a = "periodic",
                  "Copies a complex array [t, z, y, x, direction, row, column] of NumPy, CuPy or "
                  "PyTorch, whose matrices must be in the group. By default that is SU(N).")
      .def_prop_ro(
          "group", [](const HeldGauge& self) { return self->gauge.group().word(); }, "As 'su3'.")
      .def_prop_ro("colors", [](const HeldGauge& self) { return self->gauge.colors(); })
      .def_prop_ro(
          "boundary",
          [](const HeldGauge& self) {
            return name_in(time_boundary_names(), self->gauge.boundary());
          },
          "In time: 'periodic' or 'open'.")
      .def_prop_ro("metadata", metadata_as_dict,
                   "What its file says, and how it has been smeared since.")
      .def("__repr__", [](const HeldGauge& self) {
        return formatted("<latko.GaugeField: {} on {}>", self->gauge.kind().name(),
                         self->gauge.geometry().size());
      });
  bind_arrays(type, [](const HeldGauge& self) { return FieldSet{self->gauge.links(), {}, true}; });

  module.def(
      "random_gauge",
      [](const HeldGeometry& geometry, const std::string& group, const std::string& boundary,
         std::uint64_t seed) {
        return HeldGauge({random_gauge(*geometry, kind_named(group, boundary), {seed})});
      },
      "geometry"_a, nb::kw_only(), "group"_a = "su3", "boundary"_a = "periodic", "seed"_a = 1,
      Guarded(), "Independent Haar-distributed links, the same on any number of ranks.");
  module.def("read_gauge", gauge_from_file, "path"_a, nb::kw_only(), "size"_a = nb::none(),
             "group"_a = nb::none(), "boundary"_a = nb::none(), "ranks"_a = nb::none(),
             comm_argument(), Guarded(),
             "Reads and checks a gauge file of any format. `size`, `group` and `boundary` stand in "
             "for what a file does not state.");
  module.def("write_gauge", gauge_to_file, "path"_a, "gauge"_a, nb::kw_only(),
             "format"_a = nb::none(), "precision"_a = nb::none(), "overwrite"_a = false, Guarded(),
             "Writes a gauge file. By default the format is the one that the name ends in, as "
             ".nersc or .lime, or else HDF5.");
}

}  // namespace latko::python
