#include <filesystem>
#include <fstream>

#include <latko/core/detail/runtime/broadcast_text.hpp>
#include <latko/ensemble/detail/run_table.hpp>

namespace latko::detail {

std::string read_input_text(const std::string& path, const Communicator& world) {
  constexpr std::size_t kLongestFile = std::size_t{1} << 20U;
  std::string text;
  // Rank 0 alone reads it, as ranks that do not share a folder could find different files.
  world.agree([&] {
    if (world.rank() != 0) return;
    std::error_code unreadable;
    require(std::filesystem::exists(path, unreadable), "there is no such file");
    std::ifstream file(path, std::ios::binary);
    text.resize(kLongestFile + 1);
    file.read(text.data(), static_cast<std::streamsize>(text.size()));
    require(file.is_open() && !file.bad(), "it cannot be read");
    require(file.eof(), "it is longer than {} bytes, which no such file is", kLongestFile);
    text.resize(file.gcount());
    require(text.find('\0') == std::string::npos, "it is not UTF-8 text; save it as that");
  });
  return broadcast_text(world, text, 0);
}

}  // namespace latko::detail
