#include <latko/io/matrix_file.hpp>

#include <latko/core/detail/report/text.hpp>

namespace latko {

MatrixFile::MatrixFile(std::string name, const Communicator& world)
    : path(std::move(name)),
      is_hdf5(world.any(detail::kind_of_file(path) == detail::FileKind::hdf5)) {
  static_cast<StoredMatrix&>(*this) =
      is_hdf5 ? read_stored_matrix(path, world) : StoredMatrix{read_matrix_shape(path, world)};
}

std::vector<int> cut_into_blocks(const std::vector<int>& pattern, std::int64_t order) {
  constexpr int kUsualBlock = 16;
  if (!pattern.empty()) return repeat_blocks(pattern, order);
  std::vector<int> sizes = repeat_blocks({kUsualBlock}, order - order % kUsualBlock);
  if (order % kUsualBlock != 0) sizes.push_back(static_cast<int>(order % kUsualBlock));
  return sizes;
}

bool names_hdf5(const std::string& path) {
  const std::string ending = detail::lower_case(std::filesystem::path(path).extension().string());
  return ending == ".h5" || ending == ".hdf5";
}

}  // namespace latko
