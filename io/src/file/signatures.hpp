// How each format begins. `start` is the first kSignatureBytes of a file, or all of it.
#pragma once

#include <optional>
#include <string_view>

#include <latko/io/detail/file_kind.hpp>

namespace latko::detail {

inline constexpr std::size_t kSignatureBytes = 65536;

inline constexpr std::int32_t kMilcMark = 20103;
inline constexpr std::uint32_t kLimeMark = 0x456789AB;

bool is_hdf5(std::string_view start);
bool is_nersc(std::string_view start);
bool is_milc(std::string_view start);
bool is_lime(std::string_view start);
// These two have no mark, so their headers must make sense.
bool is_openqcd(std::string_view start);
bool is_hirep(std::string_view start);

/// The form of links without a header. Only the right one makes two rows of length 1.
struct BareLinks {
  int colors;
  int bytes_per_real;  ///< 0 for text
  bool is_big_endian;
};
std::optional<BareLinks> bare_links_of(std::string_view start);

FileKind kind_of(std::string_view start);

/// Throws an InputError that says what the file is, if it is known to be something else.
void refuse_unless(FileKind wanted, std::string_view start);

}  // namespace latko::detail
