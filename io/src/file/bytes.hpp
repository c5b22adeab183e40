// Numbers in files, as bytes and as text.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <string_view>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/error.hpp>

namespace latko::detail {

inline constexpr bool kHostIsBigEndian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// A text file that was cut within its last number can look whole in every other way.
inline constexpr const char* kUnendedLine =
    "its last line is not ended; if the file was cut short, its last number is wrong";

template <class T>
T load_bytes(const char* source, bool is_big_endian) {
  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> word = 0;
  static_assert(sizeof word == sizeof(T));
  std::memcpy(&word, source, sizeof word);
  if (is_big_endian != kHostIsBigEndian)
    word = sizeof word == 4 ? __builtin_bswap32(word) : __builtin_bswap64(word);
  T value{};
  std::memcpy(&value, &word, sizeof value);
  return value;
}

template <class T>
void store_bytes(char* target, T value, bool is_big_endian) {
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const auto word = load_bytes<Word>(reinterpret_cast<const char*>(&value), is_big_endian);
  std::memcpy(target, &word, sizeof word);
}

template <class T>
void append_bytes(std::string& target, T value, bool is_big_endian) {
  target.resize(target.size() + sizeof value);
  store_bytes(&target[target.size() - sizeof value], value, is_big_endian);
}

/// The checksum of HDF5 files is Σ (2 k + 1) w_k modulo 2^64, over 64-bit words w_k. These are its
/// terms for `count` words, from k = `first` on.
inline std::uint64_t weighted_sum(const void* words, std::uint64_t first, std::uint64_t count) {
  std::uint64_t sum = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(words) + i * sizeof bits, sizeof bits);
    sum += (2 * (first + i) + 1) * bits;
  }
  return sum;
}

inline std::string as_hex(std::uint64_t word) { return formatted("{:08x}", word); }

/// Removes the first word from the text. It is empty at the end.
inline std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(kBlanks));
  text.remove_prefix(word.size());
  return word;
}

/// Short, and without bytes that could upset a terminal.
inline std::string excerpt(std::string_view word) {
  constexpr std::size_t kLongest = 40;
  std::string text(word.substr(0, kLongest));
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return word.size() > kLongest ? text + "..." : text;
}

/// Takes the whole word, in any locale. `base` is for integers.
template <class Number, class... Base>
std::errc parse_number(std::string_view word, Number& number, Base... base) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  const auto [end, error] =
      std::from_chars(word.data(), word.data() + word.size(), number, base...);
  return end == word.data() + word.size() ? error : std::errc::invalid_argument;
}

/// Whether the word is a finite number, as C or Fortran writes it.
inline bool parse_real(std::string_view word, double& number) {
  if (parse_number(word, number) == std::errc{}) return std::isfinite(number);
  // Fortran writes D or Q for E, and drops the letter before an exponent of three digits.
  std::string text = lower_case(word);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == 'd' || c == 'q'; }, 'e');
  const std::size_t sign = text.find_first_of("+-", 1);
  if (sign != std::string::npos && sign + 4 == text.size() && text.find('.') < sign &&
      text[sign - 1] != 'e')
    text.insert(sign, "e");
  number = 0;
  const std::errc error = parse_number(text, number);
  const bool underflows =
      error == std::errc::result_out_of_range && text.find("e-") != std::string::npos;
  return underflows || (error == std::errc{} && std::isfinite(number));
}

/// Of a checksum.
inline std::errc parse_hex(std::string_view word, std::uint32_t& number) {
  if (word.size() > 2 && word[0] == '0' && (word[1] == 'x' || word[1] == 'X'))
    word.remove_prefix(2);
  return parse_number(word, number, 16);
}

}  // namespace latko::detail
