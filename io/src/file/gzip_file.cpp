#include "gzip_file.hpp"

#include <latko/core/detail/report/paths.hpp>

#include "input_file.hpp"
#include "signatures.hpp"

namespace latko::detail {
namespace {

GzipHandle open(const std::filesystem::path& path, const char* mode) {
  GzipHandle file(gzopen(path.c_str(), mode), gzclose);
  check_system(file != nullptr);
  return file;
}

}  // namespace

GzipReader::GzipReader(const std::filesystem::path& path)
    : file_(open(checked_input(path), "rb")), buffer_(kSignatureBytes, ' ') {
  stream_.exceptions(std::ios::badbit);
  GzipReader::underflow();
}

GzipReader::int_type GzipReader::underflow() {
  const int bytes = gzread(file_.get(), buffer_.data(), static_cast<unsigned>(buffer_.size()));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  check_system(status != Z_ERRNO);
  require(status == Z_OK, "its gzip data are {}; copy the file again",
          status == Z_BUF_ERROR ? "truncated" : "damaged");
  checksum_ = crc32(checksum_, reinterpret_cast<const Bytef*>(buffer_.data()), bytes);
  setg(buffer_.data(), buffer_.data(), buffer_.data() + bytes);
  return bytes == 0 ? traits_type::eof() : traits_type::to_int_type(buffer_[0]);
}

void read_alike(const std::filesystem::path& path, const Communicator& ranks,
                const std::function<void(GzipReader&)>& read) {
  naming_the_file(path, [&] {
    std::uint32_t checksum = 0;
    ranks.agree([&] {
      GzipReader file(path);
      read(file);
      checksum = file.checksum();
    });
    require_alike(ranks, checksum);
  });
}

GzipWriter::GzipWriter(const std::filesystem::path& path, bool compresses)
    : file_(open(path, compresses ? "ab" : "abT")) {}

void GzipWriter::write(std::string_view text) {
  check_system(gzfwrite(text.data(), 1, text.size(), file_.get()) == text.size());
}

void GzipWriter::close() { check_system(gzclose(file_.release()) == Z_OK); }

}  // namespace latko::detail
