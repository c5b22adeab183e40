#include <latko/core/error.hpp>

#include <fmt/args.h>
#include <fmt/format.h>

namespace {

struct ShortReal {
  double value;
};

}  // namespace

template <>
struct fmt::formatter<ShortReal> : fmt::formatter<double> {
  bool is_plain = false;

  auto parse(fmt::format_parse_context& context) {
    is_plain = context.begin() == context.end() || *context.begin() == '}';
    return fmt::formatter<double>::parse(context);
  }
  auto format(const ShortReal& real, fmt::format_context& context) const {
    return is_plain ? fmt::format_to(context.out(), "{:g}", real.value)
                    : fmt::formatter<double>::format(real.value, context);
  }
};

std::string latko::detail::format_arguments(const char* pattern,
                                            std::initializer_list<FormatArgument> arguments) {
  fmt::dynamic_format_arg_store<fmt::format_context> store;
  for (const FormatArgument& argument : arguments) {
    if (const double* real = std::get_if<double>(&argument)) {
      store.push_back(ShortReal{*real});
    } else {
      std::visit([&](const auto& value) { store.push_back(value); }, argument);
    }
  }
  return fmt::vformat(pattern, store);
}
