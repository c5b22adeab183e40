// Matrix Market files. docs/files.md says what is read. All is collective.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <latko/core/block_matrix.hpp>

namespace latko {

struct MatrixShape {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool is_complex = false;
};

/// Reads only the header.
MatrixShape read_matrix_shape(const std::filesystem::path& path, const Communicator& communicator);

/// Stores each block that has an entry in the file. A rank keeps only its own entries.
/// Reasons to doubt the file are added to `warnings`, for the user.
template <class T>
BlockMatrix<T> read_matrix(const std::filesystem::path& path, const BlockLayout& layout,
                           std::vector<std::string>* warnings = nullptr);

/// Writes the elements of both triangles that are not zero, with all their digits, and through gzip
/// if the name ends in .gz. A failure leaves an older file whole, and a file of another kind is not
/// replaced.
template <class T>
void write_matrix(const std::filesystem::path& path, const BlockMatrix<T>& matrix);

}  // namespace latko
