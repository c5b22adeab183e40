// Links as files store them, and the checksums over those bytes.
#pragma once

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
  ChecksumOfLinks(ChecksumKind kind, const LinkEncoding& encoding)
      : kind_(kind), encoding_(encoding) {}

  /// `place` counts the sites before these in the file.
  void add(const char* bytes, std::int64_t place, std::int64_t sites);
  /// Collective.
  Checksum total(const Communicator& communicator) const;

 private:
  // MILC and SciDAC rotate item i by i mod 29 and by i mod 31. Items that are rotated alike are
  // combined first.
  static constexpr std::size_t kPeriod = std::size_t{29} * 31;

  ChecksumKind kind_;
  LinkEncoding encoding_;
  std::uint64_t sum_ = 0;
  std::array<std::uint32_t, kPeriod> items_{};
};

}  // namespace latko::detail
