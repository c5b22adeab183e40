#include "nersc.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <vector>

#include <latko/core/host_copy.hpp>
#include <latko/io/detail/staged_file.hpp>
#include <latko/io/plaquette.hpp>

#include "link_checks.hpp"
#include "nersc_header.hpp"

namespace latko::detail {
namespace {

constexpr bool kHostIsBigEndian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

// Some codes print only six digits.
constexpr double kPlaquetteTolerance = 1e-5;

using Words = std::vector<std::uint32_t>;

/// Calls `action(local index, global index, sites)` for each run of this rank's sites in the file.
template <class Action>
void for_each_run(const Geometry& geometry, const Action& action) {
  // Sites are consecutive in the file up to the first dimension that ranks share.
  std::int64_t run = 1;
  for (int mu = 0; mu < kDimensions; ++mu) {
    run *= geometry.local_size()[mu];
    if (geometry.ranks()[mu] > 1) break;
  }
  for (std::int64_t site = 0; site < geometry.local_volume(); site += run)
    action(
        site,
        index_of(geometry.origin() + coordinate_of(site, geometry.local_size()), geometry.size()),
        run);
}

/// This rank's sites, as the file stores them.
Words read_block(InputFile& file, const NerscHeader& header, const Geometry& geometry) {
  const std::size_t site_words = header.bytes_per_site() / sizeof(std::uint32_t);
  Words words(geometry.local_volume() * site_words);
  for_each_run(geometry, [&](std::int64_t local, std::int64_t global, std::int64_t sites) {
    file.read(header.data_offset + global * header.bytes_per_site(), &words[local * site_words],
              sites * header.bytes_per_site());
  });
  return words;
}

std::uint32_t checksum(const Words& words, bool swapped, const Communicator& communicator) {
  std::uint32_t sum = 0;
  for (const std::uint32_t word : words) sum += swapped ? __builtin_bswap32(word) : word;
  return static_cast<std::uint32_t>(communicator.sum(std::uint64_t{sum}));
}

template <class Real>
double decode(const std::uint32_t* stored, bool swapped) {
  unsigned char bytes[sizeof(Real)];
  std::memcpy(bytes, stored, sizeof bytes);
  if (swapped) std::reverse(bytes, bytes + sizeof bytes);
  Real value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <int N>
std::vector<double> decode_links(const Words& words, const NerscHeader& header, bool swapped) {
  using Link = ColorMatrix<double, N>;
  const int stored_reals = 2 * N * header.stored_rows;
  const int words_per_real = header.bytes_per_real / 4;
  std::vector<double> reals;
  reals.reserve(words.size() / words_per_real / stored_reals * kRealsOf<Link>);
  for (const std::uint32_t* next = words.data(); next != words.data() + words.size();) {
    Link u{};
    for (int i = 0; i < stored_reals; ++i, next += words_per_real) {
      real_at(u, i) =
          words_per_real == 1 ? decode<float>(next, swapped) : decode<double>(next, swapped);
    }
    if (header.stored_rows < N) u[N - 1] = last_row(u);
    for (int i = 0; i < kRealsOf<Link>; ++i) reals.push_back(real_at(u, i));
  }
  return reals;
}

/// The byte orders that the header and the checksum leave open, as whether bytes must be swapped.
std::vector<bool> possible_orders(const Words& words, const NerscHeader& header,
                                  const Communicator& communicator) {
  std::vector<bool> orders;
  std::uint32_t sum = 0;
  for (const bool big_endian : {false, true}) {
    if (header.big_endian && *header.big_endian != big_endian) continue;
    const bool swapped = big_endian != kHostIsBigEndian;
    sum = checksum(words, swapped, communicator);
    if (!header.checksum || sum == *header.checksum) orders.push_back(swapped);
  }
  require(!orders.empty(), "it is damaged: the checksum of its data is ", std::hex, sum,
          ", but its header says ", header.checksum.value_or(0), "; copy the file again");
  return orders;
}

}  // namespace

GaugeFile read_nersc(InputFile& file, const Communicator& communicator,
                     const GeometryOptions& options) {
  NerscHeader header;
  communicator.agree([&] {
    header = parse_nersc_header(file.start(kLongestNerscHeader));
    const std::uint64_t needed = volume_of(header.size) * header.bytes_per_site();
    require(file.size() - header.data_offset >= needed, "it is truncated: a lattice of ",
            header.size, " needs ", needed, " bytes of links, but it has ",
            file.size() - header.data_offset, "; copy the file again");
  });
  const Geometry geometry(communicator, header.size, options);
  const GaugeField gauge(geometry, header.colors);
  Words words;
  communicator.agree([&] { words = read_block(file, header, geometry); });

  double distance = 0;
  for (const bool swapped : possible_orders(words, header, communicator)) {
    std::vector<double> reals;
    communicator.agree([&] {
      reals = with_colors(header.colors,
                          [&](auto n) { return decode_links<n>(words, header, swapped); });
    });
    copy_from_host(gauge.links(), reals);
    distance = distance_from_group(gauge);
    if (distance < kLargestDistanceFromGroup) break;
  }
  check_distance(distance, header.colors);
  if (header.plaquette) {
    const double measured = plaquette(gauge);
    require(std::abs(measured - *header.plaquette) < kPlaquetteTolerance,
            "its links have the plaquette ", measured, ", but its header says ", *header.plaquette,
            "; check DIMENSION_1 to DIMENSION_4 and PLAQUETTE there");
  }
  return {gauge, "nersc", header.checksum.has_value()};
}

void write_nersc(const std::filesystem::path& path, const GaugeField& gauge) {
  const Geometry& geometry = gauge.geometry();
  const Communicator& ranks = geometry.communicator();
  const StagedFile staged(path, ranks);
  const std::vector<double> reals = copy_to_host(gauge.links());
  Words words(2 * reals.size());
  std::memcpy(words.data(), reals.data(), reals.size() * sizeof(double));
  const int n = gauge.colors();
  std::string header = concat("BEGIN_HEADER\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU", n, "_GAUGE_", n,
                              'x', n, "\nSTORAGE_FORMAT = 1.0\n");
  for (int mu = 0; mu < kDimensions; ++mu)
    header += concat("DIMENSION_", mu + 1, " = ", geometry.size()[mu], "\nBOUNDARY_", mu + 1,
                     " = PERIODIC\n");
  const double mean_trace = link_trace(gauge);
  const double mean_plaquette = plaquette(gauge);
  header +=
      concat(std::setprecision(15), "LINK_TRACE = ", mean_trace, "\nPLAQUETTE = ", mean_plaquette,
             "\nCHECKSUM = ", std::hex, checksum(words, false, ranks),
             "\nSEQUENCE_NUMBER = 0\nCREATOR = latko\nFLOATING_POINT = IEEE64BIG\nEND_HEADER\n");

  auto* bytes = reinterpret_cast<char*>(words.data());
  for (std::size_t i = 0; !kHostIsBigEndian && i < reals.size(); ++i)
    std::reverse(bytes + i * sizeof(double), bytes + (i + 1) * sizeof(double));
  const auto site_bytes =
      static_cast<std::int64_t>(sizeof(double)) * kDimensions * gauge.links().shape().reals;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    staged.write_on(rank, [&](const std::filesystem::path& temporary) {
      std::fstream file(temporary, std::ios::in | std::ios::out | std::ios::binary);
      if (rank == 0) file << header;
      for_each_run(geometry, [&](std::int64_t local, std::int64_t global, std::int64_t sites) {
        file.seekp(static_cast<std::int64_t>(header.size()) + global * site_bytes);
        file.write(bytes + local * site_bytes, sites * site_bytes);
      });
      StagedFile::close(file);
    });
  }
  staged.commit();
}

}  // namespace latko::detail
