#include "matrix_market_parser.hpp"

#include <algorithm>
#include <climits>
#include <map>

#include "file/bytes.hpp"

namespace latko::detail {
namespace {

constexpr std::size_t kLongestLine = std::size_t{1} << 20U;
constexpr std::int64_t kLargestOrder = INT_MAX;

void split(std::string_view line, std::vector<std::string_view>& words) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  words.clear();
  for (const char* end = line.data(); end != line.data() + line.size();) {
    const char* start = std::find_if_not(end, line.data() + line.size(), is_space);
    end = std::find_if(start, line.data() + line.size(), is_space);
    if (end != start) words.emplace_back(start, end - start);
  }
}

std::string in_quotes(std::string_view word) { return "'" + excerpt(word) + "'"; }

}  // namespace

MatrixMarketParser::MatrixMarketParser(std::istream& stream)
    : stream_(stream), buffer_(kLongestLine + 1) {
  read_banner();
  read_sizes();
}

bool MatrixMarketParser::read_line() {
  stream_.getline(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
  const auto length = static_cast<std::size_t>(stream_.gcount());
  require(!stream_.bad(), "it cannot be read");
  if (length == 0) return false;
  ++line_number_;
  if (stream_.fail()) refuse("it is longer than {} bytes", kLongestLine);
  line_ = {buffer_.data(), stream_.eof() ? length : length - 1};
  return true;
}

bool MatrixMarketParser::read_words() {
  while (read_line()) {
    split(line_.substr(0, line_.find('%')), words_);
    if (!words_.empty()) return true;
  }
  return false;
}

void MatrixMarketParser::read_banner() {
  while (words_.empty()) {
    require(read_line(), "it is empty");
    require(line_.find('\0') == std::string_view::npos, "it is not UTF-8 text; save it as that");
    if (line_.substr(0, 3) == kByteOrderMark) line_.remove_prefix(3);
    split(line_.substr(std::min(line_.find_first_not_of("% \t"), line_.size())), words_);
  }
  if (words_.size() != 5 || lower_case(words_[0]) != "matrixmarket" ||
      lower_case(words_[1]) != "matrix")
    refuse("a Matrix Market file starts like '%%MatrixMarket matrix coordinate real general'");
  const auto choose = [&](std::size_t word, const auto& choices) {
    const auto found = choices.find(lower_case(words_[word]));
    if (found != choices.end()) return found->second;
    std::string names;
    for (const auto& choice : choices) names += (names.empty() ? "" : ", ") + choice.first;
    refuse("{} is none of {}", in_quotes(words_[word]), names);
  };
  is_array_ = choose(2, std::map<std::string, bool>{{"coordinate", false}, {"array", true}});
  field_ = choose(3, std::map<std::string, Field>{{"real", Field::real},
                                                  {"double", Field::real},
                                                  {"integer", Field::integer},
                                                  {"unsigned-integer", Field::integer},
                                                  {"complex", Field::complex},
                                                  {"pattern", Field::pattern}});
  kind_ = choose(4, std::map<std::string, Kind>{{"general", Kind::general},
                                                {"symmetric", Kind::symmetric},
                                                {"skew-symmetric", Kind::skew},
                                                {"hermitian", Kind::hermitian}});
  if (is_array_ && field_ == Field::pattern) refuse("an array cannot be a pattern");
  shape_.is_complex = field_ == Field::complex;
}

void MatrixMarketParser::read_sizes() {
  require(read_words(), "it ends before the line with its sizes");
  if (words_.size() != (is_array_ ? 2 : 3))
    refuse("this line must have the numbers of rows{}",
           is_array_ ? " and columns" : ", columns and entries");
  const std::int64_t rows = shape_.rows = integer(0, "the number of rows", 0, kLargestOrder);
  shape_.columns = integer(1, "the number of columns", 0, kLargestOrder);
  if (kind_ != Kind::general && rows != shape_.columns)
    refuse("a matrix of {} x {} cannot have a symmetry", rows, shape_.columns);
  if (!is_array_) {
    entries_ = integer(2, "the number of entries", 0, INT64_MAX);
  } else {
    entries_ = kind_ == Kind::general ? rows * shape_.columns
                                      : rows * (kind_ == Kind::skew ? rows - 1 : rows + 1) / 2;
  }
}

std::int64_t MatrixMarketParser::integer(std::size_t word, const char* name, std::int64_t low,
                                         std::int64_t high) const {
  std::int64_t number = 0;
  if (parse_number(words_[word], number) != std::errc{} || number < low || number > high)
    refuse("{} must be a whole number from {} to {}, not {}", name, low, high,
           in_quotes(words_[word]));
  return number;
}

double MatrixMarketParser::real(std::size_t word) const {
  double number = 0;
  if (!parse_real(words_[word], number)) {
    refuse("{} is not a finite number{}", in_quotes(words_[word]),
           words_[word].find(',') == std::string::npos ? ""
                                                       : "; write a decimal point, and no commas");
  }
  return number;
}

std::complex<double> MatrixMarketParser::value(std::size_t first_word) const {
  const std::size_t count = first_word + (field_ == Field::pattern ? 0 : shape_.is_complex ? 2 : 1);
  if (words_.size() != count) refuse("an entry must have {} numbers, not {}", count, words_.size());
  if (field_ == Field::pattern) return 1;
  return {real(first_word), shape_.is_complex ? real(first_word + 1) : 0};
}

MatrixEntry MatrixMarketParser::coordinate_entry() {
  const std::complex<double> number = value(2);
  const MatrixEntry entry{integer(0, "the row", 1, shape_.rows) - 1,
                          integer(1, "the column", 1, shape_.columns) - 1, number};
  if (kind_ == Kind::general || entry.row == entry.column) return entry;
  const int side = entry.row > entry.column ? 1 : -1;
  if (side == -triangle_)
    refuse(
        "there are entries on both sides of the diagonal; keep one triangle, or call the matrix "
        "'general'");
  triangle_ = side;
  return entry;
}

void MatrixMarketParser::check_diagonal(const MatrixEntry& entry) const {
  if (kind_ == Kind::skew && entry.value != 0.0)
    refuse("a skew-symmetric matrix has zeros on its diagonal");
  if (kind_ == Kind::hermitian &&
      std::abs(entry.value.imag()) > 1e-8 * std::max(1.0, std::abs(entry.value.real())))
    refuse("a Hermitian matrix is real on its diagonal");
}

void MatrixMarketParser::read_entries(const std::function<void(const MatrixEntry&)>& take) {
  const auto first_row = [&](std::int64_t column) {
    return kind_ == Kind::general ? 0 : kind_ == Kind::skew ? column + 1 : column;
  };
  MatrixEntry place{first_row(0), 0, 0};
  for (std::int64_t count = 0; count < entries_; ++count) {
    require(read_words(), "it ends after {} of its {} entries", count, entries_);
    const MatrixEntry entry =
        is_array_ ? MatrixEntry{place.row, place.column, value(0)} : coordinate_entry();
    may_be_cut_ = stream_.eof() && words_.back().end() == line_.end();
    if (++place.row == shape_.rows) place.row = first_row(++place.column);
    if (is_array_ && entry.value == 0.0) continue;
    take(entry);
    if (entry.row == entry.column) {
      check_diagonal(entry);
    } else if (kind_ != Kind::general) {
      take({entry.column, entry.row,
            kind_ == Kind::hermitian ? std::conj(entry.value)
            : kind_ == Kind::skew    ? -entry.value
                                     : entry.value});
    }
  }
  if (read_words())
    refuse("there are more than the {} entries that the header announces", entries_);
}

}  // namespace latko::detail
