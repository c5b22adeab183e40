#include <latko/ensemble/detail/run_table.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

// toml++ 3.3 asserts things that bad input makes false, and then handles that input. With NDEBUG,
// Clang would take them as promises.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
// HIP defines this, and toml++ asks for the attribute of that name.
#undef __noinline__
#include <toml++/toml.h>

#include <latko/core/detail/report/text.hpp>

namespace latko::detail {
namespace {

using Names = RunTable::Names;

// toml++ 3.3 has undefined behaviour on letters beyond ASCII outside strings. So it gets each such
// byte as a mark and two digits, and its texts are turned back.
constexpr char kMark = '`';

std::string as_ascii(std::string_view text) {
  if (text.substr(0, 3) == "\xEF\xBB\xBF") text.remove_prefix(3);
  std::string ascii;
  for (const char letter : text) {
    const unsigned byte = static_cast<unsigned char>(letter);
    ascii +=
        byte > 127 || letter == kMark ? formatted("{}{:x}", kMark, byte) : std::string(1, letter);
  }
  return ascii;
}

std::string from_ascii(std::string_view ascii) {
  std::string text;
  for (std::size_t i = 0; i < ascii.size(); ++i) {
    unsigned char byte = ascii[i];
    if (byte == kMark && i + 2 < ascii.size()) {
      std::from_chars(&ascii[i + 1], &ascii[i + 1] + 2, byte, 16);
      i += 2;
    }
    text += static_cast<char>(byte);
  }
  return text;
}

[[noreturn]] void refuse_at(const toml::source_region& place, const std::string& why) {
  throw InputError(place.begin.line > 0 ? formatted("line {}: {}", place.begin.line, why) : why);
}

/// The edit distance.
std::size_t distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j)
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
  }
  return row.back();
}

std::string suggest(const std::string& wrong, const Names& valid) {
  const auto is_nearer = [&](const std::string& a, const std::string& b) {
    return distance(wrong, a) < distance(wrong, b);
  };
  std::string all;
  for (const std::string& name : valid) all += (all.empty() ? "" : ", ") + name;
  return formatted("; did you mean '{}'? The choices are {}",
                   *std::min_element(valid.begin(), valid.end(), is_nearer), all);
}

std::optional<double> as_real(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  const auto* real = node.as_floating_point();
  return real != nullptr && std::isfinite(real->get()) ? std::optional(real->get()) : std::nullopt;
}

std::optional<std::string> as_text(const toml::node& node) {
  const auto* value = node.as_string();
  if (value == nullptr || value->get().empty() || value->get().find('\0') != std::string::npos)
    return std::nullopt;
  return from_ascii(value->get());
}

/// Empty unless it is a list of small integers.
std::vector<int> as_integers(const toml::node& node) {
  constexpr std::int64_t kLargest = 1000000;
  std::vector<int> values;
  if (!node.is_array()) return values;
  for (const toml::node& entry : *node.as_array()) {
    const auto* value = entry.as_integer();
    if (value == nullptr || value->get() < -kLargest || value->get() > kLargest) return {};
    values.push_back(static_cast<int>(value->get()));
  }
  return values;
}

}  // namespace

struct RunTable::Node {
  std::shared_ptr<const toml::table> file;
  const toml::table* table;  // null if it is missing
  std::string name;

  const toml::node* find(const std::string& key) const {
    if (table == nullptr) return nullptr;
    for (const auto& [own, value] : *table) {
      if (lower_case(own.str()) == key) return &value;
    }
    return nullptr;
  }

