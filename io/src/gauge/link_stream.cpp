#include "link_stream.hpp"

#include <latko/core/device/memory.hpp>

#include "file/shared_file.hpp"
#include "link_codec.hpp"
#include "link_rows.hpp"
#include "site_list.hpp"

namespace latko::detail {
namespace {

/// Gives the bytes that a binary file would have. For an even place and number of sites.
void read_text(char* bytes, const SharedFile& file, const LinkData& data, std::int64_t place,
               std::int64_t sites) {
  const std::uint64_t first = data.text_offsets[place / 2];
  std::string text(data.text_offsets[(place + sites) / 2] - first, ' ');
  file.read(first, text.data(), text.size());
  std::string_view rest = text;
  for (std::size_t at = 0; at < sites * data.encoding.site_bytes(); at += sizeof(double)) {
    double real = 0;
    require(parse_real(take_word(rest), real), "it changed while it was read");
    store_bytes(bytes + at, real, data.encoding.is_big_endian);
  }
}

}  // namespace

GaugeField field_for_file(const Communicator& communicator, const Coordinate& size, Group group,
                          const GeometryOptions& options) {
  check_lattice_size(size);
  // On several ranks the checks take a padded copy.
  const double needed = static_cast<double>(volume_of(size)) * kDimensions *
                        link_shape(group.colors()).reals * sizeof(double) *
                        (communicator.size() > 1 ? 2 : 1) / communicator.size();
  const double available = available_memory(communicator, needed);
  require(needed <= available,
          "a lattice of {} needs {:.3g} GB on each rank, and {:.3g} GB are free; use more ranks",
          size, needed / 1e9, available / 1e9);
  return {{communicator, size, options}, group};
}

Checksum read_links(const GaugeField& gauge, const std::filesystem::path& path,
                    const LinkData& data) {
  const Field<double>& links = gauge.links();
  const Geometry& geometry = gauge.geometry();
  const Communicator& ranks = geometry.communicator();
  const std::size_t site_bytes = data.encoding.site_bytes();
  LinkPiece piece(links, data.order != LinkOrder::ildg);
  FileShares shares(ranks, block_in_file(geometry, data.order), site_bytes);
  LinkRows rows(geometry, data, shares.most_sites());
  ChecksumOfLinks checksum(data.checksum_kind, data.encoding);
  std::optional<SharedFile> file;
  std::optional<SiteList> list;
  ranks.agree([&] {
    file.emplace(path, SharedFile::Mode::read);
    if (data.site_list_offset) list.emplace(*file, data, geometry);
  });
  const FileShares::Move read = [&](std::int64_t place, std::int64_t sites, char* bytes) {
    ranks.agree([&] {
      if (!data.text_offsets.empty()) return read_text(bytes, *file, data, place, sites);
      file->read(data.offset + place * site_bytes, bytes, sites * site_bytes);
      checksum.add(bytes, place, sites);
    });
  };
  for (; piece.next(); piece.to_device()) {
    for (const LinkPiece::Run& run : piece.runs()) {
      for (const SiteSpan& box : shares.boxes_of(run.sites)) {
        list ? ranks.agree([&] { list->read(box, rows.bytes(), checksum); })
             : shares.read(box, rows.bytes(), read);
        rows.decode(box, run);
      }
    }
  }
  if (data.order == LinkOrder::openqcd) unpair(links);
  return checksum.total(ranks);
}

Checksum write_links(const StagedFile& staged, const GaugeField& gauge, const LinkData& data) {
  const Field<double> links =
      data.order == LinkOrder::openqcd ? paired_copy(gauge.links()) : gauge.links();
  const Geometry& geometry = gauge.geometry();
  const Communicator& ranks = geometry.communicator();
  const std::size_t site_bytes = data.encoding.site_bytes();
  LinkPiece piece(links, data.order != LinkOrder::ildg);
  FileShares shares(ranks, block_in_file(geometry, data.order), site_bytes);
  LinkRows rows(geometry, data, shares.most_sites());
  ChecksumOfLinks checksum(data.checksum_kind, data.encoding);
  std::optional<SharedFile> file;
  staged.write_on(ranks.rank(), [&](const std::filesystem::path& temporary) {
    file.emplace(temporary, SharedFile::Mode::update);
  });
  const FileShares::Move write = [&](std::int64_t place, std::int64_t sites, const char* bytes) {
    staged.write_on(ranks.rank(), [&](const std::filesystem::path& /*temporary*/) {
      checksum.add(bytes, place, sites);
      file->write(data.offset + place * site_bytes, bytes, sites * site_bytes);
    });
  };
  while (piece.next()) {
    piece.from_device();
    for (const LinkPiece::Run& run : piece.runs()) {
      for (const SiteSpan& box : shares.boxes_of(run.sites)) {
        rows.encode(box, run);
        shares.write(box, rows.bytes(), write);
      }
    }
  }
  staged.write_on(ranks.rank(), [&](const std::filesystem::path& /*temporary*/) {
    file->sync();
    file.reset();
  });
  return checksum.total(ranks);
}

}  // namespace latko::detail
