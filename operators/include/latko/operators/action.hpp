// The description of a fermion action. Options of the program, run files, C, Fortran and the
// benchmarks all take their keys, defaults and checks from here. docs/actions.md lists the keys.
#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include <latko/operators/even_odd_operator.hpp>
#include <latko/operators/hop/hop_options.hpp>
#include <latko/operators/stout.hpp>
#include <latko/operators/wilson/site_diagonal.hpp>

namespace latko {

/// A word, a number, or a list of numbers.
struct ActionValue {
  ActionValue() = default;
  ActionValue(const char* text) : word(text) {}
  ActionValue(std::string text) : word(std::move(text)) {}
  ActionValue(int number) : numbers(1, number) {}
  ActionValue(double number) : numbers(1, number) {}
  ActionValue(Scalars list) : numbers(std::move(list)) {}
  ActionValue(std::initializer_list<double> list) : numbers(list) {}

  bool operator==(const ActionValue& other) const {
    return word == other.word && numbers == other.numbers;
  }

  std::string word;
  Scalars numbers;
};

using ActionValues = std::map<std::string, ActionValue>;

class Action;

/// An entry of the table of keys.
struct ActionKey {
  enum class Type { word, integer, real, list };

  std::string name;
  Type type;
  ActionValue usual;  ///< the default. A list whose default is not empty has that length
  std::string help;
  std::vector<std::string> words = {};    ///< the choices of a word
  int least = 0, most = 0;                ///< the range of an integer
  std::vector<std::string> actions = {};  ///< those that take the key; empty for all
  bool is_required = false;               ///< by those actions
  bool is_physics = true;                 ///< or it only changes how a result is reached
  bool is_for_hmc = false;                ///< a Dirac operator does not depend on it
  std::string needs = {};                 ///< a key that switches this one on, unless it is 0
  std::string alias_of = {};              ///< a key that this one sets, through `convert`
  ActionValue (*convert)(const ActionValue&) = nullptr;
  void (*check)(const Action&) = nullptr;  ///< throws an InputError for an impossible value
  /// Makes the site-diagonal term unless this key has its default. Of several such keys, the last
  /// counts.
  std::unique_ptr<SiteDiagonal<double>> (*diagonal)(const GaugeField&, const Action&) = nullptr;
};

const std::vector<ActionKey>& action_keys();
/// Throws an InputError if there is none of that name.
const ActionKey& action_key(const std::string& name);

/// Bad input that one key is to blame for.
class KeyError : public InputError {
 public:
  KeyError(std::string name, const std::string& why) : InputError(why), key(std::move(name)) {}
  std::string key;
};

/// How messages write a key: as 'stout_rho', or as --stout-rho.
enum class Spelling { keys, options };
std::string spelled(const std::string& key, Spelling spelling);

/// A checked description: `Action({{"action", "clover"}, {"mass", 0.1}, {"csw", 1.5}})`.
class Action {
 public:
  /// Throws a KeyError for a key that is unknown, missing, of another action or impossible.
  explicit Action(ActionValues values, Spelling spelling = Spelling::keys);

  /// The same action with some other values.
  Action with(const ActionValues& changes) const;

  /// Whether the key may be given for this action.
  bool takes(const ActionKey& key) const;
  /// Whether the key has an effect on this action. An alias has none, once it has set its key.
  bool uses(const ActionKey& key) const;
  /// The default, if the key was not given or has no effect.
  const ActionValue& value(const std::string& key) const;
  const std::string& word(const std::string& key) const { return value(key).word; }
  const Scalars& list(const std::string& key) const { return value(key).numbers; }
  double real(const std::string& key) const { return list(key).at(0); }
  int integer(const std::string& key) const { return static_cast<int>(real(key)); }

  const std::string& name() const { return word("action"); }
  bool is_staggered() const { return name() == "staggered" || name() == "hisq"; }
  HopOptions hop() const;
  StoutParameters stout() const { return {integer("stout_steps"), real("stout_rho")}; }

  struct Rung {
    double mass;
    double mu;
  };
  /// Its own masses, and then those of each Hasenbusch ratio.
  std::vector<Rung> rungs() const;

 private:
  void accept(const ActionKey& key, Spelling spelling);
  void require_given(const ActionKey& key, Spelling spelling) const;

  ActionValues given_;
};

/// The action's Dirac operator, on a smeared copy of the links if it has stout steps.
std::unique_ptr<EvenOddOperator> make_dirac(const GaugeField& gauge, const Action& action);

/// A function that gives new links to an operator that `make_dirac` made for this action. It refers
/// to the operator, and allocates the smearing's work fields only on its first call.
std::function<void(const GaugeField&)> make_updater(EvenOddOperator& dirac, const Action& action);

// The words for these, wherever they are read or written.
const std::map<std::string, Representation>& representation_names();
const std::map<std::string, TimeBoundary>& time_boundary_names();
const std::map<std::string, Recon>& recon_names();
const std::map<std::string, Precision>& precision_names();

template <class Value>
std::string name_in(const std::map<std::string, Value>& names, Value value) {
  return std::find_if(names.begin(), names.end(),
                      [&](const auto& entry) { return entry.second == value; })
      ->first;
}

template <class Value>
std::vector<std::string> words_in(const std::map<std::string, Value>& names) {
  std::vector<std::string> words;
  words.reserve(names.size());
  for (const auto& entry : names) words.push_back(entry.first);
  return words;
}

}  // namespace latko
