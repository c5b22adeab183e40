#include "shared_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include <latko/core/detail/report/paths.hpp>
#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

/// Calls MPI_File_read_at or MPI_File_write_at in parts that an int can count.
template <class Call, class Byte>
void in_parts(const char* activity, Call call, MPI_File file, std::uint64_t offset, Byte* data,
              std::size_t bytes) {
  constexpr std::size_t kLongestPart = std::size_t{1} << 30U;
  for (std::size_t done = 0; done < bytes; done += kLongestPart) {
    const auto part = static_cast<int>(std::min(kLongestPart, bytes - done));
    MPI_Status status{};
    const std::uint64_t at = offset + done;
    int moved = 0;
    if (call(file, static_cast<MPI_Offset>(at), data + done, part, MPI_BYTE, &status) ==
        MPI_SUCCESS)
      MPI_Get_count(&status, MPI_BYTE, &moved);
    require(moved == part, "{} failed at byte {}", activity, at);
  }
}

}  // namespace

SharedFile::SharedFile(const std::filesystem::path& path, Mode mode) {
  const int descriptor = open(path.c_str(), mode == Mode::read ? O_RDONLY : O_RDWR);
  check_system(descriptor >= 0);
  // MPI takes what stands before a colon for a file system, and some releases overrun a buffer with
  // a long name. The descriptor's own name has neither trouble.
  const std::string alias = formatted("/proc/self/fd/{}", descriptor);
  const int status =
      MPI_File_open(MPI_COMM_SELF, access(alias.c_str(), F_OK) == 0 ? alias.c_str() : path.c_str(),
                    mode == Mode::read ? MPI_MODE_RDONLY : MPI_MODE_RDWR, MPI_INFO_NULL, &file_);
  descriptor_ = descriptor;
  if (status != MPI_SUCCESS) close(descriptor);
  check_mpi(status, "MPI_File_open");
  MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN);
}

SharedFile::~SharedFile() {
  // An application may end MPI while it still has an unfinished writer.
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended == 0) MPI_File_close(&file_);
  close(descriptor_);
}

void SharedFile::read(std::uint64_t offset, void* target, std::size_t bytes) const {
  in_parts("reading", MPI_File_read_at, file_, offset, static_cast<char*>(target), bytes);
}

void SharedFile::write(std::uint64_t offset, const void* source, std::size_t bytes) const {
  in_parts("writing", MPI_File_write_at, file_, offset, static_cast<const char*>(source), bytes);
}

void SharedFile::sync() const { check_mpi(MPI_File_sync(file_), "MPI_File_sync"); }

void reserve_file(const std::filesystem::path& path, std::uint64_t bytes) {
  const int descriptor = open(path.c_str(), O_WRONLY);
  const int failure =
      descriptor >= 0 && fallocate(descriptor, 0, 0, static_cast<off_t>(bytes)) == 0 ? 0 : errno;
  if (descriptor >= 0) close(descriptor);
  require(failure == 0 || failure == EOPNOTSUPP, "{}", std::generic_category().message(failure));
}

}  // namespace latko::detail
