#include <latko/core/lattice/coordinate.hpp>

#include <charconv>
#include <ostream>

#include <latko/core/error.hpp>

namespace latko {

Coordinate parse_coordinate(std::string_view what, std::string_view text) {
  Coordinate result{};
  const char* next = text.data();
  const char* end = next + text.size();
  const auto skip_blanks = [&] {
    while (next != end && (*next == ' ' || *next == '\t')) ++next;
  };
  bool valid = true;
  for (int mu = 0; mu < kDimensions; ++mu) {
    const char* previous_end = next;
    skip_blanks();
    if (mu > 0 && next != end && std::string_view(",.xX").find(*next) != std::string::npos) ++next;
    skip_blanks();
    const auto [stop, error] = std::from_chars(next, end, result[mu]);
    valid = valid && error == std::errc() && (mu == 0 || next != previous_end);
    next = stop;
  }
  skip_blanks();
  detail::require(valid && next == end, "{} takes four whole numbers as X,Y,Z,T, not '{}'", what,
                  text);
  return result;
}

std::string to_string(const Coordinate& x) {
  return detail::formatted("{},{},{},{}", x[0], x[1], x[2], x[3]);
}

std::ostream& operator<<(std::ostream& out, const Coordinate& x) { return out << to_string(x); }

}  // namespace latko
