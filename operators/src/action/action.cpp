// Checks values against the table of keys.

#include <latko/operators/action.hpp>

#include <cmath>

#include <latko/core/detail/report/text.hpp>

namespace latko {
namespace {

using detail::formatted;
using detail::require;
using Type = ActionKey::Type;

std::string joined(const std::vector<std::string>& words, const char* separator) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : separator) + word;
  return text;
}

std::string spelled_action(const std::string& names, Spelling spelling) {
  return (spelling == Spelling::options ? "--action " : "the action ") + names;
}

void check_type(const ActionKey& key, const ActionValue& value, const std::string& name) {
  const Scalars& numbers = value.numbers;
  if (key.type == Type::word) {
    return require(std::count(key.words.begin(), key.words.end(), value.word) > 0,
                   "{} must be one of {}", name, joined(key.words, ", "));
  }
  require(value.word.empty(), "{} takes numbers, not '{}'", name, value.word);
  const std::size_t length = key.type == Type::list ? key.usual.numbers.size() : 1;
  require(length == 0 || numbers.size() == length, "{} takes {} number(s), not {}", name, length,
          numbers.size());
  for (const double number : numbers) {
    require(std::isfinite(number), "{} is not a finite number", name);
    require(key.type != Type::integer ||
                (number == std::floor(number) && number >= key.least && number <= key.most),
            "{} must be a whole number from {} to {}, not {}", name, key.least, key.most, number);
  }
}

/// exp(i π θ). Multiples of a quarter turn are exact, so that θ = 1 is the real sign −1.
std::complex<double> phase_of(double theta) {
  const double reduced = std::remainder(theta, 2.0);
  if (reduced == std::floor(reduced)) return reduced == 0 ? 1 : -1;
  return std::abs(reduced) == 0.5 ? std::complex(0.0, 2 * reduced)
                                  : std::polar(1.0, M_PI * reduced);
}

}  // namespace

const ActionKey& action_key(const std::string& name) {
  for (const ActionKey& key : action_keys()) {
    if (key.name == name) return key;
  }
  throw KeyError(name, formatted("an action has no key '{}'", name));
}

std::string spelled(const std::string& key, Spelling spelling) {
  if (spelling == Spelling::keys) return "'" + key + "'";
  std::string option = "--" + key;
  std::replace(option.begin(), option.end(), '_', '-');
  return option;
}

Action::Action(ActionValues values, Spelling spelling) : given_(std::move(values)) {
  for (auto& [name, value] : given_) {
    if (action_key(name).type == Type::word) value.word = detail::lower_case(value.word);
  }
  const auto for_each_key = [](const auto& step) {
    for (const ActionKey& key : action_keys()) {
      try {
        step(key);
      } catch (const InputError& error) {
        throw KeyError(key.name, error.what());
      }
    }
  };
  for_each_key([&](const ActionKey& key) {
    if (given_.count(key.name) > 0) accept(key, spelling);
  });
  for_each_key([&](const ActionKey& key) {
    if (key.is_required && uses(key)) require_given(key, spelling);
    if (key.check != nullptr) key.check(*this);
  });
}

void Action::accept(const ActionKey& key, Spelling spelling) {
  const std::string own = spelled(key.name, spelling);
  const std::string other = spelled(key.alias_of, spelling);
  check_type(key, given_[key.name], own);
  require(takes(key) || key.alias_of.empty(), "{} takes {}, not {}",
          spelled_action(name(), spelling), other, own);
  require(takes(key), "{} is for {}", own, spelled_action(joined(key.actions, " or "), spelling));
  require(key.needs.empty() || given_.count(key.needs) > 0, "{} needs {}", own,
          spelled(key.needs, spelling));
  if (key.alias_of.empty()) return;
  require(given_.count(key.alias_of) == 0, "give {} or {}, not both", other, own);
  given_[key.alias_of] = key.convert(given_.extract(key.name).mapped());
}

void Action::require_given(const ActionKey& key, Spelling spelling) const {
  std::vector<std::string> ways{spelled(key.name, spelling)};
  for (const ActionKey& alias : action_keys()) {
    if (alias.alias_of == key.name && takes(alias)) ways.push_back(spelled(alias.name, spelling));
  }
  require(given_.count(key.name) > 0, "{} needs {}", spelled_action(name(), spelling),
          joined(ways, " or "));
}

Action Action::with(const ActionValues& changes) const {
  ActionValues values = given_;
  for (const auto& change : changes) values.erase(action_key(change.first).alias_of);
  for (const auto& [key, changed] : changes) values[key] = changed;
  return Action(std::move(values));
}

bool Action::takes(const ActionKey& key) const {
  return key.actions.empty() || std::count(key.actions.begin(), key.actions.end(), name()) > 0;
}

bool Action::uses(const ActionKey& key) const {
  return takes(key) && key.alias_of.empty() && (key.needs.empty() || real(key.needs) != 0);
}

const ActionValue& Action::value(const std::string& key) const {
  const ActionKey& entry = action_key(key);
  const auto given = given_.find(key);
  return given != given_.end() && uses(entry) ? given->second : entry.usual;
}

std::vector<Action::Rung> Action::rungs() const {
  const Scalars& masses = list("hasenbusch");
  const Scalars& twisted = list("hasenbusch_mu");
  std::vector<Rung> all(1 + std::max(masses.size(), twisted.size()), {real("mass"), real("mu")});
  for (std::size_t i = 0; i < masses.size(); ++i) all[i + 1].mass = masses[i];
  for (std::size_t i = 0; i < twisted.size(); ++i) all[i + 1].mu = twisted[i];
  return all;
}

HopOptions Action::hop() const {
  HopOptions options{{}, recon_names().at(word("recon")), representation_names().at(word("rep"))};
  std::transform(list("theta").begin(), list("theta").end(), options.boundary.begin(), phase_of);
  return options;
}

}  // namespace latko
