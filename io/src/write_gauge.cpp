#include <latko/io/write_gauge.hpp>

#include <ctime>

#include <latko/core/profiler.hpp>
#include <latko/io/plaquette.hpp>

#include "link_checks.hpp"
#include "link_stream.hpp"
#include "shared_file.hpp"

namespace latko {
namespace {

using detail::ChecksumKind;
using detail::require;

struct Format {
  const char* name;
  bool has_su2;
  bool has_single;
  bool has_double;
  ChecksumKind checksum_kind;
  detail::Framing (*framing)(const detail::GaugeSummary&);
};

constexpr Format kFormats[] = {
    {"nersc", true, true, true, ChecksumKind::nersc, detail::nersc_framing},
    {"milc", false, true, false, ChecksumKind::milc, detail::milc_framing},
    {"ildg", true, true, true, ChecksumKind::scidac, detail::lime_framing},
    {"openqcd", false, false, true, ChecksumKind::none, detail::openqcd_framing},
    {"hdf5", true, false, true, ChecksumKind::hdf5, nullptr}};

const Format& find_format(const std::string& name, int colors, std::optional<Precision> precision) {
  for (const Format& format : kFormats) {
    if (name != format.name) continue;
    require(colors == 3 || format.has_su2, "the format ", name,
            " holds only SU(3); take nersc, ildg or hdf5");
    require(!precision || (precision == Precision::float32 && format.has_single) ||
                (precision == Precision::float64 && format.has_double),
            "the format ", name, " does not have that precision");
    return format;
  }
  throw InputError("latko writes gauge fields as nersc, milc, ildg, openqcd or hdf5, not as '" +
                   name + "'");
}

/// As C's asctime has it, in UTC.
std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  return detail::concat(std::put_time(&parts, "%a %b %e %H:%M:%S %Y"));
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
                 const std::string& format, std::optional<Precision> precision) {
  const int n = gauge.colors();
  const Format& kind = find_format(format, n, precision);
  if (kind.framing == nullptr) return write_gauge_hdf5(path, gauge, {});
  const Region region("write gauge", RegionKind::files);
  const detail::StagedFile staged(path, gauge.geometry().communicator());
  const bool is_openqcd = kind.framing == detail::openqcd_framing;
  detail::GaugeSummary field{
      {gauge.geometry().size(),
       {n, n, precision == Precision::float32 || !kind.has_double ? 4 : 8, !is_openqcd},
       0,
       kind.checksum_kind,
       is_openqcd,
       std::nullopt},
      plaquette(gauge),
      link_trace(gauge),
      detail::LinkSurvey(gauge).boundary() == StoredBoundary::open,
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
  field.checksum = write_links(staged, gauge, field.data);
  staged.write_on(0, [&](const std::filesystem::path& temporary) {
    const detail::Framing framing = kind.framing(field);
    const detail::SharedFile file(temporary, detail::SharedFile::Mode::update);
    file.write(0, framing.before.data(), framing.before.size());
    file.write(end, framing.after.data(), framing.after.size());
  });
  staged.commit();
}

}  // namespace latko