  static std::shared_ptr<const Node> parse(const std::string& text, const std::string& name) {
    // Each dot can nest a table, and the parser recurses without a limit on that.
    constexpr int kMostDots = 4096;
    require(std::count(text.begin(), text.end(), '.') <= kMostDots,
            "it has more than {} dots, which is too many for {}", kMostDots, name);
    try {
      const auto file = std::make_shared<const toml::table>(toml::parse(as_ascii(text)));
      return std::make_shared<const Node>(Node{file, file.get(), name});
    } catch (const toml::parse_error& error) {
      const bool saw_mark = error.description().find(kMark) != std::string_view::npos;
      refuse_at(
          error.source(),
          formatted("it is not valid TOML: {}",
                    saw_mark ? "it has a special character outside quotes, such as an accent, a "
                               "curly quote or a non-breaking space"
                             : error.description()));
    }
  }
};

RunTable::RunTable(const std::string& text, const Names& tables, const std::string& name)
    : RunTable(Node::parse(text, name), tables) {}

RunTable::RunTable(std::shared_ptr<const Node> node, const Names& keys) : node_(std::move(node)) {
  if (node_->table == nullptr) return;
  for (const auto& [own, value] : *node_->table) {
    const std::string key = lower_case(own.str());
    if (std::count(keys.begin(), keys.end(), key) == 0)
      refuse_at(value.source(), formatted("{} has no key '{}'{}", node_->name,
                                          from_ascii(own.str()), suggest(key, keys)));
    if (node_->find(key) != &value)
      refuse_at(value.source(), formatted("'{}' is given twice", key));
  }
}

RunTable RunTable::table(const std::string& name, const Names& keys) const {
  const toml::node* value = node_->find(name);
  if (value != nullptr && !value->is_table())
    refuse(name, formatted("'{}' must be one table, written [{}]", name, name));
  return {std::make_shared<const Node>(
              Node{node_->file, value == nullptr ? nullptr : value->as_table(), "[" + name + "]"}),
          keys};
}

std::vector<RunTable> RunTable::tables(const std::string& name, const Names& keys) const {
  const toml::node* value = node_->find(name);
  if (value == nullptr) return {};
  if (!value->is_array_of_tables())
    refuse(name, formatted("each '{}' must be written [[{}]]", name, name));
  std::vector<RunTable> all;
  for (const toml::node& entry : *value->as_array())
    all.push_back(
        {std::make_shared<const Node>(Node{node_->file, entry.as_table(), "[[" + name + "]]"}),
         keys});
  return all;
}

RunTable RunTable::narrowed(const std::string& name, const Names& keys) const {
  return {std::make_shared<const Node>(Node{node_->file, node_->table, name}), keys};
}

bool RunTable::is_list(const std::string& key) const {
  return has(key) && node_->find(key)->is_array();
}

bool RunTable::has(const std::string& key) const { return node_->find(key) != nullptr; }

void RunTable::refuse(const std::string& key, const std::string& why) const {
  const toml::node* place = has(key) ? node_->find(key) : node_->table;
  refuse_at(place == nullptr ? toml::source_region{} : place->source(), why);
}

void RunTable::require_key(const std::string& key) const {
  if (!has(key)) refuse(key, formatted("{} needs the key '{}'", node_->name, key));
}

void RunTable::checked(const std::function<void()>& check) const try {
  check();
} catch (const KeyError& error) {
  refuse(error.key, error.what());
}

void RunTable::checked(const std::string& key, const std::function<void()>& check) const try {
  check();
} catch (const InputError& error) {
  refuse(key, error.what());
}

double RunTable::real(const std::string& key, std::optional<double> usual) const {
  if (usual && !has(key)) return *usual;
  require_key(key);
  const std::optional<double> value = as_real(*node_->find(key));
  if (!value) refuse(key, formatted("'{}' must be a finite number, without quotes", key));
  return *value;
}

double RunTable::positive(const std::string& key, std::optional<double> usual) const {
  const double value = real(key, usual);
  if (value <= 0) refuse(key, formatted("'{}' must be positive, not {}", key, value));
  return value;
}

