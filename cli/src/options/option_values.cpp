#include "option_values.hpp"

#include <latko/core/error.hpp>

namespace latko::cli {
namespace {

using detail::require;

/// CLI11 would read a leading zero as octal, and wrap a negative number into an unsigned one.
std::string make_decimal(std::string& text, bool is_signed) {
  const std::string given = CLI::detail::trim_copy(text);
  const std::size_t first = given[0] == '+' || (is_signed && given[0] == '-') ? 1 : 0;
  if (first == given.size() || given.find_first_not_of("0123456789", first) != std::string::npos)
    return "'" + given + "' is not a whole number in decimal digits" +
           (is_signed ? "" : " without a sign");
  const std::string digits =
      given.substr(std::min(given.find_first_not_of('0', first), given.size() - 1));
  // CLI11 would take the largest that there is in its place.
  if (std::pair(digits.size(), digits) >
      std::pair(std::size_t{20}, std::string("18446744073709551615")))
    return "'" + given + "' is too large";
  text = (given[0] == '-' ? "-" : "") + digits;
  return {};
}

void guard_values(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    // Flags have no value, and the arguments of a sweep's program are not latko's to judge.
    if (option->get_expected_max() == 0 || option->get_name() == "COMMAND") continue;
    const std::string type = option->get_type_name();
    const bool is_signed = type.rfind("INT", 0) == 0;
    const bool is_integer = is_signed || type.rfind("UINT", 0) == 0;
    option->transform(CLI::Validator(
        [=](std::string& text) {
          if (CLI::detail::trim_copy(text).empty()) return std::string("the value is empty");
          return is_integer ? make_decimal(text, is_signed) : std::string();
        },
        ""));
  }
  for (CLI::App* command : app.get_subcommands({})) guard_values(*command);
}

/// CLI11 drops the empty entries of a list before any check sees them.
void check_lists(const CLI::App& command, const std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::size_t equals = word->find('=');
    const std::string name = word->substr(0, equals);
    const CLI::Option* option = command.get_option_no_throw(name);
    if (name.rfind("--", 0) != 0 || option == nullptr || option->get_delimiter() != ',') continue;
    const std::string list = equals != std::string::npos ? word->substr(equals + 1)
                             : word + 1 != words.end()   ? word[1]
                                                         : "";
    require(("," + list).find(",,") == std::string::npos, "{}: an entry of '{}' is empty", name,
            list);
  }
}

}  // namespace

void parse_as_typed(CLI::App& app, int argc, char** argv) {
  const std::vector<std::string> words(argv + 1,
                                       std::find(argv + 1, argv + argc, std::string("--")));
  // CLI11 would take the next word as the value.
  for (const std::string& word : words) {
    require(word.rfind("--", 0) != 0 || word.find('=') != word.size() - 1, "{}: the value is empty",
            word.substr(0, word.size() - 1));
  }
  guard_values(app);
  app.parse(argc, argv);
  for (const CLI::App* command : app.get_subcommands()) check_lists(*command, words);
}

}  // namespace latko::cli
