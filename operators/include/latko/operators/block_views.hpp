// Block-sparse matrices and the application's Kokkos Views. Code that includes this links
// Kokkos::kokkos.
#pragma once

#include <latko/comms/block_assembly.hpp>
#include <latko/core/detail/block/block_element.hpp>
#include <latko/core/execution_space.hpp>

namespace latko {

/// `assemble` from one-dimensional contiguous Views of one memory space. A complex matrix takes
/// Kokkos::complex<double> too.
template <class T, class Indices, class Values>
BlockMatrix<T> assemble_from_views(const BlockLayout& layout, const Indices& rows,
                                   const Indices& columns, const Values& values,
                                   Symmetry symmetry = Symmetry::general) {
  using Value = typename Values::non_const_value_type;
  using Space = typename Values::memory_space;
  static_assert(std::is_same_v<Value, T> || std::is_same_v<Value, detail::Element<T>>);
  static_assert(std::is_same_v<Space, typename Indices::memory_space>);
  layout.grid().communicator().agree([&] {
    detail::require(rows.size() == columns.size() && rows.span_is_contiguous() &&
                        columns.span_is_contiguous() && values.span_is_contiguous(),
                    "the Views must be contiguous, with as many block rows as block columns");
  });
  detail::follow_application(std::is_same_v<Space, detail::DeviceSpace>);
  return assemble(layout,
                  BlockArrays<T>{static_cast<std::int64_t>(rows.size()), rows.data(),
                                 columns.data(), static_cast<std::int64_t>(values.size()),
                                 reinterpret_cast<const T*>(values.data()),
                                 std::is_same_v<Space, detail::DeviceSpace>},
                  symmetry);
}

/// This rank's values, in the order of `matrix.view()` and good for as long.
template <class T>
auto values_view(BlockMatrix<T>& matrix) {
  return Kokkos::View<detail::Element<T>*, detail::DeviceSpace, Kokkos::MemoryUnmanaged>(
      detail::elements(matrix.view().values), matrix.local_values());
}

}  // namespace latko
