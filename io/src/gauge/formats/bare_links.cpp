// Links in ILDG's order without any header: binary, or as the text of Bridge++ and the Julia codes.

#include "gauge_header.hpp"

namespace latko::detail {
namespace {

/// Checks every number, and notes where each pair of sites starts.
void index_text(GaugeHeader& header, InputFile& file) {
  const std::uint64_t pair_reals = 2 * header.encoding.site_bytes() / sizeof(double);
  const std::uint64_t needed = volume_of(header.size) / 2 * pair_reals;
  std::uint64_t count = 0;
  std::uint64_t line = 1;
  std::uint64_t at =
      file.part(0, kByteOrderMark.size()) == kByteOrderMark ? kByteOrderMark.size() : 0;
  for (std::string chunk; at < file.size(); at += chunk.size()) {
    chunk = file.part(at, kLongestText);
    const std::size_t last_blank = chunk.find_last_of(kBlanks);
    if (at + chunk.size() < file.size() && last_blank != std::string::npos)
      chunk.resize(last_blank + 1);
    std::string_view rest = chunk;
    for (std::string_view word; !(word = take_word(rest)).empty(); ++count) {
      const auto place = word.data() - chunk.data();
      double real = 0;
      if (!parse_real(word, real)) {
        throw InputError(formatted("line {}: '{}' is not a finite number",
                                   line + std::count(chunk.begin(), chunk.begin() + place, '\n'),
                                   excerpt(word)));
      }
      if (count % pair_reals == 0) header.text_offsets.push_back(at + place);
    }
    line += std::count(chunk.begin(), chunk.end(), '\n');
  }
  header.text_offsets.push_back(at);
  require(
      count == needed,
      "it has {} numbers, but an SU({}) field of {} has {}; check --size, or copy the file again",
      count, header.encoding.colors, header.size, needed);
  if (!trimmed(file.part(at - 1, 1)).empty()) header.warnings.emplace_back(kUnendedLine);
}

}  // namespace

GaugeHeader read_bare_header(InputFile& file, const BareLinks& form, const GaugeHints& hints) {
  if (!hints.size)
    throw InputError("it holds links alone, and does not state its size; give --size X,Y,Z,T");
  const bool is_text = form.bytes_per_real == 0;
  GaugeHeader header;
  header.format = is_text ? "text" : "raw";
  header.size = *hints.size;
  check_lattice_size(header.size);
  header.encoding = {form.colors, form.colors, is_text ? 8 : form.bytes_per_real,
                     form.is_big_endian};
  if (is_text) index_text(header, file);
  require(is_text || file.size() == header.bytes(),
          "it has {} bytes, but an SU({}) field of {} in {} bits has {}; check --size, or copy the "
          "file again",
          file.size(), form.colors, header.size, 8 * form.bytes_per_real, header.bytes());
  return header;
}

}  // namespace latko::detail
