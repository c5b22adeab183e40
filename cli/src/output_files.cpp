#include "output_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <vector>

#include <latko/core/error.hpp>

namespace latko::cli {
namespace {

namespace fs = std::filesystem;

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

fs::path temporary_beside(const fs::path& path) {
  return path.string() + ".partial-" + std::to_string(getpid());
}

[[noreturn]] void fail(const fs::path& path, const std::string& cause) {
  std::error_code ignored;
  fs::remove(temporary_beside(path), ignored);
  throw InputError(detail::concat("cannot write '", path.string(), "': ", cause));
}

void write_temporary(const fs::path& path, const std::string& text) {
  if (fs::exists(path) && !fs::is_regular_file(path)) fail(path, "it is not a regular file");
  std::ofstream file(temporary_beside(path), std::ios::binary);
  file << text << std::flush;
  if (!file) fail(path, std::generic_category().message(errno));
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

void check_writable(const fs::path& path, const Communicator& world) {
  world.agree([&] {
    if (world.rank() != 0) return;
    write_temporary(path, {});
    fs::remove(temporary_beside(path));
  });
}

void write_file(const fs::path& path, const std::string& text, const Communicator& world) {
  world.agree([&] {
    if (world.rank() != 0) return;
    write_temporary(path, text);
    std::error_code error;
    fs::rename(temporary_beside(path), path, error);
    if (error) fail(path, error.message());
  });
}

}  // namespace latko::cli
