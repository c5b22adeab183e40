// Block matrices to and from SciPy's, and files. They cross as compressed rows.

#include <nanobind/ndarray.h>

#include <latko/core/detail/device/buffer.hpp>
#include <latko/core/detail/device/transfer.hpp>
#include <latko/io/matrix_file.hpp>
#include <latko/operators/block/block_crs.hpp>

#include "matrix.hpp"
#include "ranks.hpp"

namespace latko::python {
namespace {

using BlockSizes = std::optional<std::variant<int, std::vector<int>>>;
using HostList = nb::ndarray<nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// A repeating pattern, or without one the `stored` sizes, or else tiles.
BlockAxis axis_for(const BlockSizes& given, std::int64_t order,
                   const std::vector<int>& stored = {}) {
  if (!given) return {stored.empty() ? cut_into_blocks({}, order) : stored};
  const int* size = std::get_if<int>(&*given);
  return {repeat_blocks(size != nullptr ? std::vector{*size} : std::get<std::vector<int>>(*given),
                        order)};
}

/// The three arrays of compressed rows, on the device.
class DeviceRows {
 public:
  DeviceRows(const Communicator& ranks, const std::array<HostList, 3>& host) : host_(host) {
    for (std::size_t i = 0; i < host.size(); ++i)
      device_[i] = {ranks, "compressed rows", host[i].nbytes()};
  }

  template <class T>
  CompressedRows<T> rows() const {
    return {static_cast<std::int64_t>(host_[1].size()), device_[0].data<std::int64_t>(),
            device_[1].data<int>(), device_[2].data<T>()};
  }

  void load() const {
    for (std::size_t i = 0; i < host_.size(); ++i)
      detail::copy_bytes(CopyRoute::host_to_device, device_[i].data(), host_[i].data(),
                         host_[i].nbytes());
  }

  void store() const {
    for (std::size_t i = 0; i < host_.size(); ++i)
      detail::copy_bytes(CopyRoute::device_to_host, host_[i].data(), device_[i].data(),
                         host_[i].nbytes());
  }

 private:
  const std::array<HostList, 3>& host_;
  std::array<detail::Buffer, 3> device_;
};

HeldMatrix from_scipy(const Anything& sparse, const BlockSizes& blocks,
                      const BlockSizes& column_blocks, bool local, const OptionalComm& comm) {
  const nb::object matrix = python_name("_sparse", "as_rows")(sparse);
  const auto shape = nb::cast<std::pair<std::int64_t, std::int64_t>>(matrix.attr("shape"));
  const ElementType element = element_named({matrix.attr("dtype")});
  const Held<BlockLayout> layout = guarded([&] {
    return Held<BlockLayout>({grid_of(comm), axis_for(blocks, shape.first),
                              axis_for(column_blocks ? column_blocks : blocks, shape.second)});
  });
  const Communicator& ranks = layout->grid().communicator();
  const auto host = nb::cast<std::array<HostList, 3>>(python_name("_sparse", "own_arrays")(
      matrix, layout->block_rows().sizes, local, python_ranks(ranks)));
  const Call call;
  const DeviceRows device(ranks, host);
  device.load();
  return with_element(element, [&](auto zero) {
    return HeldMatrix(assemble_from_rows(*layout, device.rows<const decltype(zero)>()));
  });
}

Anything to_scipy(const HeldMatrix& matrix, bool local) {
  const BlockLayout& layout = layout_of(matrix);
  const Communicator& ranks = layout.grid().communicator();
  const std::int64_t entries = std::visit([](const auto& a) { return a.local_values(); }, *matrix);
  const nb::object arrays = python_name("_sparse", "empty_arrays")(
      layout.rows(), entries, kElementNames[element_of(matrix)]);
  const auto host = nb::cast<std::array<HostList, 3>>(arrays);
  guarded([&] {
    const DeviceRows device(ranks, host);
    with_element(element_of(matrix), [&](auto zero) {
      copy_to_rows(device.rows<decltype(zero)>(), typed<decltype(zero)>(matrix));
    });
    device.store();
  });
  return {python_name("_sparse", "from_arrays")(arrays, std::pair(layout.rows(), layout.columns()),
                                                local, python_ranks(ranks))};
}

HeldMatrix matrix_from_file(const Path& path, const BlockSizes& blocks,
                            const BlockSizes& column_blocks, const Anything& dtype,
                            const OptionalComm& comm) {
  const bool has_type = !dtype.object.is_none();
  const ElementType asked = has_type ? element_named(dtype) : kDouble;
  const Call call;
  const MatrixFile file(path, ranks_of(comm));
  const BlockLayout layout(
      grid_of(comm), axis_for(blocks, file.rows, file.row_sizes),
      axis_for(column_blocks ? column_blocks : blocks, file.columns, file.column_sizes));
  std::vector<std::string> warnings;
  HeldMatrix matrix = with_element(!has_type && file.is_complex ? kComplex : asked, [&](auto zero) {
    return HeldMatrix(file.read<decltype(zero)>(layout, warnings));
  });
  warn(warnings);
  return matrix;
}

}  // namespace

void bind_matrix_exchange(nb::module_& module, nb::class_<HeldMatrix>& type) {
  type.def_static(
          "from_scipy", from_scipy, "matrix"_a, "blocks"_a = nb::none(), nb::kw_only(),
          "column_blocks"_a = nb::none(), "local"_a = false, comm_argument(),
          "Copies a sparse matrix of SciPy, or a dense one of NumPy, and stores each block that "
          "has an entry.\n\n"
          "`blocks` is a size, or a pattern of sizes that repeats; by default, tiles of 16. Every "
          "rank gives the whole matrix, or with `local` any blocks that no other gives.")
      .def("to_scipy", to_scipy, nb::kw_only(), "local"_a = false,
           "A scipy.sparse.csr_array of the elements that are not zero. Every rank gets all, or "
           "with `local` those of its own blocks.");
  module.def("read_matrix", matrix_from_file, "path"_a, "blocks"_a = nb::none(), nb::kw_only(),
             "column_blocks"_a = nb::none(), "dtype"_a = nb::none(), comm_argument(),
             "Reads Matrix Market or HDF5. `blocks` is as for BlockMatrix.from_scipy, but an HDF5 "
             "file has its own.");
  module.def(
      "write_matrix",
      [](const Path& path, const HeldMatrix& matrix) {
        std::visit([&](const auto& a) { write_matrix_file(path, a); }, *matrix);
      },
      "path"_a, "matrix"_a, Guarded(),
      "Writes HDF5 if the name ends in .h5 or .hdf5, and else Matrix Market. It replaces an older "
      "file, unless latko knows that to be of another kind.");
}

}  // namespace latko::python
