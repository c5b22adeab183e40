#include "signatures.hpp"

#include <array>
#include <cmath>

#include "bytes.hpp"

namespace latko::detail {
namespace {

using namespace std::string_view_literals;

bool starts_with(std::string_view text, std::string_view mark) {
  return text.substr(0, mark.size()) == mark;
}

/// Without a byte-order mark and blanks.
std::string_view text_of(std::string_view start) {
  return trimmed(start.substr(starts_with(start, kByteOrderMark) ? kByteOrderMark.size() : 0));
}

/// Whether four extents and a plaquette, in units of `unit`, stand there.
bool has_extents_and_plaquette(std::string_view header, bool is_big_endian, double unit) {
  if (header.size() < 24) return false;
  for (std::size_t at = 0; at < 16; at += 4) {
    const auto extent = load_bytes<std::int32_t>(&header[at], is_big_endian);
    if (extent <= 0 || extent >= 1 << 16) return false;
  }
  return std::abs(load_bytes<double>(&header[16], is_big_endian)) < 1.001 * unit;
}

using FirstReals = std::array<double, 12>;

/// 0 if they are not the start of an SU(2) or SU(3) matrix.
int colors_of(const FirstReals& reals) {
  for (const int n : {3, 2}) {
    double norms[2] = {};
    for (int i = 0; i < 4 * n; ++i) norms[i / (2 * n)] += reals[i] * reals[i];
    if (std::abs(norms[0] - 1) < 1e-3 && std::abs(norms[1] - 1) < 1e-3) return n;
  }
  return 0;
}

/// What to do about a file that wraps another.
const char* packing_of(std::string_view start) {
  constexpr std::pair<std::string_view, const char*> kMarks[] = {
      {"\x1F\x8B", "compressed; unpack it with gunzip"},
      {"BZh", "compressed with bzip2; unpack it with bunzip2"},
      {"\xFD\x37zXZ", "compressed with xz; unpack it with unxz"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it with unzstd"},
      {"PK\x03\x04", "a zip archive; unpack it with unzip"},
      {"version https://git-lfs",
       "only Git LFS's pointer to a file; fetch that with git lfs pull"}};
  for (const auto& [mark, advice] : kMarks) {
    if (starts_with(start, mark)) return advice;
  }
  constexpr std::size_t kTarMarkAt = 257;
  return start.size() > kTarMarkAt && starts_with(start.substr(kTarMarkAt), "ustar")
             ? "a tar archive; unpack it with tar -xf"
             : nullptr;
}

}  // namespace

bool is_hdf5(std::string_view start) { return starts_with(start, "\x89HDF\r\n"); }

bool is_nersc(std::string_view start) {
  for (start = text_of(start); starts_with(start, "#");)
    start = trimmed(start.substr(std::min(start.find('\n'), start.size())));
  constexpr std::string_view kMark = "begin_header";
  return lower_case(start.substr(0, kMark.size())) == kMark;
}

bool is_milc(std::string_view start) {
  return start.size() >= 4 && (load_bytes<std::int32_t>(&start.front(), false) == kMilcMark ||
                               load_bytes<std::int32_t>(&start.front(), true) == kMilcMark);
}

bool is_lime(std::string_view start) {
  return start.size() >= 4 && load_bytes<std::uint32_t>(&start.front(), true) == kLimeMark;
}

bool is_openqcd(std::string_view start) { return has_extents_and_plaquette(start, false, 3); }

bool is_hirep(std::string_view start) {
  return starts_with(start, "\0\0\0"sv) && start.size() > 4 && start[3] > 1 &&
         has_extents_and_plaquette(start.substr(4), true, 1);
}

std::optional<BareLinks> bare_links_of(std::string_view start) {
  FirstReals reals{};
  std::string_view text = text_of(start);
  if (std::all_of(reals.begin(), reals.end(),
                  [&](double& real) { return parse_real(take_word(text), real); })) {
    const int colors = colors_of(reals);
    return colors == 0 ? std::nullopt : std::optional(BareLinks{colors, 0, true});
  }
  if (start.size() < sizeof reals) return std::nullopt;
  for (const bool is_big_endian : {true, false}) {
    for (const int bytes : {8, 4}) {
      for (std::size_t i = 0; i < reals.size(); ++i) {
        reals[i] = bytes == 8 ? load_bytes<double>(&start[8 * i], is_big_endian)
                              : load_bytes<float>(&start[4 * i], is_big_endian);
      }
      if (const int colors = colors_of(reals)) return BareLinks{colors, bytes, is_big_endian};
    }
  }
  return std::nullopt;
}

FileKind kind_of(std::string_view start) {
  if (start.empty()) return FileKind::nothing;
  if (is_hdf5(start)) return FileKind::hdf5;
  if (is_nersc(start) || is_milc(start) || is_lime(start)) return FileKind::gauge;
  if (packing_of(start) != nullptr) return FileKind::archive;
  if (is_openqcd(start) || is_hirep(start) || bare_links_of(start)) return FileKind::gauge;
  const std::string text = lower_case(text_of(start));
  if (text.substr(0, text.find('\n')).find("matrixmarket") != std::string::npos)
    return FileKind::matrix;
  if (starts_with(text, "{")) return FileKind::json;
  if (starts_with(text, "# latko tuning cache")) return FileKind::tuning_cache;
  const auto has = [&](const char* table) { return text.find(table) != std::string::npos; };
  return has("[lattice]") || has("[ensemble]") ? FileKind::run_file : FileKind::unknown;
}

void refuse_unless(FileKind wanted, std::string_view start) {
  const FileKind kind = kind_of(start);
  require(kind != FileKind::nothing, "it is empty");
  if (kind == FileKind::archive) throw InputError(formatted("it is {}", packing_of(start)));
  require(kind == wanted || kind == FileKind::unknown, "it holds {}, not {}", describe(kind),
          describe(wanted));
}

}  // namespace latko::detail
