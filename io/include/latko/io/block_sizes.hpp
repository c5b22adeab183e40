// Lists of block sizes, separated by commas or white space. docs/files.md says what is read.
#pragma once

#include <filesystem>
#include <istream>
#include <vector>

#include <latko/core/communicator.hpp>

namespace latko {

/// Collective.
std::vector<int> read_block_sizes(const std::filesystem::path& path,
                                  const Communicator& communicator);

namespace detail {

/// There is at least one, and each is 0 to kLargestBlock.
std::vector<int> parse_block_sizes(std::istream& text);

}  // namespace detail
}  // namespace latko
