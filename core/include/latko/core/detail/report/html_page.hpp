// Pages that stand alone, and load nothing.
#pragma once

#include <filesystem>
#include <string>

namespace latko::detail {

/// The text is escaped, and the attributes are not.
std::string element(const char* tag, const std::string& text, const char* attributes = "");

/// The title is a text, which also heads the page. The body is HTML.
std::string html_page(const std::string& title, const std::string& body,
                      const std::string& more_style = "", const std::string& script = "");

/// Throws an InputError if the file holds anything but such a page.
void require_own_page(const std::filesystem::path& path);

}  // namespace latko::detail
