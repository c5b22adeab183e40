#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include <latko/core/communicator.hpp>
#include <latko/core/error.hpp>

namespace latko::detail {

/// Throws unless it names a regular file.
std::filesystem::path checked_input(const std::filesystem::path& path);

// Ranks that do not share a folder can find different files under one name. These are collective.

/// Throws unless all ranks have the same checksum of a file.
void require_alike(const Communicator& ranks, std::uint32_t checksum);
/// Throws unless all find a file with the same length, beginning and end.
void require_one_file(const Communicator& ranks, const std::filesystem::path& path);

/// A file opened by one rank. Its errors are InputErrors that leave naming the file to the caller.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  std::uint64_t size() const { return size_; }

  /// Fewer bytes where the file ends.
  std::string part(std::uint64_t offset, std::size_t bytes);

 private:
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

/// Runs `action`, and puts the file's name before its InputErrors.
template <class Action>
auto naming_the_file(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(formatted("cannot load '{}': {}", path.string(), error.what()));
  }
}

}  // namespace latko::detail
