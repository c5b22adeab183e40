// Lattices, gauge fields and other fields.

#include <numeric>

#include <latko/core/detail/lattice/loaded_links.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/field_array.hpp>
#include <latko/core/vector_ops.hpp>
#include <latko/io/plaquette.hpp>
#include <latko/io/read_gauge.hpp>

#include "lattice_handles.hpp"

using namespace latko;
using namespace latko::detail;

namespace {

Coordinate coordinate_from(const int* x) { return {x[0], x[1], x[2], x[3]}; }

GeometryOptions on_ranks(const int* ranks) {
  return ranks == nullptr ? GeometryOptions{} : GeometryOptions{coordinate_from(ranks)};
}

/// Loads the field if the array is const, and else stores it.
template <class Void>
void transfer(const Field<double>& whole, Void* values, std::int64_t count,
              const latko_array_layout& given) {
  const Field<double> field = whole.checkerboard(
      choice("sites", given.sites, {Parity::all, Parity::all, Parity::even, Parity::odd}));
  const ArrayLayout layout{
      choice("memory", given.memory, {Location::host, Location::device}),
      given.sites == LATKO_LEXICOGRAPHIC ? SiteOrder::lexicographic : SiteOrder::even_odd,
      given.members_apart != 0};
  const auto as = [&](auto real) {
    using Real = std::conditional_t<std::is_const_v<Void>, const decltype(real), decltype(real)>;
    exchange_with_array(field, static_cast<Real*>(values), count, layout,
                        strides_of(field, layout));
  };
  choice("precision", given.precision, {true, true, false}) ? as(double{}) : as(float{});
}

FieldShape shape_of(const latko_field_options& options) {
  const int colors = or_default(options.colors, 3);
  const bool is_spinor = choice("kind", options.kind, {true, false, false});
  bool is_known = colors == 3;
  for (const Group group : built_groups()) {
    is_known = is_known || (options.kind == LATKO_LINKS && colors == group.colors());
    for (const auto& [name, rep] : representation_names())
      is_known = is_known || (is_spinor && colors == dimension_of(rep, group));
  }
  require(is_known, "a field of this kind cannot have {} colours", colors);
  FieldShape shape{2 * colors * (is_spinor ? kSpins : 1), or_default(options.vectors, 1),
                   Parity::all, or_default(options.slices, 1)};
  require(is_spinor || shape.slices == 1, "only spinors have slices");
  if (options.kind != LATKO_LINKS) return shape;
  require(shape.vectors == 1, "a field of links is not a set of vectors");
  return link_shape(colors);
}

}  // namespace

latko_status latko_lattice_create(latko_lattice** lattice, const latko_context* context,
                                  const int size[4], const int ranks[4]) {
  return created(__func__, lattice, [&] {
    return new latko_lattice{{latko_lattice::kType},
                             Geometry(object_of(context, "context").runtime.world(),
                                      coordinate_from(not_null(size, "size")), on_ranks(ranks))};
  });
}

latko_status latko_lattice_block(int size[4], int origin[4], int extent[4],
                                 const latko_lattice* lattice) {
  return guarded(__func__, [&] {
    const Geometry& geometry = object_of(lattice, "lattice").geometry;
    for (int mu = 0; mu < kDimensions; ++mu) {
      if (size != nullptr) size[mu] = geometry.size()[mu];
      if (origin != nullptr) origin[mu] = geometry.origin()[mu];
      if (extent != nullptr) extent[mu] = geometry.local_size()[mu];
    }
  });
}

void latko_lattice_destroy(latko_lattice* lattice) { delete lattice; }

latko_status latko_gauge_create(latko_gauge** gauge, const latko_lattice* lattice, int colors) {
  return created(__func__, gauge, [&] {
    return new latko_gauge{{latko_gauge::kType},
                           GaugeField(object_of(lattice, "lattice").geometry, colors)};
  });
}

latko_status latko_gauge_create_as(latko_gauge** gauge, const latko_lattice* lattice,
                                   const char* group, int boundary) {
  return created(__func__, gauge, [&] {
    const GaugeKind kind(
        Group::named(not_null(group, "group")),
        choice("boundary", boundary, {TimeBoundary::periodic, TimeBoundary::open}));
    return new latko_gauge{{latko_gauge::kType},
                           GaugeField(object_of(lattice, "lattice").geometry, kind)};
  });
}

latko_status latko_gauge_kind(int* colors, int* subgroup, int* boundary, const latko_gauge* gauge) {
  return guarded(__func__, [&] {
    const GaugeField& links = object_of(gauge, "gauge").gauge;
    *not_null(colors, "colors") = links.colors();
    *not_null(subgroup, "subgroup") = links.group().is_special_unitary() ? 0 : 1;
    *not_null(boundary, "boundary") = links.is_open() ? LATKO_OPEN : LATKO_PERIODIC;
  });
}

