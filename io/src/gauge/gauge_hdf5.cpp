// Gauge fields in HDF5. docs/files.md has the layout.

#include <latko/core/profiler.hpp>

#include "file/hdf5_file.hpp"
#include "link_codec.hpp"
#include "link_pieces.hpp"
#include "link_stream.hpp"

namespace latko {
namespace {

using detail::Element;
using detail::Extents;
using detail::Hdf5File;
using detail::require;

constexpr std::int64_t kFormatVersion = 1;
constexpr const char* kVersionName = "latko_gauge_version";
constexpr const char* kLinks = "links";
constexpr const char* kChecksums = "checksums";
constexpr std::uint64_t kLongestList = std::uint64_t{1} << 27U;

/// t, z, y, x, direction, row, column
Extents in_file_order(const Coordinate& x, int colors) {
  const int list[] = {x[3], x[2], x[1], x[0], colors > 0 ? kDimensions : 0, colors, colors};
  return {std::begin(list), std::end(list)};
}

/// The same sum as that of the links, over the bytes of each name and then of its content.
std::uint64_t checksum_of(const std::map<std::string, std::string>& texts,
                          const std::map<std::string, std::vector<double>>& lists) {
  std::uint64_t sum = 0;
  std::uint64_t count = 0;
  const auto add = [&](const auto& words) {
    sum += detail::weighted_sum(words.data(), count, words.size());
    count += words.size();
  };
  const auto add_text = [&](const std::string& text) {
    for (const unsigned char letter : text) add(std::array{std::uint64_t{letter}});
  };
  for (const auto& [name, text] : texts) add_text(name + text);
  for (const auto& [name, values] : lists) {
    add_text(name);
    add(values);
  }
  return sum;
}

GaugeAttachments read_attachments(const Hdf5File& file) {
  GaugeAttachments attachments{file.texts(), {}};
  for (const std::string& name : file.datasets()) {
    const Extents length = file.extents(name);
    if (name == kChecksums || length.size() != 1) continue;
    require(length[0] <= kLongestList, "its dataset '{}' has more than {} numbers", name,
            kLongestList);
    std::vector<double>& values = attachments.lists[name];
    values.resize(length[0]);
    if (!values.empty()) file.read(name, Element::real, {0}, length, values.data());
  }
  return attachments;
}

detail::LinkEncoding native_encoding(int colors) {
  return {colors, colors, sizeof(double), detail::kHostIsBigEndian};
}

/// Returns the checksum of the links. HDF5 converts them from whatever form they have.
std::uint64_t read_planes(const GaugeField& gauge, const Hdf5File& file) {
  const Geometry& geometry = gauge.geometry();
  const Coordinate& extent = geometry.local_size();
  const detail::LinkEncoding encoding = native_encoding(gauge.colors());
  detail::ChecksumOfLinks checksum(detail::ChecksumKind::hdf5, encoding);
  detail::LinkPiece piece(gauge.links(), false);
  geometry.communicator().agree([&] {
    for (; piece.next(); piece.to_device()) {
      for (const auto& [sites, reals] : piece.runs()) {
        const auto global = [&](std::int64_t site) {
          return geometry.origin() + coordinate_of(site, extent);
        };
        const Coordinate box = coordinate_of(sites.count - 1, extent) + Coordinate{1, 1, 1, 1};
        file.read(kLinks, Element::complex, in_file_order(global(sites.first), 0),
                  in_file_order(box, gauge.colors()), reals);
        for (std::int64_t site = 0; site < sites.count; site += extent[0])
          checksum.add(reinterpret_cast<const char*>(reals) + site * encoding.site_bytes(),
                       index_of(global(sites.first + site), geometry.size()), extent[0]);
      }
    }
  });
  return checksum.total(geometry.communicator())[0];
}

}  // namespace

void write_gauge_hdf5(const std::filesystem::path& path, const GaugeField& gauge,
                      const GaugeAttachments& attachments, const GaugeMetadata& metadata) {
  const Region region("write gauge", RegionKind::files);
  const Geometry& geometry = gauge.geometry();
  const bool is_checkpoint = attachments.texts.count(kCheckpointVersionName) > 0;
  detail::StagedFile staged(path, geometry.communicator(),
                            detail::Output::of_lattice(is_checkpoint ? detail::FileKind::checkpoint
                                                                     : detail::FileKind::gauge));
  std::map<std::string, std::string> texts = attachments.texts;
  texts.insert(metadata.keys.begin(), metadata.keys.end());
  if (!gauge.group().is_special_unitary()) texts[detail::kGroupKey] = gauge.group().name();
  detail::LinkData data{geometry.size(), native_encoding(gauge.colors()), 0,
                        detail::ChecksumKind::hdf5};
  edit_hdf5(staged, 0, Hdf5File::Mode::create, [&](const Hdf5File& file) {
    file.set_integer(kVersionName, kFormatVersion);
    for (const auto& [name, text] : texts) file.set_text(name, text);
    for (const auto& [name, values] : attachments.lists)
      file.add_list(name, Element::real, values.size(), values.data());
  });
  edit_hdf5(staged, 0, Hdf5File::Mode::update, [&](const Hdf5File& file) {
    data.offset =
        file.allocate(kLinks, Element::complex, in_file_order(geometry.size(), gauge.colors()));
  });
  // All ranks write the dataset at once through MPI-IO, so serial HDF5 is enough.
  data.offset = geometry.communicator().sum(data.offset);
  const std::uint64_t checksums[] = {write_links(staged, gauge, data)[0],
                                     checksum_of(texts, attachments.lists)};
  edit_hdf5(staged, 0, Hdf5File::Mode::update, [&](const Hdf5File& file) {
    file.add_list(kChecksums, Element::unsigned64, 2, checksums);
  });
  staged.commit();
}

GaugeFile detail::read_gauge_hdf5(const std::filesystem::path& path,
                                  const Communicator& communicator, const GeometryOptions& options,
                                  const GaugeHints& hints) {
  std::optional<Hdf5File> file;
  Coordinate size{};
  int colors = 0;
  std::vector<std::uint64_t> checksums;
  GaugeAttachments attachments;
  std::string unread;
  std::optional<std::uint64_t> offset;
  communicator.agree([&] {
    file.emplace(path, Hdf5File::Mode::read);
    file->check_version(kVersionName, kFormatVersion);
    const Extents extents = file->extents(kLinks);
    if (extents.empty()) {
      const FileKind kind = kind_of_lattice_file(path);
      require(kind == FileKind::hdf5, "it holds {}, not a gauge field", describe(kind));
    }
    require(extents.size() == 7,
            "it has no dataset '{}' of the shape (t, z, y, x, direction, row, column)", kLinks);
    for (int mu = 0; mu < kDimensions; ++mu)
      size[mu] = static_cast<int>(extents[kTime - mu] & 0xFFFFFFFU);
    colors = static_cast<int>(std::clamp<std::uint64_t>(extents.back(), 2, kMostFileColors));
    require(extents == in_file_order(size, colors),
            "its links are not four square matrices of a gauge group on each site");
    offset = file->plain_offset(kLinks, Element::complex);
    attachments = read_attachments(*file);
    const bool has_checksums = !file->extents(kChecksums).empty();
    const std::size_t known = 1 + attachments.texts.size() + attachments.lists.size() +
                              (has_checksums ? 1 : 0) + (file->integer(kVersionName) ? 1 : 0);
    if (file->entries() > known) unread = "datasets, groups or attributes that latko does not read";
    if (!has_checksums) return;
    checksums.resize(2);
    file->read(kChecksums, Element::unsigned64, {0}, {2}, checksums.data());
  });

  const auto named = attachments.texts.find(kGroupKey);
  const Group group =
      group_of_file(colors, named == attachments.texts.end() ? "" : named->second, hints);
  const GaugeField gauge = field_for_file(communicator, size, group, options);
  const std::uint64_t of_links =
      communicator.any(!offset)
          ? read_planes(gauge, *file)
          : read_links(gauge, path,
                       {size, native_encoding(colors), *offset, ChecksumKind::hdf5})[0];
  const std::vector<std::uint64_t> found{of_links,
                                         checksum_of(attachments.texts, attachments.lists)};
  require(checksums.empty() || found == checksums,
          "it is damaged: it fails its checksum; if you edited it, delete its dataset 'checksums'");
  GaugeFile result{gauge, "hdf5", !checksums.empty(), {{}, attachments.lists}};
  result.unread = unread;
  result.names_group = attachments.texts.erase(kGroupKey) > 0;
  for (const auto& entry : attachments.texts)
    (is_metadata_key(entry.first) ? result.metadata.keys : result.attachments.texts).insert(entry);
  return result;
}

detail::FileKind detail::kind_of_lattice_file(const std::filesystem::path& path) {
  const FileKind kind = kind_of_file(path);
  if (kind != FileKind::hdf5) return kind;
  try {
    const Hdf5File file(path, Hdf5File::Mode::read);
    std::map<std::string, std::string> texts = file.texts();
    if (texts.count(kCheckpointVersionName) > 0) return FileKind::checkpoint;
    if (file.integer(kResultsVersionName)) return FileKind::results;
    if (!file.extents(kLinks).empty()) return FileKind::gauge;
    return file.extents("spinors").empty() ? kind : kind_of_spinors(texts["kind"]);
  } catch (const InputError&) {
    return FileKind::unknown;
  }
}

}  // namespace latko
