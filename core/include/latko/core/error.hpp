// latko reports every failure by an exception whose message names the cause.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace latko {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A failure that the caller can cure by changing a file, an option or an argument.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A solver missed a tolerance, where no result can be given without it.
class ConvergenceError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// For a std::bad_alloc, which is bad input like any other problem that is too large.
inline constexpr const char* kOutOfMemory = "out of memory; use more ranks or a smaller problem";

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// Throws an InputError made of `parts` unless `condition` holds.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) throw InputError(concat(parts...));
}

}  // namespace detail
}  // namespace latko
