#include <latko/core/detail/report/paths.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>

#include <latko/core/error.hpp>

namespace latko::detail {

namespace fs = std::filesystem;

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
  return path.parent_path() / concat('.', path.filename().string(), ending);
}

void move_into_place(const fs::path& temporary, const fs::path& target) {
  struct stat old = {};
  if (stat(target.c_str(), &old) == 0) {
    // Only root can give a file away. A group that cannot be kept must not pass its rights on.
    const bool keeps_group = chown(temporary.c_str(), old.st_uid, old.st_gid) == 0 ||
                             chown(temporary.c_str(), -1, old.st_gid) == 0;
    chmod(temporary.c_str(), old.st_mode & (keeps_group ? 0777U : 0707U));
  }
  check_system(rename(temporary.c_str(), target.c_str()) == 0);
}

void replace_file(const fs::path& path, std::string_view content) {
  const fs::path target = resolved(path);
  // Jobs on two nodes can have the same process number.
  const fs::path temporary = hidden_beside(target, concat(".partial-", std::random_device()()));
  try {
    require(!fs::exists(target) || fs::is_regular_file(target), "it is not a regular file");
    std::ofstream file(temporary, std::ios::binary);
    file << content;
    file.close();
    if (!file) throw InputError(std::generic_category().message(errno == 0 ? EIO : errno));
    move_into_place(temporary, target);
  } catch (const std::exception& error) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw InputError(concat("cannot write '", path.string(), "': ", error.what()));
  }
}

}  // namespace latko::detail
