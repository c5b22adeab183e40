#include "checksum.hpp"

#include <cstring>

namespace latko::detail {

std::uint64_t weighted_sum(const void* reals, std::uint64_t first, std::uint64_t count) {
  std::uint64_t sum = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(reals) + i * sizeof bits, sizeof bits);
    sum += (2 * (first + i) + 1) * bits;
  }
  return sum;
}

std::uint64_t checksum(const std::vector<double>& block, const Geometry& geometry, Parity parity) {
  const Coordinate extent = as_stored(geometry.local_size(), parity);
  const std::uint64_t per_site = block.size() / volume_of(extent);

  std::uint64_t sum = 0;
  for (std::int64_t site = 0; site < volume_of(extent); ++site) {
    const Coordinate x = as_stored(geometry.origin(), parity) + coordinate_of(site, extent);
    const std::uint64_t first = index_of(x, as_stored(geometry.size(), parity)) * per_site;
    sum += weighted_sum(&block[site * per_site], first, per_site);
  }
  return geometry.communicator().sum(sum);
}

}  // namespace latko::detail
