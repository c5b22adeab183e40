#include "link_codec.hpp"

#include <zlib.h>

#include <functional>
#include <utility>

#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/gauge_field.hpp>
#include <latko/core/site_algebra.hpp>

namespace latko::detail {
namespace {

/// Calls `action(Real{}, is_big_endian)` with both known to the compiler, so that loops vectorise.
template <class Action>
void with_reals(const LinkEncoding& encoding, const Action& action) {
  const auto with_order = [&](auto real) {
    encoding.is_big_endian ? action(real, std::true_type{}) : action(real, std::false_type{});
  };
  encoding.bytes_per_real == 4 ? with_order(float{}) : with_order(double{});
}

void decode_reals(double* reals, const char* bytes, std::size_t count,
                  const LinkEncoding& encoding) {
  with_reals(encoding, [&](auto real, auto is_big_endian) {
    for (std::size_t i = 0; i < count; ++i)
      reals[i] = load_bytes<decltype(real)>(bytes + i * sizeof real, is_big_endian);
  });
}

std::uint32_t rotated(std::uint32_t word, std::size_t bits) {
  return bits == 0 ? word : word << bits | word >> (32 - bits);
}

}  // namespace

void decode_sites(double* reals, const char* bytes, std::int64_t sites,
                  const LinkEncoding& encoding) {
  const std::size_t stored = std::size_t{2} * encoding.rows * encoding.colors;
  if (encoding.rows == encoding.colors)
    return decode_reals(reals, bytes, sites * kDimensions * stored, encoding);
  with_colors(encoding.colors, [&](auto n) {
    for (std::int64_t link = 0; link < sites * kDimensions; ++link) {
      ColorMatrix<double, n> u{};
      double* own = reals + link * kRealsOf<decltype(u)>;
      decode_reals(own, bytes + link * stored * encoding.bytes_per_real, stored, encoding);
      if (encoding.is_quaternion) {
        const double row[] = {own[0], own[3], -own[2], own[1]};
        std::copy_n(row, 4, own);
      }
      std::memcpy(&u, own, sizeof u - sizeof u[0]);
      const auto row = last_row(u);
      std::memcpy(own + stored, &row, sizeof row);
    }
  });
}

void encode_sites(char* bytes, const double* reals, std::int64_t sites,
                  const LinkEncoding& encoding) {
  if (encoding.is_quaternion) {
    for (const double* u = reals; u != reals + sites * kDimensions * 8; u += 8) {
      for (const double real : {u[0], u[3], -u[2], u[1]})
        store_bytes(std::exchange(bytes, bytes + sizeof real), real, encoding.is_big_endian);
    }
    return;
  }
  with_reals(encoding, [&](auto real, auto is_big_endian) {
    const std::size_t count = sites * encoding.site_bytes() / sizeof real;
    for (std::size_t i = 0; i < count; ++i)
      store_bytes(bytes + i * sizeof real, static_cast<decltype(real)>(reals[i]), is_big_endian);
  });
}

ChecksumOfLinks::ChecksumOfLinks(ChecksumKind kind, const LinkEncoding& encoding)
    : kind_(kind), encoding_(encoding) {
  if (kind == ChecksumKind::milc) folded_.resize(kPeriod * 4);
  if (kind == ChecksumKind::scidac) folded_.resize(kPeriod * encoding.site_bytes());
}

void ChecksumOfLinks::add(const char* bytes, std::int64_t place, std::int64_t sites) {
  const std::size_t start = place * encoding_.site_bytes();
  const std::size_t length = sites * encoding_.site_bytes();
  if (kind_ == ChecksumKind::hdf5) sum_ += weighted_sum(bytes, start / 8, length / 8);
  if (kind_ == ChecksumKind::nersc) {
    with_reals(encoding_, [&](auto /*real*/, auto is_big_endian) {
      std::uint32_t sum = 0;
      for (std::size_t i = 0; i < length / 4; ++i)
        sum += load_bytes<std::uint32_t>(bytes + 4 * i, is_big_endian);
      sum_ += sum;
    });
  }
  for (std::size_t done = 0; !folded_.empty() && done < length;) {
    const std::size_t first = (start + done) % folded_.size();
    const std::size_t count = std::min(folded_.size() - first, length - done);
    std::transform(bytes + done, bytes + done + count, &folded_[first], &folded_[first],
                   std::bit_xor<>());
    done += count;
  }
  for (std::int64_t site = 0; kind_ == ChecksumKind::scidac && site < sites; ++site)
    has_odd_count_.flip((place + site) % kPeriod);
}

std::uint32_t ChecksumOfLinks::item(std::size_t i) const {
  if (kind_ == ChecksumKind::milc)
    return load_bytes<std::uint32_t>(&folded_[4 * i], encoding_.is_big_endian);
  const std::size_t length = encoding_.site_bytes();
  const auto crc_of = [&](const char* site) {
    return crc32_z(0, reinterpret_cast<const Bytef*>(site), length);
  };
  // Each CRC holds that of a site of zeros as a constant term, and an even number of those cancel.
  return crc_of(&folded_[i * length]) ^
         (has_odd_count_[i] ? 0 : crc_of(std::string(length, '\0').data()));
}

Checksum ChecksumOfLinks::total(const Communicator& communicator) const {
  if (kind_ == ChecksumKind::hdf5) return {communicator.sum(sum_), 0};
  if (kind_ == ChecksumKind::nersc) return {static_cast<std::uint32_t>(communicator.sum(sum_)), 0};
  Checksum sums{};
  if (kind_ == ChecksumKind::none) return sums;
  for (std::size_t i = 0; i < kPeriod; ++i) {
    const std::uint32_t word = item(i);
    sums[0] ^= rotated(word, i % 29);
    sums[1] ^= rotated(word, i % 31);
  }
  check_mpi(
      MPI_Allreduce(MPI_IN_PLACE, sums.data(), 2, MPI_UINT64_T, MPI_BXOR, communicator.handle()),
      "a checksum");
  return sums;
}

}  // namespace latko::detail
