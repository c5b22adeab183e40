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
  stream_ = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*stream_) throw InputError(std::generic_category().message(errno));
  size_ = std::filesystem::file_size(path);
}

InputFile InputFile::holding(const std::string& content) {
  InputFile file;
  file.stream_ = std::make_unique<std::istringstream>(content);
  file.size_ = content.size();
  return file;
}

std::string InputFile::part(std::uint64_t offset, std::size_t bytes) {
  if (offset >= size_) return {};
  std::string text(std::min<std::uint64_t>(bytes, size_ - offset), '\0');
  stream_->seekg(static_cast<std::streamoff>(offset));
  stream_->read(text.data(), static_cast<std::streamsize>(text.size()));
  require(stream_->good(), "reading failed at byte ", offset);
  return text;
}

}  // namespace latko::detail
