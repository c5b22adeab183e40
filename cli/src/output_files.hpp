#pragma once

#include <filesystem>
#include <string>

#include "command.hpp"

namespace latko::cli {

/// A table with a row for each object of `rows`, and a column for each key that any of them has.
std::string to_csv(const Json& rows);

/// Throws an InputError now if `write_file` would fail later for want of a folder or permission.
void check_writable(const std::filesystem::path& path, const Communicator& world);

/// Rank 0 writes under a temporary name and renames, so a failure leaves an older file whole.
void write_file(const std::filesystem::path& path, const std::string& text,
                const Communicator& world);

}  // namespace latko::cli
