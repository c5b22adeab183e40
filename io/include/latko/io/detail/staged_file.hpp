#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <latko/core/communicator.hpp>
#include <latko/core/detail/report/paths.hpp>
#include <latko/core/error.hpp>
#include <latko/io/detail/file_kind.hpp>
#include <latko/io/detail/file_lock.hpp>

namespace latko::detail {

/// What is written, and how.
struct Output {
  FileKind kind;
  FileKind (*identify)(const std::filesystem::path&) = kind_of_file;
  bool is_written_by_all = false;  ///< or by rank 0 alone

  static Output of_lattice(FileKind kind) { return {kind, kind_of_lattice_file, true}; }
};

/// A Replacement that the ranks make together.
///
/// Making one checks that the file can be written, that it holds nothing of another kind, and that
/// no other process is writing it. It removes what a killed one has left.
class StagedFile {
 public:
  StagedFile(const std::filesystem::path& path, Communicator communicator, const Output& output);

  /// If `name` is that of one of its temporary files, the name of the file that was being written.
  static std::optional<std::string> target_of_leftover(const std::string& name);

  /// Runs `action` on the temporary file, on `rank` alone, or on all if each names itself. Its
  /// errors reach all, and name the file.
  void write_on(int rank, const std::function<void(const std::filesystem::path&)>& action) const;

  void commit();
  /// Makes rank 0's `text` the whole content, and commits.
  void commit(const std::string& text);

 private:
  friend class Reservation;

  Communicator communicator_;
  std::uint32_t number_;
  std::shared_ptr<FileLock> lock_;  // on rank 0
  Replacement file_;
};

/// Keeps other jobs from a file of the lattice half during the work whose result it is to hold. It
/// throws now what writing would throw later. The next StagedFile of that name shares its lock.
class Reservation {
 public:
  Reservation(const std::filesystem::path& path, const Communicator& communicator, FileKind kind)
      : Reservation(path, communicator, Output::of_lattice(kind)) {}

 private:
  Reservation(const std::filesystem::path& path, const Communicator& communicator,
              const Output& output);

  std::shared_ptr<FileLock> lock_;  // on rank 0
};

}  // namespace latko::detail
