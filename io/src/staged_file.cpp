#include <latko/io/detail/staged_file.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

namespace fs = std::filesystem;

void check_system(bool succeeded) {
  if (!succeeded) throw Error(std::generic_category().message(errno));
}

void write_text(const fs::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  file << text << std::flush;
  check_system(file.good());
}

}  // namespace

StagedFile::StagedFile(fs::path path, Communicator communicator)
    : path_(std::move(path)), communicator_(std::move(communicator)) {
  const std::uint64_t process = communicator_.rank() == 0 ? getpid() : 0;
  temporary_ = concat(path_.string(), ".partial-", communicator_.sum(process));
  write_on(0, [&](const fs::path& temporary) {
    require(path_.has_filename() && (!fs::exists(path_) || fs::is_regular_file(path_)),
            "it is not a regular file");
    write_text(temporary, {});
  });
}

StagedFile::~StagedFile() {
  std::error_code ignored;
  if (communicator_.rank() == 0) fs::remove(temporary_, ignored);
}

void StagedFile::write_on(int rank, const std::function<void(const fs::path&)>& action) const {
  communicator_.agree([&] {
    try {
      if (communicator_.rank() == rank) action(temporary_);
    } catch (const std::exception& error) {
      throw InputError(concat("cannot write '", path_.string(), "': ", error.what()));
    }
  });
}

void StagedFile::commit() const {
  write_on(0, [&](const fs::path& temporary) {
    const int descriptor = open(temporary.c_str(), O_WRONLY);
    check_system(descriptor >= 0);
    const bool synced = fsync(descriptor) == 0;
    check_system(close(descriptor) == 0 && synced);
    fs::rename(temporary, path_);
  });
}

void StagedFile::commit(const std::string& text) const {
  write_on(0, [&](const fs::path& temporary) { write_text(temporary, text); });
  commit();
}

}  // namespace latko::detail
