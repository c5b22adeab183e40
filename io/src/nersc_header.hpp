// The text header of a NERSC file: lines of KEY = value between BEGIN_HEADER and END_HEADER.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <latko/core/coordinate.hpp>

namespace latko::detail {

inline constexpr std::size_t kLongestNerscHeader = std::size_t{1} << 20U;

struct NerscHeader {
  Coordinate size{};
  int colors = 0;
  int stored_rows = 0;
  int bytes_per_real = 0;
  std::optional<bool> big_endian;  // codes disagree on what a bare IEEE32 or IEEE64 means
  std::optional<std::uint32_t> checksum;
  std::optional<double> plaquette;
  std::size_t data_offset = 0;

  std::size_t bytes_per_site() const {
    return std::size_t{2} * kDimensions * stored_rows * colors * bytes_per_real;
  }
};

/// `start` is the beginning of a file.
bool is_nersc(std::string_view start);
NerscHeader parse_nersc_header(std::string_view start);

}  // namespace latko::detail
