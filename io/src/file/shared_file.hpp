#pragma once

#include <filesystem>

#include <latko/core/communicator.hpp>

namespace latko::detail {

/// One rank's access, through MPI-IO, to a file in which all ranks read or write their own parts.
/// Nothing here is collective. Its errors leave naming the file to the caller.
class SharedFile {
 public:
  enum class Mode { read, update };

  SharedFile(const std::filesystem::path& path, Mode mode);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  void read(std::uint64_t offset, void* target, std::size_t bytes) const;
  void write(std::uint64_t offset, const void* source, std::size_t bytes) const;
  /// Throws if what was written could not be stored.
  void sync() const;

 private:
  MPI_File file_ = MPI_FILE_NULL;
  int descriptor_ = -1;
};

/// Reserves the disk space for a file of this length, where the file system can promise it.
void reserve_file(const std::filesystem::path& path, std::uint64_t bytes);

}  // namespace latko::detail
