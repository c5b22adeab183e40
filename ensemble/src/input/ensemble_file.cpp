#include <limits>

#include <latko/ensemble/detail/read_measurements.hpp>
#include <latko/ensemble/ensemble.hpp>

namespace latko {

EnsembleSettings parse_ensemble_file(const std::string& text) {
  constexpr int kVersionOfFile = 1;
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  const detail::RunTable file(text, {"version", "ensemble", "measure"}, "an ensemble file");
  if (file.integer("version", 1, kLargest, kVersionOfFile) > kVersionOfFile) {
    file.refuse(
        "version",
        detail::formatted("this latko reads ensemble files up to version {}; use a newer latko",
                          kVersionOfFile));
  }
  const detail::RunTable table = file.table("ensemble", {"configurations", "first", "last", "every",
                                                         "group", "output", "report", "seed"});
  EnsembleSettings settings;
  settings.configurations = table.texts("configurations");
  if (settings.configurations.empty()) table.refuse("configurations", "'configurations' is empty");
  if (table.has("first")) settings.first = table.integer("first", 0, kLargest, std::nullopt);
  if (table.has("last"))
    settings.last = table.integer("last", settings.first.value_or(0), kLargest, std::nullopt);
  settings.every = table.count("every", 1, 100000000, 1);
  settings.group = table.group("group");
  settings.output = table.text("output");
  settings.report = table.text(
      "report", std::filesystem::path(settings.output).replace_extension("html").string());
  settings.seed = table.integer("seed", 0, kLargest, 1);
  settings.measurements = detail::read_measurements(file, /*is_for_chain=*/false);
  detail::require(!settings.measurements.empty(), "it has no table [[measure]]");
  settings.text = text;
  return settings;
}

EnsembleSettings read_ensemble_file(const std::string& path, const Communicator& world) try {
  return parse_ensemble_file(detail::read_input_text(path, world));
} catch (const InputError& error) {
  throw InputError(detail::formatted("cannot use the ensemble file '{}': {}", path, error.what()));
}

}  // namespace latko
