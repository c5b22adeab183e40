#include "input_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <system_error>

#include <latko/core/detail/report/paths.hpp>

namespace latko::detail {

std::filesystem::path checked_input(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  require(status.type() != std::filesystem::file_type::not_found, "there is no such file");
  require(!error, "{}", error.message());
  require(!std::filesystem::is_directory(status), "it is a folder, not a file");
  require(std::filesystem::is_regular_file(status), "it is not a regular file");
  return path;
}

void require_alike(const Communicator& ranks, std::uint32_t checksum) {
  require(ranks.is_same_on_all(checksum),
          "it differs from rank to rank; put it in a folder that all share");
}

void require_one_file(const Communicator& ranks, const std::filesystem::path& path) {
  constexpr std::size_t kEndBytes = 65536;
  std::string sample;
  ranks.agree([&] {
    InputFile file(path);
    sample = formatted(
        "{}{}{}", file.size(), file.part(0, kEndBytes),
        file.part(file.size() - std::min<std::uint64_t>(file.size(), kEndBytes), kEndBytes));
  });
  require_alike(ranks, crc32_z(0, reinterpret_cast<const Bytef*>(sample.data()), sample.size()));
}

InputFile::InputFile(const std::filesystem::path& path)
    : stream_(checked_input(path), std::ios::binary) {
  check_system(!stream_.fail());
  size_ = std::filesystem::file_size(path);
}

std::string InputFile::part(std::uint64_t offset, std::size_t bytes) {
  if (offset >= size_) return {};
  std::string text(std::min<std::uint64_t>(bytes, size_ - offset), '\0');
  stream_.seekg(static_cast<std::streamoff>(offset));
  stream_.read(text.data(), static_cast<std::streamsize>(text.size()));
  require(stream_.good(), "reading failed at byte {}", offset);
  return text;
}

}  // namespace latko::detail
