#include <latko/io/read_gauge.hpp>

#include <latko/core/profiler.hpp>
#include <latko/io/plaquette.hpp>

#include "link_checks.hpp"
#include "link_stream.hpp"

namespace latko {
namespace {

using detail::as_hex;
using detail::GaugeHeader;
using detail::require;

GaugeFile read_raw(const std::filesystem::path& path, const GaugeHeader& header,
                   const Communicator& communicator, const GeometryOptions& options,
                   const GaugeHints& hints) {
  const GaugeField gauge = detail::field_for_file(
      communicator, header.size, detail::group_of_file(header.encoding.colors, header.group, hints),
      options);
  const detail::Checksum found = read_links(gauge, path, header);
  const auto text = [&](const detail::Checksum& sums) {
    return header.checksum_kind == detail::ChecksumKind::nersc
               ? as_hex(sums[0])
               : as_hex(sums[0]) + ' ' + as_hex(sums[1]);
  };
  require(found == header.checksum,
          "it is damaged: the checksum of its data is {}, but it states {}; copy the file again",
          text(found), text(header.checksum));
  GaugeFile file{gauge, header.format, header.checksum_kind != detail::ChecksumKind::none};
  file.metadata = header.metadata;
  file.unread = header.unread;
  file.warnings = header.warnings;
  file.names_group = !header.group.empty();
  return file;
}

void check_shape(const GaugeField& gauge, const GaugeHints& hints) {
  const Coordinate& size = gauge.geometry().size();
  require(hints.size.value_or(size) == size, "it holds a lattice of {}, not {} as was asked for",
          size, hints.size.value_or(size));
  require(hints.colors.value_or(gauge.colors()) == gauge.colors(),
          "it holds an {} field, not SU({}) as was asked for", gauge.group().name(),
          hints.colors.value_or(0));
  const Group asked = hints.group.value_or(gauge.group());
  require(asked == gauge.group(), "it holds an {} field, not {} as was asked for",
          gauge.group().name(), asked.name());
}

/// Most formats cannot say that a field is of a subgroup, and most results then come out the same.
void warn_of_subgroup(GaugeFile& file) {
  const bool is_unit = file.link_trace > 1 - 1e-12;
  for (const Group group : built_groups()) {
    if (is_unit || group.colors() != file.gauge.colors() || group.is_special_unitary() ||
        detail::survey_of(file.gauge.taken_as(group)).links_off_group > 0)
      continue;
    file.warnings.push_back(
        detail::formatted("it is taken as an {} field, but all of its links lie in {}; if that is "
                          "its group, give --group {}",
                          file.gauge.group().name(), group.name(), group.word()));
  }
}

std::optional<double> checked_plaquette(const GaugeField& gauge, const GaugeHeader& header) {
  if (!header.plaquette) return std::nullopt;
  const double measured = plaquette(gauge);
  require(std::abs(measured - *header.plaquette) < header.plaquette_tolerance,
          "its links have the plaquette {:.13g}, but its header says {:.13g}{}", measured,
          *header.plaquette,
          header.format == "nersc" ? "; check DIMENSION_1 to DIMENSION_4 and PLAQUETTE there"
                                   : "; it is damaged, or its links are in another code's order");
  return measured;
}

}  // namespace

GaugeFile read_gauge_file(const std::filesystem::path& path, const Communicator& communicator,
                          const GeometryOptions& options, const GaugeHints& hints) {
  const Region region("read gauge", RegionKind::files);
  return detail::naming_the_file(path, [&] {
    std::optional<GaugeHeader> header;
    detail::require_one_file(communicator, path);
    communicator.agree([&] {
      detail::InputFile file(path);
      header = read_gauge_header(file, hints);
    });
    GaugeFile file = header ? read_raw(path, *header, communicator, options, hints)
                            : detail::read_gauge_hdf5(path, communicator, options, hints);
    check_shape(file.gauge, hints);
    const detail::LinkSurvey survey = detail::survey_of(file.gauge);
    require(survey.is_finite, "some links are not finite numbers");
    require(survey.links_off_group == 0, "{} of the links are off {} by more than {}",
            static_cast<std::int64_t>(survey.links_off_group), file.gauge.group().name(),
            detail::LinkSurvey::kLargestDistance);
    file.boundary = survey.boundary;
    file.link_trace = survey.link_trace;
    if (!hints.group && !file.names_group) warn_of_subgroup(file);
    // HiRep weights the plaquettes of an open field in a way that its file does not state.
    if (header && (file.format != "hirep" || file.boundary != StoredBoundary::open))
      file.plaquette = checked_plaquette(file.gauge, *header);
    if (!file.unread.empty()) file.warnings.push_back("it also holds " + file.unread);
    for (std::string& warning : file.warnings)
      warning = detail::formatted("'{}': {}", path.string(), warning);
    return file;
  });
}

GaugeFile read_usable_gauge(const std::filesystem::path& path, const Communicator& communicator,
                            const GeometryOptions& options, const GaugeHints& hints) {
  GaugeFile file = read_gauge_file(path, communicator, options, hints);
  const bool is_open = file.boundary == StoredBoundary::open;
  const TimeBoundary found = is_open ? TimeBoundary::open : TimeBoundary::periodic;
  require(hints.boundary.value_or(found) == found,
          "'{}' {} open boundaries in time, unlike the field that was asked for", path.string(),
          is_open ? "has" : "does not have");
  file.gauge = file.gauge.taken_as({file.gauge.group(), found});
  if (file.boundary == StoredBoundary::antiperiodic) detail::negate_boundary(file.gauge);
  return file;
}

GaugeField read_gauge(const std::filesystem::path& path, const Communicator& communicator,
                      const GeometryOptions& options, const GaugeHints& hints) {
  return read_usable_gauge(path, communicator, options, hints).gauge;
}

}  // namespace latko