latko_status latko_gauge_read(latko_gauge** gauge, latko_lattice** lattice,
                              const latko_context* context, const char* path, const int ranks[4]) {
  if (lattice != nullptr) *lattice = nullptr;
  return created(__func__, gauge, [&] {
    const GaugeFile file = read_usable_gauge(
        not_null(path, "path"), object_of(context, "context").runtime.world(), on_ranks(ranks));
    warn(file.warnings);
    auto made = std::make_unique<latko_gauge>(
        latko_gauge{{latko_gauge::kType}, file.gauge, true, file.metadata});
    *not_null(lattice, "lattice") =
        new latko_lattice{{latko_lattice::kType}, file.gauge.geometry()};
    return made;
  });
}

latko_status latko_gauge_read_into(latko_gauge* gauge, const char* path) {
  return guarded(__func__, [&] {
    const GaugeField& own = object_of(gauge, "gauge").gauge;
    const Geometry& geometry = own.geometry();
    const GaugeFile file =
        read_usable_gauge(not_null(path, "path"), geometry.communicator(), {geometry.ranks()},
                          {geometry.size(), std::nullopt, own.group(), own.boundary()});
    copy(own.links(), file.gauge.links());
    gauge->is_usable = true;
    gauge->metadata = file.metadata;
    warn(file.warnings);
  });
}

const char* latko_gauge_metadata(const latko_gauge* gauge, const char* key) {
  const char* value = "";
  guarded(__func__, [&] {
    const auto& keys = object_of(gauge, "gauge").metadata.keys;
    const auto found = keys.find(upper_case(not_null(key, "key")));
    if (found != keys.end()) value = found->second.c_str();
  });
  return value;
}

latko_status latko_gauge_set_metadata(latko_gauge* gauge, const char* key, const char* value) {
  return guarded(__func__, [&] {
    const std::string name = upper_case(not_null(key, "key"));
    require(is_metadata_key(name), "a file cannot have the key '{}' of its own", key);
    object_of(gauge, "gauge").metadata.keys[name] = not_null(value, "value");
  });
}

latko_status latko_gauge_write(const char* path, const char* format, const latko_gauge* gauge) {
  return guarded(__func__, [&] {
    const GaugeField& links = links_of(gauge);
    write_gauge(not_null(path, "path"), links, not_null(format, "format"), std::nullopt,
                gauge->metadata);
  });
}

latko_status latko_gauge_load(latko_gauge* gauge, const void* values, int64_t count,
                              const latko_array_layout* layout) {
  return guarded(__func__, [&] {
    const latko_array_layout given = read_options(layout);
    transfer(object_of(gauge, "gauge").gauge.links(), values, count, given);
    gauge->metadata = {};
    gauge->is_usable = false;
    accept_loaded_links(gauge->gauge, given.precision == LATKO_SINGLE);
    gauge->is_usable = true;
  });
}

latko_status latko_gauge_store(void* values, int64_t count, const latko_gauge* gauge,
                               const latko_array_layout* layout) {
  return guarded(__func__,
                 [&] { transfer(links_of(gauge).links(), values, count, read_options(layout)); });
}

latko_status latko_gauge_plaquette(double* mean, const latko_gauge* gauge) {
  return guarded(__func__, [&] { *not_null(mean, "mean") = plaquette(links_of(gauge)); });
}

void latko_gauge_destroy(latko_gauge* gauge) { delete gauge; }

latko_status latko_field_create(latko_field** field, const latko_lattice* lattice,
                                const latko_field_options* options) {
  return created(__func__, field, [&] {
    return new latko_field{
        {latko_field::kType},
        Field<double>(object_of(lattice, "lattice").geometry, shape_of(read_options(options)))};
  });
}

latko_status latko_field_load(latko_field* field, const void* values, int64_t count,
                              const latko_array_layout* layout) {
  return guarded(__func__,
                 [&] { transfer(field_of(field, "field"), values, count, read_options(layout)); });
}

latko_status latko_field_store(void* values, int64_t count, const latko_field* field,
                               const latko_array_layout* layout) {
  return guarded(__func__,
                 [&] { transfer(field_of(field, "field"), values, count, read_options(layout)); });
}

latko_status latko_field_axpby(latko_field* y, double a, const latko_field* x, double b) {
  return guarded(__func__, [&] { axpby(field_of(y, "y"), a, field_of(x, "x"), b); });
}

latko_status latko_field_dot(double* product, const latko_field* x, const latko_field* y) {
  return guarded(__func__, [&] {
    Scalars products;
    real_dot(products, field_of(x, "x"), field_of(y, "y"));
    *not_null(product, "product") = std::accumulate(products.begin(), products.end(), 0.0);
  });
}

void latko_field_destroy(latko_field* field) { delete field; }
