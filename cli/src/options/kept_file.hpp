#pragma once

#include <filesystem>
#include <optional>

#include <latko/io/detail/staged_file.hpp>

namespace latko::cli {

/// A file that one job computes and later ones read.
class KeptFile {
 public:
  KeptFile(std::filesystem::path path, Communicator world)
      : path_(std::move(path)), world_(std::move(world)) {}

  bool is_stored() const {
    std::error_code unreadable;
    return world_.any(std::filesystem::exists(path_, unreadable));
  }

  /// Returns whether this job must compute the file. It then keeps other jobs from it.
  bool claim(detail::FileKind kind) {
    if (is_stored()) return false;
    reservation_.emplace(path_, world_, kind);
    // Another job may have finished the file just before it was reserved.
    return !is_stored();
  }

 private:
  std::filesystem::path path_;
  Communicator world_;
  std::optional<detail::Reservation> reservation_;
};

}  // namespace latko::cli
