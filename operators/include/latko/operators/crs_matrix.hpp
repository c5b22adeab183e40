// Conversion to and from Kokkos Kernels' CrsMatrix, on the terms of block_crs.hpp. Code that
// includes this links Kokkos::kokkoskernels.
#pragma once

#include <climits>

#include <KokkosSparse_CrsMatrix.hpp>

#include <latko/operators/block/block_crs.hpp>
#include <latko/operators/block_views.hpp>

namespace latko {

template <class T>
using CrsMatrix =
    KokkosSparse::CrsMatrix<detail::Element<T>, int,
                            Kokkos::Device<detail::ExecutionSpace, detail::DeviceSpace>, void,
                            std::size_t>;

template <class T>
CrsMatrix<T> to_crs_matrix(const BlockMatrix<T>& matrix) {
  using Crs = CrsMatrix<T>;
  const std::int64_t rows = matrix.layout().rows();
  const std::int64_t entries = matrix.local_values();
  detail::require(rows <= INT_MAX, "the matrix has more rows than an int can number");
  const auto bare = [](const std::string& label) {
    return Kokkos::view_alloc(Kokkos::WithoutInitializing, label);
  };
  const typename Crs::row_map_type::non_const_type row_start(bare("row starts"), rows + 1);
  const typename Crs::index_type column(bare("columns"), entries);
  const typename Crs::values_type values(bare("values"), entries);
  copy_to_rows<T>({entries, reinterpret_cast<std::int64_t*>(row_start.data()), column.data(),
                   reinterpret_cast<T*>(values.data())},
                  matrix);
  return Crs("latko matrix", static_cast<int>(rows), static_cast<int>(matrix.layout().columns()),
             entries, values, row_start, column);
}

/// Takes any CrsMatrix of T with int columns in device memory. Collective.
template <class T, class Crs>
BlockMatrix<T> from_crs_matrix(const BlockLayout& layout, const Crs& crs) {
  static_assert(std::is_same_v<typename Crs::non_const_value_type, detail::Element<T>>);
  static_assert(std::is_same_v<typename Crs::values_type::memory_space, detail::DeviceSpace>);
  layout.grid().communicator().agree([&] {
    detail::require(crs.numRows() == layout.rows() && crs.numCols() == layout.columns(),
                    "the CrsMatrix is {} x {}, but the blocks cover {} x {}", crs.numRows(),
                    crs.numCols(), layout.rows(), layout.columns());
  });
  detail::follow_application(true);
  const Kokkos::View<std::int64_t*, detail::DeviceSpace> row_start(
      Kokkos::view_alloc(execution_space(), std::string("row starts")), layout.rows() + 1);
  if (layout.rows() > 0) Kokkos::deep_copy(execution_space(), row_start, crs.graph.row_map);
  return assemble_from_rows<T>(
      layout, {static_cast<std::int64_t>(crs.nnz()), row_start.data(), crs.graph.entries.data(),
               reinterpret_cast<const T*>(crs.values.data())});
}

}  // namespace latko