std::int64_t RunTable::integer(const std::string& key, std::int64_t least, std::int64_t most,
                               std::optional<std::int64_t> usual) const {
  if (usual && !has(key)) return *usual;
  require_key(key);
  const auto* value = node_->find(key)->as_integer();
  if (value == nullptr || value->get() < least || value->get() > most)
    refuse(key, formatted("'{}' must be a whole number from {} to {}", key, least, most));
  return value->get();
}

std::string RunTable::text(const std::string& key, const std::optional<std::string>& usual) const {
  if (usual && !has(key)) return *usual;
  require_key(key);
  const std::optional<std::string> value = as_text(*node_->find(key));
  if (!value) refuse(key, formatted("'{}' must be a text in quotes", key));
  return *value;
}

Names RunTable::texts(const std::string& key) const {
  if (!is_list(key)) return {text(key)};
  Names values;
  for (const toml::node& entry : *node_->find(key)->as_array()) {
    const std::optional<std::string> value = as_text(entry);
    if (!value) refuse(key, formatted("'{}' must be a list of texts, each in quotes", key));
    values.push_back(*value);
  }
  return values;
}

std::string RunTable::word(const std::string& key, const Names& words,
                           const std::optional<std::string>& usual) const {
  std::string value = lower_case(text(key, usual));
  if (std::count(words.begin(), words.end(), value) == 0)
    refuse(key, formatted("'{}' cannot be '{}'{}", key, value, suggest(value, words)));
  return value;
}

std::vector<double> RunTable::reals(const std::string& key) const {
  require_key(key);
  const toml::array* list = node_->find(key)->as_array();
  if (list == nullptr) return {real(key)};
  std::vector<double> values;
  for (const toml::node& entry : *list) {
    const std::optional<double> value = as_real(entry);
    if (!value) refuse(key, formatted("'{}' must be a list of finite numbers", key));
    values.push_back(*value);
  }
  return values;
}

std::vector<std::vector<int>> RunTable::integer_lists(const std::string& key, int length) const {
  require_key(key);
  const toml::node& value = *node_->find(key);
  std::vector<std::vector<int>> lists{as_integers(value)};
  if (lists[0].empty() && value.is_array() && !value.as_array()->empty()) {
    lists.clear();
    for (const toml::node& entry : *value.as_array()) lists.push_back(as_integers(entry));
  }
  for (const std::vector<int>& list : lists) {
    if (static_cast<int>(list.size()) != length)
      refuse(key,
             formatted("'{}' takes lists of {} whole numbers, in square brackets", key, length));
  }
  return lists;
}

ActionValues RunTable::action_values(const Names& but) const {
  using Type = ActionKey::Type;
  ActionValues values;
  for (const ActionKey& key : action_keys()) {
    const std::string& name = key.name;
    if (!has(name) || std::count(but.begin(), but.end(), name) > 0) continue;
    if (key.type == Type::word) values[name] = word(name, key.words);
    if (key.type == Type::integer) values[name] = count(name, key.least, key.most);
    if (key.type == Type::real) values[name] = real(name);
    if (key.type == Type::list) values[name] = reals(name);
  }
  return values;
}

std::optional<Group> RunTable::group(const std::string& key) const {
  if (!has(key)) return std::nullopt;
  const std::string name = text(key);
  std::optional<Group> named;
  checked(key, [&] { named = Group::named(name); });
  return named;
}

Coordinate RunTable::coordinate(const std::string& key) const {
  require_key(key);
  std::string written;
  if (const toml::array* list = node_->find(key)->as_array()) {
    for (const toml::node& entry : *list)
      written += (written.empty() ? "" : ",") +
                 (entry.is_integer() ? formatted("{}", entry.as_integer()->get()) : "?");
  } else {
    written = node_->find(key)->value_or(std::string());
  }
  try {
    return parse_coordinate(key, written);
  } catch (const InputError&) {
    refuse(key, formatted("'{}' must be four whole numbers, as in [8, 8, 8, 16]", key));
  }
}

}  // namespace latko::detail
