#include "arrays.hpp"

#include <nanobind/ndarray.h>

#include <latko/core/config.hpp>
#include <latko/core/field_array.hpp>

#include "ranks.hpp"

namespace latko::python {
namespace {

using Complex = std::complex<double>;

constexpr int kHost = nb::device::cpu::value;
constexpr int kPinnedHost = nb::device::cuda_host::value;
constexpr int kPinnedAmdHost = nb::device::rocm_host::value;
constexpr int kNvidia = nb::device::cuda::value;
constexpr int kGpuKind = std::string_view(kBackend) == "cuda" ? kNvidia : nb::device::rocm::value;
// In a CPU build all memory is the device's.
constexpr Location kOfNumpy = kOnGpu ? Location::host : Location::device;

/// Fills the field if Real is const, and else the array. An array has its vectors outermost, but
/// the slices of a vector, or the directions of links, within each site.
template <class Real>
void exchange(const FieldSet& set, Real* values, Location location) {
  const int parts = set.is_links ? 1 : set.field.vectors();
  for (int i = 0; i < parts; ++i) {
    const Field<double> part = set.is_links ? set.field : set.field.vector(i);
    const auto count = static_cast<std::size_t>(part.local_reals());
    if constexpr (std::is_const_v<Real>) {
      load_field(part, values + i * count, count, {location});
    } else {
      store_field(values + i * count, count, part, {location});
    }
  }
}

/// On a block of that size.
ArrayShape array_shape(const FieldSet& set, const Coordinate& size) {
  const FieldShape& shape = set.field.shape();
  std::vector<int> extents{size[3], size[2], size[1],
                           shape.parity == Parity::all ? size[0] : size[0] / 2};
  if (set.is_links) {
    const int colors = detail::colors_of(set.field);
    extents.insert(extents.end(), {kDimensions, colors, colors});
  } else {
    const int spins = shape.reals == staggered_shape().reals ? 1 : kSpins;
    extents.insert(extents.begin(), shape.vectors);
    if (shape.slices > 1) extents.push_back(shape.slices);
    extents.insert(extents.end(), {spins, shape.reals / (2 * spins)});
  }
  return {extents.begin(), extents.end()};
}

/// The index of this rank's block in an array of the whole lattice.
nb::tuple own_block(const FieldSet& set) {
  const ArrayShape first = array_shape(set, set.field.geometry().origin());
  const ArrayShape extent = local_shape(set);
  nb::list slices;
  const int time_axis = set.is_links ? 0 : 1;
  if (!set.is_links) slices.append(nb::slice(extent[0]));
  for (int axis = time_axis; axis < time_axis + kDimensions; ++axis)
    slices.append(nb::slice(first[axis], first[axis] + extent[axis]));
  return nb::tuple(slices);
}

std::string shape_text(const ArrayShape& shape) {
  std::string text;
  for (const std::size_t extent : shape)
    text += formatted("{}{}", text.empty() ? "" : ", ", extent);
  return "(" + text + ")";
}

void check_array_shape(const FieldSet& set, const ArrayShape& given, bool is_on_host) {
  const ArrayShape local = local_shape(set);
  const ArrayShape whole = whole_shape(set);
  std::string wanted = shape_text(local);
  if (local != whole)
    wanted += " for this rank's block" + (is_on_host ? ", or " + shape_text(whole) : "");
  const char* axes = set.is_links                   ? "[t, z, y, x, direction, row, column]"
                     : set.field.shape().slices > 1 ? "[vector, t, z, y, x, slice, spin, colour]"
                                                    : "[vector, t, z, y, x, spin, colour]";
  const Call call;
  set.field.geometry().communicator().agree([&] {
    require(given == local || (is_on_host && given == whole),
            "the array has the shape {}, but must have {}, as {}", shape_text(given), wanted, axes);
  });
}

/// Some libraries give the kind as an enumeration.
std::pair<int, int> device_of(nb::handle array) {
  const nb::object device = array.attr("__dlpack_device__")();
  return {nb::cast<int>(nb::int_(nb::object(device[0]))), nb::cast<int>(device[1])};
}

bool is_on_host(nb::handle array) {
  if (!nb::hasattr(array, "__dlpack_device__") || nb::hasattr(array, "__array_interface__"))
    return true;
  const int kind = device_of(array).first;
  return kind == kHost || kind == kPinnedHost || kind == kPinnedAmdHost;
}

/// The producer makes latko's stream wait for its own.
nb::object capsule_for_own_stream(nb::handle array) {
  const std::pair device = device_of(array);
  require(kOnGpu, "the array is on a GPU, but this latko is built for {}", kBackend);
  const std::pair own = dlpack_device();
  require(device == own,
          "the array is on GPU {} of DLPack's kind {}, but latko runs on GPU {} of kind {}",
          device.second, device.first, own.second, own.first);
  auto stream = reinterpret_cast<std::uintptr_t>(guarded(detail::device_place).stream);
  // DLPack calls CUDA's default stream 1.
  if (stream == 0 && kGpuKind == kNvidia) stream = 1;
  return array.attr("__dlpack__")("stream"_a = stream);
}

bool is_contiguous(const nb::ndarray<nb::ro>& array) {
  std::int64_t stride = 1;
  for (std::size_t axis = array.ndim(); axis-- > 0;) {
    if (array.shape(axis) > 1 && array.stride(axis) != stride) return false;
    stride *= static_cast<std::int64_t>(array.shape(axis));
  }
  return true;
}

}  // namespace

ArrayShape local_shape(const FieldSet& set) {
  return array_shape(set, set.field.geometry().local_size());
}

ArrayShape whole_shape(const FieldSet& set) {
  return array_shape(set, set.field.geometry().size());
}

ArrayShape shape_of(nb::handle array) {
  return nb::cast<ArrayShape>(python_name("_arrays", "shape_of")(array));
}

NumpyArray to_numpy(const FieldSet& set, bool local) {
  const nb::object block =
      nb::module_::import_("numpy").attr("empty")(local_shape(set), "complex128");
  const auto values = nb::cast<nb::ndarray<Complex>>(block);
  guarded([&] { exchange(set, reinterpret_cast<double*>(values.data()), kOfNumpy); });
  const Communicator& ranks = set.field.geometry().communicator();
  if (local || ranks.size() == 1) return {block};
  return {python_name("_arrays", "gather")(block, whole_shape(set), own_block(set),
                                           python_ranks(ranks))};
}

std::pair<int, int> dlpack_device() {
  return kOnGpu ? std::pair(kGpuKind, guarded(detail::device_place).gpu) : std::pair(kHost, 0);
}

Anything to_dlpack(const FieldSet& set, const Anything& max_version,
                   const std::optional<std::pair<int, int>>& device, std::optional<bool> copy) {
  const std::pair own = dlpack_device();
  if (!copy.value_or(true))
    throw nb::buffer_error("latko stores a field in another order, so an array of it is a copy");
  if (device.value_or(own) != own)
    throw nb::buffer_error(
        "a field goes through DLPack only to its own device; numpy() copies it to the host");
  using HeldBuffer = Held<detail::Buffer>;
  auto buffer = guarded([&] {
    const auto bytes = static_cast<std::size_t>(set.field.local_reals()) * sizeof(double);
    auto made = std::make_unique<HeldBuffer>(
        detail::Buffer(set.field.geometry().communicator(), "DLPack", bytes));
    exchange(set, (*made)->data<double>(), Location::device);
    return made;
  });
  auto* const values = (*buffer)->data<Complex>();
  const nb::capsule owner(buffer.release(),
                          [](void* held) noexcept { delete static_cast<HeldBuffer*>(held); });
  const ArrayShape shape = local_shape(set);
  const nb::ndarray<nb::array_api, Complex> array(values, shape.size(), shape.data(), owner,
                                                  nullptr, nb::dtype<Complex>(), own.first,
                                                  own.second);
  return {nb::cast(array).attr("__dlpack__")("max_version"_a = max_version.object)};
}

bool fill_from(const FieldSet& set, nb::handle array) {
  const bool on_host = is_on_host(array);
  const ArrayShape shape = shape_of(array);
  check_array_shape(set, shape, on_host);
  const nb::object block =
      on_host ? python_name("_arrays", "host_block")(
                    array, shape == local_shape(set) ? nb::tuple() : own_block(set),
                    python_ranks(set.field.geometry().communicator()))
              : capsule_for_own_stream(array);
  const auto values = nb::cast<nb::ndarray<nb::ro>>(block);
  const bool is_single = values.dtype() == nb::dtype<std::complex<float>>();
  if (!is_single && values.dtype() != nb::dtype<Complex>())
    nb::raise_type_error("the array must hold complex128 or complex64, not %s",
                         nb::str("{}").format(array.attr("dtype")).c_str());
  require(is_contiguous(values),
          "an array on the GPU must be contiguous, with its last index fastest");
  const Location location = on_host ? kOfNumpy : Location::device;
  const Call call;
  is_single ? exchange(set, static_cast<const float*>(values.data()), location)
            : exchange(set, static_cast<const double*>(values.data()), location);
  return is_single;
}

}  // namespace latko::python
