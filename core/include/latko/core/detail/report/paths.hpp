// Replacing a file without harming what is around it.
#pragma once

#include <filesystem>
#include <string_view>

namespace latko::detail {

/// Throws an InputError with the system's reason, unless its last call has succeeded.
void check_system(bool succeeded);

/// The absolute name that all symbolic links lead to, whether or not a file has it.
std::filesystem::path resolved(const std::filesystem::path& path);

/// `.NAME` and the ending, in the same folder. No pattern such as `NAME*` matches it.
std::filesystem::path hidden_beside(const std::filesystem::path& path, std::string_view ending);

/// Renames, with the mode of any file that is replaced, and its owner and group where allowed.
void move_into_place(const std::filesystem::path& temporary, const std::filesystem::path& target);

/// Writes under a name that no other process uses, and moves that into place. Throws an InputError.
void replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace latko::detail
