#include "link_stream.hpp"

#include <map>

#include <latko/core/device/memory.hpp>

#include "file/shared_file.hpp"
#include "link_codec.hpp"
#include "link_pieces.hpp"

namespace latko::detail {
namespace {

/// Reads or writes sites that are consecutive both in the file, from `place` on, and in memory.
using MoveSites = std::function<void(std::int64_t place, std::int64_t sites, double* reals)>;

/// For each of this rank's sites, its place in a file that lists its sites.
std::vector<std::int32_t> read_places(const SharedFile& file, const LinkData& data,
                                      const Geometry& geometry) {
  if (!data.site_list_offset) return {};
  constexpr std::int64_t kChunk = 1 << 18;
  std::vector<std::int32_t> places(geometry.local_volume(), -1);
  std::string chunk;
  for (std::int64_t first = 0; first < geometry.volume(); first += kChunk) {
    chunk.resize(4 * std::min(kChunk, geometry.volume() - first));
    file.read(*data.site_list_offset + 4 * first, chunk.data(), chunk.size());
    for (std::size_t at = 0; at < chunk.size(); at += 4) {
      const auto site = load_bytes<std::int32_t>(&chunk[at], data.encoding.is_big_endian);
      if (site < 0 || site >= geometry.volume()) continue;
      Coordinate x = coordinate_of(site, data.size);
      bool is_own = true;
      for (int mu = 0; mu < kDimensions; ++mu) {
        x[mu] -= geometry.origin()[mu];
        is_own = is_own && x[mu] >= 0 && x[mu] < geometry.local_size()[mu];
      }
      if (is_own)
        places[index_of(x, geometry.local_size())] = static_cast<std::int32_t>(first + at / 4);
    }
  }
  require(std::count(places.begin(), places.end(), -1) == 0,
          "it is damaged: its list of sites leaves some out");
  return places;
}

/// For an even place and number of sites.
void read_text(double* reals, const SharedFile& file, const LinkData& data, std::int64_t place,
               std::int64_t sites) {
  const std::uint64_t first = data.text_offsets[place / 2];
  std::string text(data.text_offsets[(place + sites) / 2] - first, ' ');
  file.read(first, text.data(), text.size());
  std::string_view rest = text;
  for (std::size_t i = 0; i < sites * data.encoding.site_bytes() / sizeof(double); ++i)
    require(parse_real(take_word(rest), reals[i]), "it changed while it was read");
}

void move_planes(const LinkPiece& piece, const Field<double>& links,
                 const std::vector<std::int32_t>& places, const MoveSites& move) {
  const Geometry& geometry = links.geometry();
  const Coordinate& extent = geometry.local_size();
  const int plane = extent[0] * extent[1];
  const int run = !places.empty() ? 1 : geometry.ranks()[0] > 1 ? extent[0] : plane;
  for (const auto& [z, t, reals] : piece.planes()) {
    for (int site = 0; site < plane; site += run) {
      const Coordinate x{site % extent[0], site / extent[0], z, t};
      move(places.empty() ? index_of(geometry.origin() + x, geometry.size())
                          : places[index_of(x, extent)],
           run, reals + std::ptrdiff_t{site} * kDimensions * links.shape().reals);
    }
  }
}

/// Copies between a file's row along z and the planes of a field, which for openQCD is paired.
void reorder_row(double* row, const std::vector<double*>& planes, std::ptrdiff_t site, int parity,
                 const LinkData& data, bool to_planes) {
  const std::ptrdiff_t reals = link_shape(data.encoding.colors).reals;
  const bool is_paired = data.order == LinkOrder::openqcd;
  for (std::size_t pair = 0; pair < planes.size(); pair += 2) {
    for (int link = 0; link < 2 * kDimensions; ++link, row += reals) {
      const int mu = ((is_paired ? link / 2 : link) + kTime) % kDimensions;
      const int z = is_paired ? (parity + link + 1) % 2 : link / kDimensions;
      double* own = planes[pair + z] + (site * kDimensions + mu) * reals;
      std::copy_n(to_planes ? row : own, reals, to_planes ? own : row);
    }
  }
}

/// For the orders in which z runs fastest.
void move_slices(const LinkPiece& piece, const Field<double>& links, const LinkData& data,
                 bool is_reading, const MoveSites& move) {
  const Geometry& geometry = links.geometry();
  const Coordinate& extent = geometry.local_size();
  const Coordinate& size = geometry.size();
  std::map<int, std::vector<double*>> slices;
  for (const auto& [z, t, reals] : piece.planes())
    slices.try_emplace(t, extent[2]).first->second[z] = reals;
  const int rows_of_run = geometry.ranks()[2] > 1 ? 1 : extent[1];
  const std::size_t row_reals = std::size_t{kDimensions} * extent[2] * links.shape().reals;
  std::vector<double> run(rows_of_run * row_reals);
  for (const auto& [t, planes] : slices) {
    for (int first = 0; first < extent[0] * extent[1]; first += rows_of_run) {
      const Coordinate x{first / extent[1], first % extent[1], 0, t};
      const Coordinate global = geometry.origin() + x;
      const std::int64_t place = index_of({global[2], global[1], global[0], global[3]},
                                          {size[2], size[1], size[0], size[3]});
      if (is_reading) move(place, std::int64_t{rows_of_run} * extent[2], run.data());
      for (int y = x[1]; y < x[1] + rows_of_run; ++y)
        reorder_row(&run[(y - x[1]) * row_reals], planes, x[0] + extent[0] * y, (x[0] + y + t) % 2,
                    data, is_reading);
      if (!is_reading) move(place, std::int64_t{rows_of_run} * extent[2], run.data());
    }
  }
}

}  // namespace

GaugeField field_for_file(const Communicator& communicator, const Coordinate& size, int colors,
                          const GeometryOptions& options) {
  check_lattice_size(size);
  // On several ranks the checks take a padded copy.
  const double needed = static_cast<double>(volume_of(size)) * kDimensions *
                        link_shape(colors).reals * sizeof(double) *
                        (communicator.size() > 1 ? 2 : 1) / communicator.size();
  const double available = available_memory(communicator);
  require(needed <= available,
          "a lattice of {} needs {:.3g} GB on each rank, and {:.3g} GB are free; use more ranks",
          size, needed / 1e9, available / 1e9);
  return {{communicator, size, options}, colors};
}

Checksum read_links(const GaugeField& gauge, const std::filesystem::path& path,
                    const LinkData& data) {
  const Field<double>& links = gauge.links();
  const Communicator& ranks = gauge.geometry().communicator();
  LinkPiece piece(links, data.order != LinkOrder::ildg);
  ChecksumOfLinks checksum(data.checksum_kind, data.encoding);
  ranks.agree([&] {
    const SharedFile file(path, SharedFile::Mode::read);
    const std::vector<std::int32_t> places = read_places(file, data, gauge.geometry());
    std::vector<char> bytes;
    const MoveSites read = [&](std::int64_t place, std::int64_t sites, double* reals) {
      if (!data.text_offsets.empty()) return read_text(reals, file, data, place, sites);
      bytes.resize(sites * data.encoding.site_bytes());
      file.read(data.offset + place * data.encoding.site_bytes(), bytes.data(), bytes.size());
      checksum.add(bytes.data(), place, sites);
      decode_sites(reals, bytes.data(), sites, data.encoding);
    };
    while (piece.next()) {
      data.order != LinkOrder::ildg ? move_slices(piece, links, data, true, read)
                                    : move_planes(piece, links, places, read);
      piece.to_device();
    }
  });
  if (data.order == LinkOrder::openqcd) unpair(links);
  return checksum.total(ranks);
}

Checksum write_links(const StagedFile& staged, const GaugeField& gauge, const LinkData& data) {
  const Field<double> links =
      data.order == LinkOrder::openqcd ? paired_copy(gauge.links()) : gauge.links();
  const Communicator& ranks = gauge.geometry().communicator();
  LinkPiece piece(links, data.order != LinkOrder::ildg);
  ChecksumOfLinks checksum(data.checksum_kind, data.encoding);
  staged.write_on(ranks.rank(), [&](const std::filesystem::path& temporary) {
    const SharedFile file(temporary, SharedFile::Mode::update);
    std::vector<char> bytes;
    const MoveSites write = [&](std::int64_t place, std::int64_t sites, const double* reals) {
      bytes.resize(sites * data.encoding.site_bytes());
      encode_sites(bytes.data(), reals, sites, data.encoding);
      checksum.add(bytes.data(), place, sites);
      file.write(data.offset + place * data.encoding.site_bytes(), bytes.data(), bytes.size());
    };
    while (piece.next()) {
      piece.from_device();
      data.order != LinkOrder::ildg ? move_slices(piece, links, data, false, write)
                                    : move_planes(piece, links, {}, write);
    }
    file.sync();
  });
  return checksum.total(ranks);
}

}  // namespace latko::detail
