#include "chain_files.hpp"

#include <charconv>
#include <iterator>

#include <latko/core/detail/report/paths.hpp>
#include <latko/core/detail/runtime/broadcast_text.hpp>
#include <latko/io/detail/staged_file.hpp>
#include <latko/io/fingerprint.hpp>
#include <latko/io/read_gauge.hpp>

namespace latko::detail {
namespace {

namespace fs = std::filesystem;

/// The digits of a file name PREFIX.N, or nothing for another name.
std::string number_in(const std::string& name, const fs::path& prefix) {
  const std::string start = prefix.filename().string() + '.';
  const bool fits = name.rfind(start, 0) == 0 &&
                    name.find_first_not_of("0123456789", start.size()) == std::string::npos;
  return fits ? name.substr(start.size()) : "";
}

fs::path folder_of(const fs::path& path) { return resolved(fs::absolute(path).parent_path()); }

std::vector<std::string> names_beside(const fs::path& path) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(path), unreadable))
    names.push_back(entry.path().filename());
  return names;
}

}  // namespace

ChainFiles::ChainFiles(const RunSettings& settings, const Communicator& ranks,
                       const RunOptions& options)
    : settings_(settings), ranks_(ranks), options_(options) {
  const std::string& checkpoint = settings.checkpoint;
  require(options.old_checkpoint != OldCheckpoint::resume || !checkpoint.empty(),
          "--resume needs a checkpoint in the table [run]");
  if (!checkpoint.empty()) lock(resolved(checkpoint), ".running");
  if (!settings.save.empty()) lock(settings.save, ".saving");
  scan_folders();

  has_checkpoint_ = !checkpoint.empty() && holds_data(checkpoint);
  if (!checkpoint.empty()) {
    require(settings.save.empty() || folder_of(checkpoint) != folder_of(settings.save) ||
                number_in(fs::path(checkpoint).filename(), settings.save).empty(),
            "the checkpoint '{}' has the name of a configuration; choose another", checkpoint);
    const StagedFile trial(checkpoint, ranks, Output::of_lattice(FileKind::checkpoint));
  }
  if (!has_checkpoint_ || options.old_checkpoint != OldCheckpoint::resume) check_new_start();
  if (settings.save.empty()) return;
  const StagedFile trial(name_of(settings.save_every), ranks, Output::of_lattice(FileKind::gauge));
}

std::string ChainFiles::name_of(int trajectory) const {
  return formatted("{}.{}", settings_.save, trajectory);
}

bool ChainFiles::holds_data(const std::string& path) const {
  return ranks_.any(ranks_.rank() == 0 && kind_of_file(path) != FileKind::nothing);
}

void ChainFiles::lock(const std::string& path, const char* ending) {
  ranks_.agree([&] {
    if (ranks_.rank() > 0) return;
    try {
      locks_.emplace_back(hidden_beside(path, ending),
                          "another job is running this chain; wait for it, or stop it");
    } catch (const InputError& error) {
      throw InputError(formatted("cannot write '{}': {}", path, error.what()));
    }
  });
  if (ranks_.any(ranks_.rank() == 0 && !locks_.back().is_effective()) && options_.callbacks.on_note)
    options_.callbacks.on_note(formatted(
        "the file system of '{}' has no locks, so a second job would not be noticed", path));
}

