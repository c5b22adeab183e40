// Matrices in HDF5 files.

#include <latko/io/matrix_hdf5.hpp>

#include "matrix_handles.hpp"

using namespace latko;
using namespace latko::detail;

latko_status latko_matrix_write_hdf5(const char* path, const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*element*/) {
    write_matrix_hdf5(not_null(path, "path"), source);
  });
}

latko_status latko_matrix_read_hdf5(latko_matrix* matrix, const char* path) {
  return with_matrix(__func__, matrix, [&](auto& target, auto element) {
    target = read_matrix_hdf5<decltype(element)>(not_null(path, "path"), target.layout());
  });
}

latko_status latko_matrix_create_from_hdf5(latko_matrix** matrix, const latko_grid* grid,
                                           const char* path) {
  return created(__func__, matrix, [&] {
    const BlockGrid& ranks = object_of(grid, "grid").grid;
    const StoredMatrix stored = read_stored_matrix(not_null(path, "path"), ranks.communicator());
    const BlockLayout layout(ranks, {stored.row_sizes}, {stored.column_sizes}, stored.symmetry);
    return stored.is_complex
               ? new latko_matrix(read_matrix_hdf5<std::complex<double>>(path, layout))
               : new latko_matrix(read_matrix_hdf5<double>(path, layout));
  });
}
