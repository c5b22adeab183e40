#include <latko/core/detail/report/csv.hpp>

#include <algorithm>

#include <nlohmann/json.hpp>

namespace latko::detail {
namespace {

using Json = nlohmann::ordered_json;

std::string csv_cell(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_number() || value.is_boolean()) return value.dump();
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  // A spreadsheet would run text that starts like a formula.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of("\",\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string to_csv(const Json& rows, std::vector<std::string> columns) {
  for (const Json& row : rows) {
    for (const auto& item : row.items()) {
      if (std::count(columns.begin(), columns.end(), item.key()) == 0)
        columns.push_back(item.key());
    }
  }
  std::string text;
  const auto add_line = [&](const auto& cell) {
    for (const std::string& column : columns) {
      text += csv_cell(cell(column)) + (&column == &columns.back() ? "\n" : ",");
    }
  };
  add_line([](const std::string& column) { return Json(column); });
  for (const Json& row : rows) {
    add_line([&](const std::string& column) { return row.value(column, Json()); });
  }
  return text;
}

}  // namespace latko::detail
