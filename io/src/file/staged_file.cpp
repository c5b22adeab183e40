#include <latko/io/detail/staged_file.hpp>

#include <map>
#include <random>

namespace latko::detail {
namespace {

constexpr std::string_view kPartial = Replacement::kEnding;
constexpr std::string_view kLock = ".lock";

std::uint32_t shared_random_number(const Communicator& ranks) {
  return static_cast<std::uint32_t>(
      ranks.sum(std::uint64_t{ranks.rank() == 0 ? std::random_device()() : 0}));
}

/// The locks of Reservations that no StagedFile has used yet, by their targets.
std::map<std::filesystem::path, std::weak_ptr<FileLock>>& reserved_locks() {
  static std::map<std::filesystem::path, std::weak_ptr<FileLock>> locks;
  return locks;
}

std::shared_ptr<FileLock> lock_for(const std::filesystem::path& target) {
  if (const auto entry = reserved_locks().extract(target)) {
    if (auto lock = entry.mapped().lock()) return lock;
  }
  return std::make_shared<FileLock>(hidden_beside(target, kLock), "another job is writing it");
}

}  // namespace

StagedFile::StagedFile(const std::filesystem::path& path, Communicator communicator,
                       const Output& output)
    : communicator_(std::move(communicator)),
      number_(shared_random_number(communicator_)),
      file_(path, number_) {
  write_on(0, [&](const std::filesystem::path& /*temporary*/) {
    file_.check_target();
    const FileKind old = output.identify(file_.target());
    require(old == output.kind || old == FileKind::nothing || old == FileKind::unknown,
            "it holds {}, which would be lost; name another file, or remove it", describe(old));
    lock_ = lock_for(file_.target());
    const std::uint32_t earlier = lock_->exchange_note(number_);
    // Without locks, the job that left its number may still be writing.
    std::error_code ignored;
    if (lock_->is_effective())
      std::filesystem::remove(Replacement(path, earlier).temporary(), ignored);
    file_.create();
  });
  if (!output.is_written_by_all) return;
  write_on(communicator_.rank(), [](const std::filesystem::path& temporary) {
    require(std::filesystem::exists(temporary),
            "the ranks do not share its folder; name one that all see");
  });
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

void StagedFile::write_on(int rank,
                          const std::function<void(const std::filesystem::path&)>& action) const {
  communicator_.agree([&] {
    if (communicator_.rank() == rank) file_.explain([&] { action(file_.temporary()); });
  });
}

void StagedFile::commit() {
  write_on(0, [&](const std::filesystem::path& /*temporary*/) {
    file_.commit();
    lock_.reset();
  });
}

void StagedFile::commit(const std::string& text) {
  write_on(0, [&](const std::filesystem::path& /*temporary*/) { file_.write(text); });
  commit();
}

Reservation::Reservation(const std::filesystem::path& path, const Communicator& communicator,
                         const Output& output) {
  const StagedFile trial(path, communicator, output);
  lock_ = trial.lock_;
  if (lock_) reserved_locks()[trial.file_.target()] = lock_;
}

}  // namespace latko::detail
