// Block-sparse matrices in HDF5, with their blocks and their symmetry. docs/files.md has the
// layout. Each rank writes and reads a part, and any number of ranks can read a file. All is
// collective.
#pragma once

#include <latko/io/detail/staged_file.hpp>
#include <latko/io/matrix_market.hpp>

namespace latko {

struct StoredMatrix : MatrixShape {
  std::vector<int> row_sizes = {};
  std::vector<int> column_sizes = {};
  Symmetry symmetry = Symmetry::general;
};

/// Reads all but the blocks.
StoredMatrix read_stored_matrix(const std::filesystem::path& path,
                                const Communicator& communicator);

/// The layout must have the file's block sizes, but may have any owners and another symmetry.
template <class T>
BlockMatrix<T> read_matrix_hdf5(const std::filesystem::path& path, const BlockLayout& layout);

/// A failure leaves an older file whole, and a file of another kind is not replaced.
template <class T>
void write_matrix_hdf5(const std::filesystem::path& path, const BlockMatrix<T>& matrix);

namespace detail {

/// How `write_matrix_hdf5` stages its file.
Output matrix_hdf5_output();

}  // namespace detail
}  // namespace latko
