#include <latko/io/detail/staged_file.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>

#include <latko/core/detail/report/paths.hpp>

namespace latko::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPartial = ".partial-";
constexpr std::string_view kLock = ".lock";

bool sync_to_disk(const fs::path& path, int mode) {
  const int descriptor = open(path.c_str(), mode);
  if (descriptor < 0) return false;
  const bool synced = fsync(descriptor) == 0;
  return close(descriptor) == 0 && synced;
}

}  // namespace

StagedFile::StagedFile(fs::path path, Communicator communicator, const Output& output)
    : path_(std::move(path)), target_(resolved(path_)), communicator_(std::move(communicator)) {
  // Jobs on two nodes can have the same process number.
  const auto number = static_cast<std::uint32_t>(
      communicator_.sum(std::uint64_t{communicator_.rank() == 0 ? std::random_device()() : 0}));
  temporary_ = hidden_beside(target_, concat(kPartial, number));
  write_on(0, [&](const fs::path& /*temporary*/) { begin(output, number); });
  if (!output.is_written_by_all) return;
  try {
    write_on(communicator_.rank(), [](const fs::path& temporary) {
      require(fs::exists(temporary), "the ranks do not share its folder; name one that all see");
    });
  } catch (const Error&) {
    std::error_code ignored;
    fs::remove(temporary_, ignored);
    throw;
  }
}

void StagedFile::begin(const Output& output, std::uint32_t number) {
  const bool replaces = fs::exists(path_);
  require(path_.has_filename() && (!replaces || fs::is_regular_file(path_)),
          "it is not a regular file");
  const FileKind old = output.identify(target_);
  require(old == output.kind || old == FileKind::nothing || old == FileKind::unknown, "it holds ",
          describe(old), ", which would be lost; name another file, or remove it");
  lock_.emplace(hidden_beside(target_, kLock), "another job is writing it");
  std::error_code ignored;
  fs::remove(hidden_beside(target_, concat(kPartial, lock_->exchange_note(number))), ignored);
  // Until it has the older file's mode, nobody else may read it.
  const int descriptor =
      open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL, replaces ? 0600 : 0666);
  check_system(descriptor >= 0 && close(descriptor) == 0);
}

std::optional<std::string> StagedFile::target_of_leftover(const std::string& name) {
  const std::size_t first = name.rfind('.', 0) == 0 ? 1 : 0;
  const std::size_t dot = name.rfind('.');
  if (dot == std::string::npos || dot <= first) return std::nullopt;
  const std::string ending = name.substr(dot);
  const bool is_partial =
      ending.rfind(kPartial, 0) == 0 &&
      ending.find_first_not_of("0123456789", kPartial.size()) == std::string::npos;
  if (!is_partial && (first == 0 || ending != kLock)) return std::nullopt;
  return name.substr(first, dot - first);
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

void StagedFile::commit() {
  write_on(0, [&](const fs::path& temporary) {
    check_system(sync_to_disk(temporary, O_WRONLY));
    move_into_place(temporary, target_);
    // Not every file system can sync a folder, and either name leaves a whole file.
    sync_to_disk(target_.parent_path(), O_RDONLY);
    lock_.reset();
  });
}

void StagedFile::commit(const std::string& text) {
  write_on(0, [&](const fs::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    file << text;
    file.close();
    check_system(file.good());
  });
  commit();
}

}  // namespace latko::detail
