#include "csv.hpp"

#include <algorithm>
#include <vector>

#include <latko/core/detail/text.hpp>

namespace latko::cli {
namespace {

std::string csv_cell(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_number() || value.is_boolean()) return value.dump();
  return detail::csv_cell(value.is_string() ? value.get<std::string>() : value.dump());
}

}  // namespace

std::string to_csv(const Json& rows) {
  std::vector<std::string> columns;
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

}  // namespace latko::cli
