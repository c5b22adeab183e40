// Text files through zlib, which reads plain ones as well. Errors are InputErrors that leave naming
// the file to the caller.
#pragma once

#include <filesystem>
#include <istream>
#include <memory>
#include <string>

#include <zlib.h>

#include <latko/core/communicator.hpp>
#include <latko/core/error.hpp>

namespace latko::detail {

using GzipHandle = std::unique_ptr<gzFile_s, int (*)(gzFile_s*)>;

class GzipReader : private std::streambuf {
 public:
  explicit GzipReader(const std::filesystem::path& path);

  /// The beginning of the content, until the stream is read.
  std::string_view start() const { return {eback(), static_cast<std::size_t>(egptr() - eback())}; }
  std::istream& stream() { return stream_; }
  /// The CRC-32 of what has been read.
  std::uint32_t checksum() const { return checksum_; }

 private:
  int_type underflow() final;

  GzipHandle file_;
  std::string buffer_;
  std::uint32_t checksum_ = 0;
  std::istream stream_{this};
};

/// Lets every rank read a file, and throws unless they read the same. Errors name it. Collective.
void read_alike(const std::filesystem::path& path, const Communicator& ranks,
                const std::function<void(GzipReader&)>& read);

class GzipWriter {
 public:
  GzipWriter(const std::filesystem::path& path, bool compresses);

  void write(std::string_view text);
  /// Throws if what was written could not be stored.
  void close();

 private:
  GzipHandle file_;
};

}  // namespace latko::detail
