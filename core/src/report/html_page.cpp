#include <latko/core/detail/report/html_page.hpp>

#include <fstream>

#include <fmt/format.h>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

constexpr std::string_view kPageStart =
    "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
    "<meta name='generator' content='latko'>\n";

constexpr const char* kPageStyle = R"(
body { font: 15px/1.45 sans-serif; color: #222; background: #fff; max-width: 1100px;
       margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ccc; }
svg { max-width: 100%; height: auto; display: block; margin: 1em 0; }
dl { display: grid; grid-template-columns: max-content auto; gap: 0 1.5em; }
dt { color: #555; } dd { margin: 0; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 9px; text-align: right; white-space: pre; }
.text { text-align: left; }
tbody tr:nth-child(odd) { background: #f3f3f3; }
)";

}  // namespace

std::string element(const char* tag, const std::string& text, const char* attributes) {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, attributes, escape_markup(text));
}

std::string html_page(const std::string& title, const std::string& body,
                      const std::string& more_style, const std::string& script) {
  return fmt::format(
      "{}<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
      "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
      "style-src 'unsafe-inline'{}\">\n"
      "{}\n<style>{}{}</style></head>\n<body>\n{}\n{}{}</body></html>\n",
      kPageStart, script.empty() ? "" : "; script-src 'unsafe-inline'", element("title", title),
      kPageStyle, more_style, element("h1", title), body,
      script.empty() ? "" : "<script>" + script + "</script>\n");
}

void require_own_page(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable) ||
      std::filesystem::is_empty(path, unreadable))
    return;
  std::string start(kPageStart.size(), ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), kPageStart.size());
  require(start == kPageStart,
          "'{}' is not a page that latko wrote, and would be lost; name another file, or remove it",
          path.string());
}

}  // namespace latko::detail
