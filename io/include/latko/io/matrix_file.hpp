// A matrix file of either format: Matrix Market, which has no block sizes, or HDF5. All is
// collective.
#pragma once

#include <latko/io/matrix_hdf5.hpp>

namespace latko {

struct MatrixFile : StoredMatrix {
  std::string path;
  bool is_hdf5;

  /// Finds the format from the content, and reads the header.
  MatrixFile(std::string name, const Communicator& world);

  template <class T>
  BlockMatrix<T> read(const BlockLayout& layout, std::vector<std::string>& warnings) const {
    return is_hdf5 ? read_matrix_hdf5<T>(path, layout) : read_matrix<T>(path, layout, &warnings);
  }
};

/// As `repeat_blocks`, but without a pattern it gives tiles of 16, and a last one for the rest.
std::vector<int> cut_into_blocks(const std::vector<int>& pattern, std::int64_t order);

/// Whether the name ends in .h5 or .hdf5.
bool names_hdf5(const std::string& path);

/// In the format that the name asks for.
template <class T>
void write_matrix_file(const std::string& path, const BlockMatrix<T>& matrix) {
  if (names_hdf5(path)) return write_matrix_hdf5(path, matrix);
  write_matrix(path, matrix);
}

}  // namespace latko
