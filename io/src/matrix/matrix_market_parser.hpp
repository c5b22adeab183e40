#pragma once

#include <complex>
#include <istream>
#include <string_view>
#include <vector>

#include <latko/core/error.hpp>
#include <latko/io/matrix_market.hpp>

namespace latko::detail {

struct MatrixEntry {
  std::int64_t row;  ///< from 0
  std::int64_t column;
  std::complex<double> value;
};

/// Its errors are InputErrors that name the line.
class MatrixMarketParser {
 public:
  /// Reads the header.
  explicit MatrixMarketParser(std::istream& stream);

  const MatrixShape& shape() const { return shape_; }

  /// Gives every entry, and in a symmetric kind its mirror image. It skips an array's zeros.
  void read_entries(const std::function<void(const MatrixEntry&)>& take);

  /// Whether the file ended right after the last digit of its last entry.
  bool may_be_cut() const { return may_be_cut_; }

 private:
  enum class Field { real, integer, complex, pattern };
  enum class Kind { general, symmetric, skew, hermitian };

  template <class... Arguments>
  [[noreturn]] void refuse(const char* why, const Arguments&... arguments) const {
    throw InputError(formatted("line {}: {}", line_number_, formatted(why, arguments...)));
  }

  bool read_line();
  /// Skips blank lines and comments.
  bool read_words();
  void read_banner();
  void read_sizes();
  std::int64_t integer(std::size_t word, const char* name, std::int64_t low,
                       std::int64_t high) const;
  double real(std::size_t word) const;
  std::complex<double> value(std::size_t first_word) const;
  MatrixEntry coordinate_entry();
  void check_diagonal(const MatrixEntry& entry) const;

  std::istream& stream_;
  std::vector<char> buffer_;
  std::string_view line_;
  std::vector<std::string_view> words_;
  std::int64_t line_number_ = 0;
  MatrixShape shape_;
  std::int64_t entries_ = 0;
  bool may_be_cut_ = false;
  bool is_array_ = false;
  Field field_ = Field::real;
  Kind kind_ = Kind::general;
  int triangle_ = 0;  // the sign of row − column in the entries so far
};

}  // namespace latko::detail
