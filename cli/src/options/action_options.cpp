#include "action_options.hpp"

#include <cmath>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "option_values.hpp"

namespace latko::cli {
namespace {

using detail::require;
using Type = ActionKey::Type;

std::string text_of(const ActionValue& value) {
  return fmt::format("{}{}", value.word, fmt::join(value.numbers, ","));
}

template <class T>
CLI::Option* add_typed(CLI::App& app, const ActionKey& key, ActionValues& values) {
  return app.add_option_function<T>(
      spelled(key.name, Spelling::options),
      [&values, &key](const T& value) { values[key.name] = value; }, key.help);
}

CLI::Option* add_option(CLI::App& app, const ActionKey& key, ActionValues& values) {
  if (key.type == Type::word)
    return add_typed<std::string>(app, key, values)->transform(one_of(key.words));
  if (key.type == Type::real) return add_typed<double>(app, key, values);
  if (key.type == Type::integer) {
    return add_typed<int>(app, key, values)
        ->description(fmt::format("{}, {} to {}", key.help, key.least, key.most));
  }
  return add_typed<Scalars>(app, key, values)->delimiter(',')->allow_extra_args(false);
}

/// A key as the field's papers write it.
std::string title_of(const std::string& key) {
  static const std::map<std::string, std::string> titles{
      {"ls", "Ls"}, {"m5", "M5"}, {"naik_epsilon", "Naik epsilon"}};
  std::string title = titles.count(key) > 0 ? titles.at(key) : key;
  std::replace(title.begin(), title.end(), '_', ' ');
  return title;
}

}  // namespace

void add_action_option(CLI::App& app, const ActionKey& key, ActionValues& values) {
  CLI::Option* option = add_option(app, key, values);
  if (key.type == Type::list && !key.usual.numbers.empty())
    option->expected(static_cast<int>(key.usual.numbers.size()));
  if (!key.is_required) option->default_str(text_of(key.usual));
  if (!key.alias_of.empty()) option->excludes(spelled(key.alias_of, Spelling::options));
}

void ActionOptions::add_to(CLI::App& app) {
  for (const ActionKey& key : action_keys()) {
    if (!key.is_for_hmc) add_action_option(app, key, values_);
  }
  app.add_option("--masses", masses_,
                 "Several staggered masses, with commas, solved by multi-shift CG")
      ->delimiter(',')
      ->excludes("--mass", "--kappa");
}

Action ActionOptions::checked() const {
  ActionValues values = values_;
  const bool has_mass = values.count("mass") + values.count("kappa") > 0;
  for (const double mass : masses_) require(std::isfinite(mass), "a mass is not a finite number");
  if (!has_mass) {
    const auto is_lighter = [](double a, double b) { return std::abs(a) < std::abs(b); };
    values["mass"] =
        masses_.empty() ? 0 : *std::min_element(masses_.begin(), masses_.end(), is_lighter);
  }
  Action action(values, Spelling::options);
  require(masses_.empty() || action.is_staggered(), "--masses is for --action staggered and hisq");
  require(has_mass || !masses_.empty(), "solve needs --mass{}",
          action.is_staggered()               ? " or --masses"
          : action.takes(action_key("kappa")) ? " or --kappa"
                                              : "");
  return action;
}

std::string describe(const Action& action, const Scalars& masses) {
  std::string text = fmt::format("{} fermions ({}), ", action.name(), action.word("rep"));
  text += masses.empty() ? "mass " + text_of(action.value("mass")) : "masses " + text_of(masses);
  for (const ActionKey& key : action_keys()) {
    const bool is_number = key.type == Type::real || key.type == Type::integer;
    if (!is_number || key.is_for_hmc || !action.uses(key) || key.name == "mass") continue;
    // A term that is off by default is named only when it is on.
    const bool is_term = key.diagonal != nullptr || key.usual.numbers[0] == 0;
    if (key.is_required || !is_term || !(action.value(key.name) == key.usual))
      text += fmt::format(", {} {}", title_of(key.name), text_of(action.value(key.name)));
  }
  Scalars signs;
  for (const std::complex<double> phase : action.hop().boundary) {
    if (phase.imag() != 0) return text + ", theta " + text_of(action.value("theta"));
    signs.push_back(phase.real());
  }
  return text + ", boundary " + text_of(signs);
}

}  // namespace latko::cli
