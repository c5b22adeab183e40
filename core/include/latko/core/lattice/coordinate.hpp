// Points and extents in four dimensions, in the order x, y, z, t. In every index x runs fastest.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

#include <latko/core/device/array.hpp>

namespace latko {

inline constexpr int kDimensions = 4;
inline constexpr int kTime = 3;
inline constexpr const char* kAxisNames = "xyzt";

using Coordinate = Array<int, kDimensions>;

/// A site is even if x + y + z + t is. `all` stands for both checkerboards.
enum class Parity { even, odd, all };

constexpr Parity opposite(Parity parity) {
  if (parity == Parity::all) return parity;
  return parity == Parity::even ? Parity::odd : Parity::even;
}

LATKO_INLINE std::int64_t volume_of(const Coordinate& extent) {
  return std::int64_t{extent[0]} * extent[1] * extent[2] * extent[3];
}

LATKO_INLINE std::int64_t index_of(const Coordinate& x, const Coordinate& extent) {
  return x[0] + extent[0] * (x[1] + extent[1] * (x[2] + std::int64_t{extent[2]} * x[3]));
}

template <class Index>
LATKO_INLINE Coordinate coordinate_of(Index index, const Coordinate& extent) {
  Coordinate x{};
  LATKO_UNROLL
  for (int mu = 0; mu < kDimensions; ++mu) {
    x[mu] = static_cast<int>(index % extent[mu]);
    index /= extent[mu];
  }
  return x;
}

/// x moved by `steps` along mu on a periodic lattice.
LATKO_INLINE Coordinate shifted(Coordinate x, int mu, int steps, const Coordinate& extent) {
  LATKO_UNROLL
  for (int nu = 0; nu < kDimensions; ++nu) {
    if (nu == mu) x[nu] = ((x[nu] + steps) % extent[nu] + extent[nu]) % extent[nu];
  }
  return x;
}

LATKO_INLINE Coordinate operator+(const Coordinate& a, const Coordinate& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
}

LATKO_INLINE bool operator==(const Coordinate& a, const Coordinate& b) {
  return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3];
}

/// Reads X,Y,Z,T, with commas, dots, blanks or the letter x between them. An error names `what`.
Coordinate parse_coordinate(std::string_view what, std::string_view text);

/// As X,Y,Z,T.
std::string to_string(const Coordinate& x);
std::ostream& operator<<(std::ostream& out, const Coordinate& x);

}  // namespace latko
