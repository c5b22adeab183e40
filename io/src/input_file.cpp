#include "input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <latko/core/error.hpp>

namespace latko::detail {

InputFile::InputFile(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  require(status.type() != std::filesystem::file_type::not_found, "there is no such file");
  require(!error, error.message());
  require(!std::filesystem::is_directory(status), "it is a folder, not a file");
  require(std::filesystem::is_regular_file(status), "it is not a regular file");
  stream_.open(path, std::ios::binary);
  if (!stream_) throw InputError(std::generic_category().message(errno));
  size_ = std::filesystem::file_size(path);
}

void InputFile::read(std::uint64_t offset, void* target, std::size_t bytes) {
  stream_.seekg(static_cast<std::streamoff>(offset));
  stream_.read(static_cast<char*>(target), static_cast<std::streamsize>(bytes));
  require(stream_.good(), "reading failed at byte ", offset);
}

std::string InputFile::start(std::size_t bytes) {
  std::string text(std::min<std::uint64_t>(bytes, size_), '\0');
  read(0, text.data(), text.size());
  return text;
}

}  // namespace latko::detail
