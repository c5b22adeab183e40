#include "nersc.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include <latko/core/host_copy.hpp>
#include <latko/io/plaquette.hpp>

#include "nersc_header.hpp"

namespace latko::detail {
namespace {

constexpr bool kHostIsBigEndian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

// Single-precision links are unitary to about 1e-6, and some codes print only six digits.
constexpr double kLargestDistanceFromGroup = 1e-3;
constexpr double kPlaquetteTolerance = 1e-5;

using Words = std::vector<std::uint32_t>;

/// This rank's sites, as the file stores them.
Words read_block(InputFile& file, const NerscHeader& header, const Geometry& geometry) {
  // Sites are consecutive in the file up to the first dimension that ranks share.
  std::int64_t run = 1;
  for (int mu = 0; mu < kDimensions; ++mu) {
    run *= geometry.local_size()[mu];
    if (geometry.ranks()[mu] > 1) break;
  }
  const std::size_t site_words = header.bytes_per_site() / sizeof(std::uint32_t);
  Words words(geometry.local_volume() * site_words);
  for (std::int64_t site = 0; site < geometry.local_volume(); site += run) {
    const Coordinate x = geometry.origin() + coordinate_of(site, geometry.local_size());
    file.read(header.data_offset + index_of(x, geometry.size()) * header.bytes_per_site(),
              &words[site * site_words], run * header.bytes_per_site());
  }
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
  require(std::isfinite(distance), "it is damaged: some links are not finite numbers");
  require(distance < kLargestDistanceFromGroup, "it is damaged: its links are off SU(",
          header.colors, ") by ", distance);
  if (header.plaquette) {
    const double measured = plaquette(gauge);
    require(std::abs(measured - *header.plaquette) < kPlaquetteTolerance,
            "its links have the plaquette ", measured, ", but its header says ", *header.plaquette,
            "; check DIMENSION_1 to DIMENSION_4 and PLAQUETTE there");
  }
  return {gauge, "nersc", header.checksum.has_value()};
}

}  // namespace latko::detail
