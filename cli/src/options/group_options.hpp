#pragma once

#include <optional>

#include <CLI/CLI.hpp>

#include <latko/core/error.hpp>
#include <latko/core/lattice/groups.hpp>

namespace latko::cli {

/// --colors and --group.
struct GroupOptions {
  std::optional<int> colors;
  std::optional<Group> group;

  void add_to(CLI::App& app, const std::string& colors_help) {
    app.add_option("--colors", colors, colors_help);
    std::string words;
    for (const Group built : built_groups()) words += (words.empty() ? "" : ", ") + built.word();
    app.add_option_function<std::string>(
           "--group", [this](const std::string& name) { group = Group::named(name); },
           "The gauge group: " + words + " (default: SU(N), unless the file names another)")
        ->type_name("NAME");
  }

  /// That of a new field. Throws if the two options disagree.
  Group checked() const {
    const Group chosen = group ? *group : Group(colors.value_or(3));
    detail::require(colors.value_or(chosen.colors()) == chosen.colors(),
                    "--group {} has {} colours, not {}", chosen.word(), chosen.colors(),
                    colors.value_or(0));
    return chosen;
  }
};

}  // namespace latko::cli
