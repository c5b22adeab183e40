#include <latko/io/write_gauge.hpp>

#include <ctime>
#include <iomanip>
#include <sstream>

#include <latko/core/profiler.hpp>
#include <latko/core/vector_ops.hpp>
#include <latko/io/plaquette.hpp>

#include "file/shared_file.hpp"
#include "link_checks.hpp"
#include "link_stream.hpp"

namespace latko {
namespace {

using detail::ChecksumKind;
using detail::LinkOrder;
using detail::require;

struct Format {
  const char* name;
  bool has_other_groups;  // than SU(3)
  bool has_single;
  bool has_double;
  ChecksumKind checksum_kind;
  detail::Framing (*framing)(const detail::GaugeSummary&);
  LinkOrder order = LinkOrder::ildg;
};

constexpr Format kFormats[] = {
    {"nersc", true, true, true, ChecksumKind::nersc, detail::nersc_framing},
    {"milc", false, true, false, ChecksumKind::milc, detail::milc_framing},
    {"ildg", true, true, true, ChecksumKind::scidac, detail::lime_framing},
    {"openqcd", false, false, true, ChecksumKind::none, detail::openqcd_framing,
     LinkOrder::openqcd},
    {"hirep", true, false, true, ChecksumKind::none, detail::hirep_framing, LinkOrder::hirep},
    {"hdf5", true, false, true, ChecksumKind::hdf5, nullptr}};

const Format& find_format(const std::string& name, int colors, std::optional<Precision> precision) {
  for (const Format& format : kFormats) {
    if (detail::lower_case(name) != format.name) continue;
    require(colors == 3 || format.has_other_groups,
            "the format {} holds only SU(3); take nersc, ildg, hirep or hdf5", name);
    require(!precision || (precision == Precision::float32 && format.has_single) ||
                (precision == Precision::float64 && format.has_double),
            "the format {} does not have that precision", name);
    return format;
  }
  throw InputError(
      "latko writes gauge fields as nersc, milc, ildg, openqcd, hirep or hdf5, not as '" + name +
      "'");
}

/// As C's asctime has it, in UTC.
std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::put_time(&parts, "%a %b %e %H:%M:%S %Y");
  return text.str();
}

}  // namespace

std::vector<std::string> gauge_formats() {
  std::vector<std::string> names;
  for (const Format& format : kFormats) names.emplace_back(format.name);
  return names;
}

void check_gauge_format(const std::string& format, int colors, std::optional<Precision> precision) {
  find_format(format, colors, precision);
}

void write_gauge(const std::filesystem::path& path, const GaugeField& gauge,
                 const std::string& format, std::optional<Precision> precision,
                 const GaugeMetadata& metadata) {
  const int n = gauge.colors();
  const Format& kind = find_format(format, n, precision);
  if (kind.framing == nullptr) return write_gauge_hdf5(path, gauge, {}, metadata);
  const Region region("write gauge", RegionKind::files);
  detail::StagedFile staged(path, gauge.geometry().communicator(),
                            detail::Output::of_lattice(detail::FileKind::gauge));
  const StoredBoundary boundary = detail::survey_of(gauge).boundary;
  detail::LinkEncoding encoding{n, n, precision == Precision::float32 || !kind.has_double ? 4 : 8,
                                kind.order != LinkOrder::openqcd};
  GaugeField stored = gauge;
  if (kind.order == LinkOrder::hirep && n == 2) {
    encoding = detail::kQuaternions;
    // HiRep checks the plaquette of the quaternions, which single-precision links are only near.
    if (boundary != StoredBoundary::open && distance_from_group(gauge) > 1e-14) {
      stored = GaugeField(gauge.geometry(), n);
      copy(stored.links(), gauge.links());
      reunitarize(stored);
    }
  }
  const detail::LinkData data{gauge.geometry().size(), encoding, 0, kind.checksum_kind, kind.order};
  detail::GaugeSummary field{data,
                             gauge.group(),
                             plaquette(stored),
                             link_trace(stored),
                             boundary == StoredBoundary::periodic ? "PERIODIC"
                             : boundary == StoredBoundary::open   ? "OPEN"
                                                                  : "ANTIPERIODIC",
                             metadata,
                             path.filename().string(),
                             date_now()};
  // Rank 0 alone writes the header, so its length is the one that counts.
  const detail::Framing blank = kind.framing(field);
  const Communicator& ranks = gauge.geometry().communicator();
  field.data.offset = ranks.sum(std::uint64_t{ranks.rank() == 0 ? blank.before.size() : 0});
  const std::uint64_t end = field.data.offset + field.data.bytes();
  staged.write_on(0, [&](const std::filesystem::path& temporary) {
    detail::reserve_file(temporary, end + blank.after.size());
  });
  field.checksum = write_links(staged, stored, field.data);
  staged.write_on(0, [&](const std::filesystem::path& temporary) {
    const detail::Framing framing = kind.framing(field);
    const detail::SharedFile file(temporary, detail::SharedFile::Mode::update);
    file.write(0, framing.before.data(), framing.before.size());
    file.write(end, framing.after.data(), framing.after.size());
  });
  staged.commit();
}

}  // namespace latko