void ChainFiles::scan_folders() {
  const auto remove_leftovers = [](const fs::path& beside, const auto& is_own) {
    for (const std::string& name : names_beside(beside)) {
      const std::optional<std::string> target = StagedFile::target_of_leftover(name);
      std::error_code ignored;
      if (target && is_own(*target)) fs::remove(folder_of(beside) / name, ignored);
    }
  };
  std::string numbers;
  ranks_.agree([&] {
    if (ranks_.rank() > 0) return;
    if (!settings_.checkpoint.empty()) {
      const fs::path checkpoint = resolved(settings_.checkpoint);
      remove_leftovers(checkpoint,
                       [&](const std::string& name) { return name == checkpoint.filename(); });
    }
    if (settings_.save.empty()) return;
    remove_leftovers(settings_.save, [&](const std::string& name) {
      return !number_in(name, settings_.save).empty();
    });
    for (const std::string& name : names_beside(settings_.save)) {
      const std::string number = number_in(name, settings_.save);
      std::error_code unreadable;
      const fs::path path = formatted("{}.{}", settings_.save, number);
      if (!number.empty() && fs::exists(path, unreadable) && !fs::is_empty(path, unreadable))
        numbers += number + ' ';
    }
  });
  std::istringstream list(broadcast_text(ranks_, numbers, 0));
  numbers_.assign(std::istream_iterator<std::string>(list), {});
  std::sort(numbers_.begin(), numbers_.end(), [](const std::string& a, const std::string& b) {
    return std::pair(a.size(), a) < std::pair(b.size(), b);
  });
}

void ChainFiles::check_new_start() const {
  if (options_.old_checkpoint != OldCheckpoint::overwrite) {
    require(!has_checkpoint_,
            "the checkpoint '{}' is already there; give --resume to continue it, or --overwrite to "
            "start again",
            settings_.checkpoint);
    if (numbers_.empty()) return;
    throw InputError(formatted(
        "the configuration '{}.{}' is already there; choose another prefix, or give --overwrite",
        settings_.save, numbers_[0]));
  }
  ranks_.agree([&] {
    if (ranks_.rank() > 0) return;
    const bool reads_start = !starts_afresh(settings_);
    if (reads_start && has_checkpoint_)
      require_apart(settings_.checkpoint, settings_.start, "start");
    for (const std::string& number : numbers_) {
      const std::string path = formatted("{}.{}", settings_.save, number);
      require(!reads_start || !is_same_file(path, settings_.start),
              "the start '{}' is among the configurations that --overwrite removes; choose another "
              "prefix",
              settings_.start);
      const FileKind kind = kind_of_lattice_file(path);
      require(kind == FileKind::gauge,
              "--overwrite removes only configurations, but '{}' holds {}; move it away, or choose "
              "another prefix",
              path, describe(kind));
    }
  });
}

void ChainFiles::remove_configurations() const {
  ranks_.agree([&] {
    if (ranks_.rank() > 0) return;
    for (const std::string& number : numbers_) {
      const std::string path = formatted("{}.{}", settings_.save, number);
      std::error_code error;
      fs::remove(path, error);
      require(!error, "cannot remove '{}': {}", path, error.message());
    }
  });
}

void ChainFiles::refuse_as_foreign(const std::string& path) const {
  throw InputError(formatted(
      "the configuration '{}' is not of the chain in '{}'; move it away, or choose another prefix",
      path, settings_.checkpoint));
}

void ChainFiles::check_later_configurations(int done, const std::string& ensemble_id) const {
  for (const std::string& digits : numbers_) {
    int number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (number <= done) continue;
    const std::string path = formatted("{}.{}", settings_.save, digits);
    // Some formats have no label. `save` compares such a file with the new field.
    const GaugeFile file = read_gauge_file(path, ranks_, options_.geometry);
    const std::string id = file.metadata.value_of(kEnsembleIdKey);
    if ((!id.empty() && id != ensemble_id) || !(file.gauge.geometry().size() == settings_.size))
      refuse_as_foreign(path);
  }
}

void ChainFiles::save(int trajectory, const GaugeField& gauge,
                      const GaugeMetadata& metadata) const {
  const std::string path = name_of(trajectory);
  if (holds_data(path)) {
    const GaugeFile old = read_gauge_file(path, ranks_, options_.geometry);
    if (Fingerprint(old.gauge).matches(Fingerprint(gauge))) return;
    if (old.metadata.value_of(kEnsembleIdKey) != metadata.value_of(kEnsembleIdKey))
      refuse_as_foreign(path);
  }
  write_gauge(path, gauge, settings_.save_format, std::nullopt, metadata);
}

}  // namespace latko::detail
