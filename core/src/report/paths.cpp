#include <latko/core/detail/report/paths.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>

#include <latko/core/error.hpp>

namespace latko::detail {

namespace fs = std::filesystem;

namespace {

bool sync_to_disk(const fs::path& path, int mode) {
  const int descriptor = open(path.c_str(), mode);
  if (descriptor < 0) return false;
  const bool synced = fsync(descriptor) == 0;
  return close(descriptor) == 0 && synced;
}

}  // namespace

void check_system(bool succeeded) {
  if (!succeeded) throw InputError(std::generic_category().message(errno));
}

fs::path resolved(const fs::path& path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  // weakly_canonical does not follow a link to a file that is yet to be made.
  for (int links = 0; links < kMostLinks && fs::is_symlink(target, error); ++links)
    target = target.parent_path() / fs::read_symlink(target, error);
  fs::path canonical = fs::weakly_canonical(target, error);
  return error ? target : canonical;
}

fs::path hidden_beside(const fs::path& path, std::string_view ending) {
  return path.parent_path() / formatted(".{}{}", path.filename().string(), ending);
}

Replacement::Replacement(const fs::path& path, std::uint32_t number)
    : path_(path),
      target_(resolved(path)),
      temporary_(hidden_beside(target_, formatted("{}{}", kEnding, number))) {}

Replacement::~Replacement() {
  std::error_code ignored;
  if (is_created_) fs::remove(temporary_, ignored);
}

void Replacement::check_target() const {
  require(path_.has_filename() && (!fs::exists(path_) || fs::is_regular_file(path_)),
          "it is not a regular file");
}

void Replacement::create() {
  // Until it has the older file's mode, nobody else may read it.
  const int descriptor =
      open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL, fs::exists(target_) ? 0600 : 0666);
  is_created_ = descriptor >= 0;
  check_system(is_created_ && close(descriptor) == 0);
}

void Replacement::write(std::string_view content) const {
  std::ofstream file(temporary_, std::ios::binary);
  file << content;
  file.close();
  check_system(file.good());
}

void Replacement::commit() const {
  check_system(sync_to_disk(temporary_, O_WRONLY));
  struct stat old = {};
  if (stat(target_.c_str(), &old) == 0) {
    // Only root can give a file away. A group that cannot be kept must not pass its rights on.
    const bool keeps_group = chown(temporary_.c_str(), old.st_uid, old.st_gid) == 0 ||
                             chown(temporary_.c_str(), -1, old.st_gid) == 0;
    chmod(temporary_.c_str(), old.st_mode & (keeps_group ? 0777U : 0707U));
  }
  check_system(rename(temporary_.c_str(), target_.c_str()) == 0);
  // Not every file system can sync a folder, and either name leaves a whole file.
  sync_to_disk(target_.parent_path(), O_RDONLY);
}

void Replacement::explain(const std::function<void()>& steps) const {
  try {
    steps();
  } catch (const std::exception& error) {
    throw InputError(formatted("cannot write '{}': {}", path_.string(), error.what()));
  }
}

void replace_file(const fs::path& path, std::string_view content) {
  Replacement file(path, std::random_device()());
  file.explain([&] {
    file.check_target();
    file.create();
    file.write(content);
    file.commit();
  });
}

}  // namespace latko::detail
