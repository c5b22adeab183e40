#include <latko/io/detail/staged_file.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPartial = ".partial-";

void check_system(bool succeeded) {
  if (!succeeded) throw Error(std::generic_category().message(errno));
}

bool sync_to_disk(const fs::path& path, int mode) {
  const int descriptor = open(path.c_str(), mode);
  if (descriptor < 0) return false;
  const bool synced = fsync(descriptor) == 0;
  return close(descriptor) == 0 && synced;
}

void write_text(const fs::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  StagedFile::close(file);
}

}  // namespace

StagedFile::StagedFile(fs::path path, Communicator communicator)
    : path_(std::move(path)), communicator_(std::move(communicator)) {
  const std::uint64_t process = communicator_.rank() == 0 ? getpid() : 0;
  temporary_ = concat(path_.string(), kPartial, communicator_.sum(process));
  write_on(0, [&](const fs::path& temporary) {
    require(path_.has_filename() && (!fs::exists(path_) || fs::is_regular_file(path_)),
            "it is not a regular file");
    write_text(temporary, {});
  });
}

void StagedFile::remove_leftovers(const fs::path& path) {
  const std::string start = path.filename().string() + kPartial;
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(fs::absolute(path).parent_path(), ignored)) {
    const std::string name = entry.path().filename().string();
    if (name.rfind(start, 0) == 0 &&
        name.find_first_not_of("0123456789", start.size()) == std::string::npos)
      fs::remove(entry.path(), ignored);
  }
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
    check_system(sync_to_disk(temporary, O_WRONLY));
    fs::rename(temporary, path_);
    // Not every file system can sync a folder, and either name leaves a whole file.
    sync_to_disk(fs::absolute(path_).parent_path(), O_RDONLY);
  });
}

void StagedFile::commit(const std::string& text) const {
  write_on(0, [&](const fs::path& temporary) { write_text(temporary, text); });
  commit();
}

}  // namespace latko::detail
