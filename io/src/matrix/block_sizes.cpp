#include <latko/io/block_sizes.hpp>

#include <cctype>

#include <latko/core/block_layout.hpp>

#include "file/bytes.hpp"
#include "file/gzip_file.hpp"

namespace latko {
namespace {

/// NumPy writes even whole numbers as reals.
int block_size_of(std::string_view word, std::size_t index) {
  double size = 0;
  if (detail::parse_real(word, size) && size >= 0 && size <= kLargestBlock &&
      size == std::floor(size))
    return static_cast<int>(size);
  throw InputError(
      detail::formatted("entry {} is '{}', but a block size is a whole number from 0 to {}",
                        index + 1, detail::excerpt(word), kLargestBlock));
}

}  // namespace

std::vector<int> detail::parse_block_sizes(std::istream& text) {
  constexpr std::size_t kLongestWord = 64;
  std::vector<int> sizes;
  std::string word;
  bool awaits_size = true;
  bool is_comment = false;
  const auto end_word = [&] {
    if (word.empty()) return;
    require(sizes.size() < kMostBlockRows, "there are more than {} block sizes", kMostBlockRows);
    sizes.push_back(block_size_of(word, sizes.size()));
    word.clear();
    awaits_size = false;
  };
  for (char letter = 0; text.get(letter);) {
    require(letter != '\0', "it is not UTF-8 text; save it as that");
    // A spreadsheet's #N/A is no comment.
    const bool starts_comment =
        letter == '#' && (text.peek() == '#' || std::isgraph(text.peek()) == 0);
    is_comment = starts_comment || (is_comment && letter != '\n' && letter != '\r');
    const bool separates = letter == ',' || letter == ';';
    if (is_comment || separates || letter == '"' ||
        kBlanks.find(letter) != std::string_view::npos) {
      end_word();
      if (is_comment || !separates) continue;
      require(!awaits_size, "entry {} is empty", sizes.size() + 1);
      awaits_size = true;
    } else {
      word += letter;
      if (word == kByteOrderMark) word.clear();
      require(word.size() <= kLongestWord, "entry {} is '{}', which is too long for a block size",
              sizes.size() + 1, excerpt(word));
    }
  }
  require(!text.bad(), "it cannot be read");
  end_word();
  require(!sizes.empty(), "it has no block sizes");
  return sizes;
}

std::vector<int> read_block_sizes(const std::filesystem::path& path,
                                  const Communicator& communicator) {
  std::vector<int> sizes;
  detail::read_alike(path, communicator, [&](detail::GzipReader& file) {
    sizes = detail::parse_block_sizes(file.stream());
  });
  return sizes;
}

}  // namespace latko
