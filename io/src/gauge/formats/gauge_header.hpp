// The formats of gauge files, apart from HDF5: what stands before and after the links. Nothing here
// is collective, and all errors are InputErrors that leave naming the file to the caller.
#pragma once

#include <array>
#include <optional>

#include <latko/core/lattice/process_grid.hpp>
#include <latko/io/gauge_metadata.hpp>

#include "file/bytes.hpp"
#include "file/input_file.hpp"
#include "file/signatures.hpp"

namespace latko::detail {

/// The longest NERSC header, and the longest LIME record of text that latko needs.
inline constexpr std::size_t kLongestText = std::size_t{1} << 20U;

/// A header may state up to so many, whether latko has their group or not.
inline constexpr int kMostFileColors = 9;

struct LinkEncoding {
  int colors = 3;
  int rows = 3;  ///< all, or all but the last
  int bytes_per_real = 8;
  bool is_big_endian = true;
  /// For one row (a, b) of SU(2): the reals are Re a, Im b, −Re b and Im a.
  bool is_quaternion = false;

  std::size_t site_bytes() const {
    return std::size_t{2} * kDimensions * rows * colors * bytes_per_real;
  }
};

inline constexpr LinkEncoding kQuaternions{2, 1, 8, true, true};

/// link_pieces.hpp and hirep.cpp describe the last two.
enum class LinkOrder { ildg, openqcd, hirep };

enum class ChecksumKind { none, nersc, milc, scidac, hdf5 };
using Checksum = std::array<std::uint64_t, 2>;

/// Where a file keeps its links, and how.
struct LinkData {
  Coordinate size{};
  LinkEncoding encoding;
  std::uint64_t offset = 0;
  ChecksumKind checksum_kind = ChecksumKind::none;
  LinkOrder order = LinkOrder::ildg;
  /// Of MILC's list of the site at each place, if there is one.
  std::optional<std::uint64_t> site_list_offset = std::nullopt;
  /// If the links are text: where each pair of sites starts, and where the last one ends.
  std::vector<std::uint64_t> text_offsets = {};

  std::uint64_t bytes() const { return volume_of(size) * encoding.site_bytes(); }
};

struct GaugeHeader : LinkData {
  std::string format;
  std::string group;  ///< if the file names it
  Checksum checksum{};
  std::optional<double> plaquette;
  double plaquette_tolerance = 0;
  GaugeMetadata metadata;
  std::string unread;  ///< as in GaugeFile
  std::vector<std::string> warnings;
};

/// The key by which NERSC and HDF5 files name a group that is not SU(N).
inline constexpr const char* kGroupKey = "LATKO_GROUP";

/// That of a file with matrices of this size, which may have `named` one.
Group group_of_file(int colors, const std::string& named, const GaugeHints& hints);

/// Finds the format from the content, and checks the header against the file's length. It is empty
/// for HDF5.
std::optional<GaugeHeader> read_gauge_header(InputFile& file, const GaugeHints& hints);

GaugeHeader read_nersc_header(InputFile& file);
GaugeHeader read_milc_header(InputFile& file);
GaugeHeader read_lime_header(InputFile& file, const GaugeHints& hints);
GaugeHeader read_openqcd_header(InputFile& file);
GaugeHeader read_hirep_header(InputFile& file);
GaugeHeader read_bare_header(InputFile& file, const BareLinks& form, const GaugeHints& hints);

// The four extents of openQCD and HiRep, which put t first.
Coordinate load_time_first(const char* source, bool is_big_endian);
void append_time_first(std::string& bytes, const Coordinate& size, bool is_big_endian);

// Metadata as lines of KEY = value.
void add_key_line(std::map<std::string, std::string>& keys, std::string_view line);
std::string key_lines(const std::map<std::string, std::string>& keys);

/// What a writer knows of a field.
struct GaugeSummary {
  LinkData data;
  Group group;
  double plaquette;
  double link_trace;
  const char* time_boundary;  ///< as NERSC names it
  GaugeMetadata metadata;
  std::string name;
  std::string date;
  Checksum checksum{};
};

/// The bytes around the links. Their number does not depend on the checksum.
struct Framing {
  std::string before;
  std::string after = {};
};

Framing nersc_framing(const GaugeSummary& field);
Framing milc_framing(const GaugeSummary& field);
Framing lime_framing(const GaugeSummary& field);
Framing openqcd_framing(const GaugeSummary& field);
Framing hirep_framing(const GaugeSummary& field);

}  // namespace latko::detail
