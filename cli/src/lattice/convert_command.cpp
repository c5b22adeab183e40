#include <CLI/CLI.hpp>

#include <latko/io/detail/staged_file.hpp>

#include "gauge_file_options.hpp"
#include "gauge_output.hpp"
#include "options/option_values.hpp"

namespace latko::cli {
namespace {

using detail::FileKind;
using detail::require;

struct ConvertArguments : GaugeFileOptions {
  std::string out;
  std::string format;
  std::optional<std::string> precision;
  bool overwrite = false;
};

void check_nothing_is_lost(const ConvertArguments& options, const GaugeFile& file) {
  const Communicator& world = file.gauge.geometry().communicator();
  const FileKind old = detail::kind_of_lattice_file(options.out);
  if (on_first_rank(world, detail::is_same_file(options.path, options.out))) {
    require(file.unread.empty(),
            "'{}' also holds {}; name another output, or give --overwrite to lose that",
            options.out, file.unread);
  } else if (on_first_rank(world, old != FileKind::nothing)) {
    require(is_earlier_result(options.out, options.format, file, options.geometry),
            "'{}' already holds {}; convert takes one input and one output, and replaces this only "
            "with --overwrite",
            options.out, describe(old));
  }
}

/// What a file says beside its links.
struct Extras {
  GaugeMetadata metadata;
  GaugeAttachments attachments;
  std::vector<std::string> warnings;
  Group group;
};

/// The names of the extras that the written format cannot hold.
std::string left_behind(const Extras& extras, const GaugeFile& written) {
  std::string names;
  const auto add = [&](const std::string& name) { names += (names.empty() ? "" : ", ") + name; };
  for (const auto& entry : extras.metadata.keys) {
    if (written.metadata.keys.count(entry.first) == 0) add(entry.first);
  }
  if (!written.names_group && !extras.group.is_special_unitary())
    add("the group " + std::string(extras.group.name()));
  if (written.format != "ildg" && !extras.metadata.records.empty()) add("its own LIME records");
  if (written.format != "hdf5" &&
      extras.attachments.texts.size() + extras.attachments.lists.size() > 0)
    add("its own HDF5 attributes and datasets");
  return names;
}

/// The field's memory is free again when it returns.
Extras rewrite(const ConvertArguments& options, const Communicator& world) {
  std::optional<Precision> precision;
  if (options.precision) precision = precision_names().at(*options.precision);
  check_gauge_format(options.format, options.group.checked().colors(), precision);
  const bool is_checkpoint =
      options.format == "hdf5" &&
      on_first_rank(world, detail::kind_of_lattice_file(options.path) == FileKind::checkpoint);
  const FileKind kind = is_checkpoint ? FileKind::checkpoint : FileKind::gauge;
  { const detail::StagedFile trial(options.out, world, detail::Output::of_lattice(kind)); }

  const GaugeFile file = options.load(world);
  if (!options.overwrite) check_nothing_is_lost(options, file);
  if (options.format == "hdf5") {
    write_gauge_hdf5(options.out, file.gauge, file.attachments, file.metadata);
  } else {
    write_gauge(options.out, file.gauge, options.format, precision, file.metadata);
  }
  return {file.metadata, file.attachments, file.warnings, file.gauge.group()};
}

Report convert(const ConvertArguments& options, const Communicator& world) {
  const Extras extras = rewrite(options, world);
  const GaugeFile written = read_gauge_file(options.out, world, options.geometry,
                                            {std::nullopt, std::nullopt, extras.group});
  Report report = describe(written);
  report.notes = extras.warnings;
  if (const std::string names = left_behind(extras, written); !names.empty())
    report.notes.push_back("the format " + options.format + " has no place for " + names);
  return report;
}

}  // namespace

Command define_convert(CLI::App& app) {
  const auto options = std::make_shared<ConvertArguments>();
  options->add_to(app);
  app.add_option("OUT", options->out, "The file to write")->required();
  app.add_option("--format", options->format, "The format to write")
      ->required()
      ->transform(one_of(gauge_formats()));
  app.add_option("--precision", options->precision, "Default: the highest that the format has")
      ->transform(one_of({"double", "single"}));
  app.add_flag("--overwrite", options->overwrite, "Replace OUT even if it holds another field");
  return [options](const Communicator& world) { return convert(*options, world); };
}

}  // namespace latko::cli
