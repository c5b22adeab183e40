// Links as files store them, and the checksums over those bytes.
#pragma once

#include <bitset>

#include <latko/core/communicator.hpp>

#include "gauge/formats/gauge_header.hpp"

namespace latko::detail {

/// To whole matrices of doubles.
void decode_sites(double* reals, const char* bytes, std::int64_t sites,
                  const LinkEncoding& encoding);
/// For an encoding of whole matrices or of quaternions.
void encode_sites(char* bytes, const double* reals, std::int64_t sites,
                  const LinkEncoding& encoding);

/// Takes the sites in any order, and on any rank.
class ChecksumOfLinks {
 public:
  ChecksumOfLinks(ChecksumKind kind, const LinkEncoding& encoding);

  /// `place` counts the sites before these in the file.
  void add(const char* bytes, std::int64_t place, std::int64_t sites);
  /// Collective.
  Checksum total(const Communicator& communicator) const;

 private:
  // MILC and SciDAC rotate item i by i mod 29 and by i mod 31, and combine all by XOR. An item is a
  // word, or the CRC of a site. Both are affine in the bytes, so the bytes of items that are
  // rotated alike are combined first, and only so many CRCs are taken.
  static constexpr std::size_t kPeriod = std::size_t{29} * 31;

  std::uint32_t item(std::size_t i) const;

  ChecksumKind kind_;
  LinkEncoding encoding_;
  std::uint64_t sum_ = 0;
  std::vector<char> folded_;
  std::bitset<kPeriod> has_odd_count_;  // of sites
};

}  // namespace latko::detail
