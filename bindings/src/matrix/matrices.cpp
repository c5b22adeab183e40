// Grids, and the making of block-sparse matrices.

#include <latko/operators/block_algebra.hpp>

#include "matrix_handles.hpp"

using namespace latko;
using namespace latko::detail;

namespace {

BlockAxis axis_of(int count, const int* sizes, const int* owners) {
  require(count >= 0 && count <= kMostBlockRows, "a matrix cannot have {} block rows or columns",
          count);
  BlockAxis axis{{not_null(sizes, "a list of block sizes"), sizes + count}};
  if (owners != nullptr) axis.owners.assign(owners, owners + count);
  return axis;
}

latko_matrix* empty_matrix(const BlockLayout& layout, int element) {
  return with_element(
      element, [&](auto zero) { return new latko_matrix(BlockMatrix<decltype(zero)>(layout)); });
}

}  // namespace

latko_status latko_grid_create(latko_grid** grid, const latko_context* context, int rows) {
  return created(__func__, grid, [&] {
    return new latko_grid{{latko_grid::kType},
                          BlockGrid(object_of(context, "context").runtime.world(), {rows})};
  });
}

latko_status latko_grid_shape(int shape[2], int place[2], const latko_grid* grid) {
  return guarded(__func__, [&] {
    const BlockGrid& ranks = object_of(grid, "grid").grid;
    not_null(shape, "shape")[0] = ranks.rows();
    shape[1] = ranks.columns();
    not_null(place, "place")[0] = ranks.row();
    place[1] = ranks.column();
  });
}

void latko_grid_destroy(latko_grid* grid) { delete grid; }

latko_status latko_matrix_create(latko_matrix** matrix, const latko_grid* grid, int element,
                                 int block_rows, const int row_sizes[], int block_columns,
                                 const int column_sizes[], const int row_owners[],
                                 const int column_owners[]) {
  return created(__func__, matrix, [&] {
    const BlockLayout layout(object_of(grid, "grid").grid,
                             axis_of(block_rows, row_sizes, row_owners),
                             axis_of(block_columns, column_sizes, column_owners));
    return empty_matrix(layout, element);
  });
}

latko_status latko_matrix_create_like(latko_matrix** matrix, const latko_matrix* model, int element,
                                      int symmetry) {
  return created(__func__, matrix, [&] {
    const BlockLayout layout = std::visit([](const auto& held) { return held.matrix.layout(); },
                                          object_of(model, "model").held);
    return empty_matrix(layout.with_symmetry(symmetry_of(symmetry)), element);
  });
}

latko_status latko_matrix_set_symmetry(latko_matrix* matrix, int symmetry) {
  return with_matrix(__func__, matrix, [&](auto& target, auto /*element*/) {
    target = redistributed(target, target.layout().with_symmetry(symmetry_of(symmetry)));
  });
}

latko_status latko_matrix_clear(latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](auto& target, auto element) {
    target = BlockMatrix<decltype(element)>(target.layout());
  });
}

latko_status latko_matrix_describe(latko_matrix_report* report, const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto element) {
    const BlockLayout& layout = source.layout();
    ReportWriter(not_null(report, "report"))
        .write({0, kElementOf<decltype(element)>, static_cast<int>(layout.symmetry()),
                layout.row_axis()->count(), layout.column_axis()->count(), layout.rows(),
                layout.columns(), source.blocks(), occupation(source)});
  });
}

latko_status latko_matrix_block_sizes(int block_rows, int row_sizes[], int block_columns,
                                      int column_sizes[], const latko_matrix* matrix) {
  return with_held(__func__, matrix, [&](const auto& held, auto /*element*/) {
    const BlockLayout& layout = held.matrix.layout();
    require(
        block_rows >= layout.row_axis()->count() && block_columns >= layout.column_axis()->count(),
        "the matrix is {}, but the arrays take only {} and {} sizes", describe(layout), block_rows,
        block_columns);
    const auto give = [](const BlockAxis& axis, int* sizes) {
      std::copy(axis.sizes.begin(), axis.sizes.end(), not_null(sizes, "a list of block sizes"));
    };
    give(layout.block_rows(), row_sizes);
    give(layout.block_columns(), column_sizes);
  });
}

void latko_matrix_destroy(latko_matrix* matrix) { delete matrix; }
