// latko reports every failure by an exception whose message names the cause.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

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

using FormatArgument = std::variant<long long, unsigned long long, double, std::string>;

template <class Value>
FormatArgument format_argument(const Value& value) {
  if constexpr (std::is_convertible_v<Value, std::string_view> || std::is_same_v<Value, char>) {
    return std::string() += value;
  } else if constexpr (std::is_floating_point_v<Value>) {
    return double{value};
  } else if constexpr (std::is_integral_v<Value>) {
    return std::conditional_t<std::is_signed_v<Value>, long long, unsigned long long>{value};
  } else {
    return to_string(value);
  }
}

std::string format_arguments(const char* pattern, std::initializer_list<FormatArgument> arguments);

/// fmt::format, without fmt's headers, which applications and the device compiler should not need.
/// A plain {} gives a real number six digits.
template <class... Arguments>
std::string formatted(const char* pattern, const Arguments&... arguments) {
  return format_arguments(pattern, {format_argument(arguments)...});
}

/// Throws an InputError with that text unless `condition` holds.
template <class... Arguments>
void require(bool condition, const char* pattern, const Arguments&... arguments) {
  if (!condition) throw InputError(formatted(pattern, arguments...));
}

}  // namespace detail
}  // namespace latko
