// Matrices and block sizes in text files.

#include <latko/io/block_sizes.hpp>
#include <latko/io/matrix_market.hpp>

#include "matrix_handles.hpp"

using namespace latko;
using namespace latko::detail;

latko_status latko_matrix_file_shape(int64_t shape[2], const latko_context* context,
                                     const char* path) {
  return guarded(__func__, [&] {
    const MatrixShape found =
        read_matrix_shape(not_null(path, "path"), object_of(context, "context").runtime.world());
    not_null(shape, "shape")[0] = found.rows;
    shape[1] = found.columns;
  });
}

latko_status latko_matrix_read(latko_matrix* matrix, const char* path) {
  return with_matrix(__func__, matrix, [&](auto& target, auto element) {
    std::vector<std::string> warnings;
    target = read_matrix<decltype(element)>(not_null(path, "path"), target.layout(), &warnings);
    warn(warnings);
  });
}

latko_status latko_matrix_write(const char* path, const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*element*/) {
    write_matrix(not_null(path, "path"), source);
  });
}

latko_status latko_block_sizes_read(int* count, int room, int sizes[], const latko_context* context,
                                    const char* path) {
  return guarded(__func__, [&] {
    const std::vector<int> found =
        read_block_sizes(not_null(path, "path"), object_of(context, "context").runtime.world());
    *not_null(count, "count") = static_cast<int>(found.size());
    if (room > 0) std::copy_n(found.begin(), std::min(room, *count), not_null(sizes, "sizes"));
  });
}
