// A table of a TOML run file or ensemble file.
// Keys and keywords may be in any case. Every error names its line.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <latko/operators/action.hpp>

namespace latko::detail {

class RunTable {
 public:
  using Names = std::vector<std::string>;

  /// The whole file, whose keys must be among `tables`. Errors call it by `name`.
  RunTable(const std::string& text, const Names& tables, const std::string& name = "a run file");

  /// A table whose keys must be among `keys`. One that is missing is empty.
  RunTable table(const std::string& name, const Names& keys) const;
  /// The same for any number of [[name]].
  std::vector<RunTable> tables(const std::string& name, const Names& keys) const;

  /// The same table, whose keys must be among fewer. Errors call it by `name`.
  RunTable narrowed(const std::string& name, const Names& keys) const;

  bool is_list(const std::string& key) const;
  bool has(const std::string& key) const;
  void require_key(const std::string& key) const;

  // Without a default, the key must be there.
  double real(const std::string& key, std::optional<double> usual = std::nullopt) const;
  double positive(const std::string& key, std::optional<double> usual = std::nullopt) const;
  std::int64_t integer(const std::string& key, std::int64_t least, std::int64_t most,
                       std::optional<std::int64_t> usual) const;
  int count(const std::string& key, int least, int most,
            std::optional<int> usual = std::nullopt) const {
    return static_cast<int>(integer(key, least, most, usual));
  }
  std::string text(const std::string& key,
                   const std::optional<std::string>& usual = std::nullopt) const;
  /// One of `words`.
  std::string word(const std::string& key, const Names& words,
                   const std::optional<std::string>& usual = std::nullopt) const;
  /// A list, or a single number.
  std::vector<double> reals(const std::string& key) const;
  /// A list, or a single text.
  Names texts(const std::string& key) const;
  /// Lists of `length` integers each, or a single one.
  std::vector<std::vector<int>> integer_lists(const std::string& key, int length) const;
  /// The keys of an action that it has, but for those named.
  ActionValues action_values(const Names& but = {}) const;
  /// Empty if the key is not there.
  std::optional<Group> group(const std::string& key) const;
  /// A list of four integers, or a text like "8x8x8x16".
  Coordinate coordinate(const std::string& key) const;

  template <class Value>
  Value choice(const std::string& key, const std::map<std::string, Value>& values,
               const std::optional<std::string>& usual = std::nullopt) const {
    return values.at(word(key, words_in(values), usual));
  }

  /// Throws an InputError at the key's line, or else at the table's.
  [[noreturn]] void refuse(const std::string& key, const std::string& why) const;
  /// Runs the check, and adds the key's line to any InputError that it throws.
  void checked(const std::string& key, const std::function<void()>& check) const;
  /// Runs the check, and adds the line to a KeyError that it throws.
  void checked(const std::function<void()>& check) const;

 private:
  struct Node;
  RunTable(std::shared_ptr<const Node> node, const Names& keys);

  std::shared_ptr<const Node> node_;
};

/// The text that rank 0 finds in the file. Its errors leave naming the file to the caller.
std::string read_input_text(const std::string& path, const Communicator& world);

}  // namespace latko::detail
