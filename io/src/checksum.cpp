#include "checksum.hpp"

#include <cstring>

namespace latko::detail {

std::uint64_t checksum(const std::vector<double>& block, const Geometry& geometry, Parity parity) {
  const Coordinate extent = as_stored(geometry.local_size(), parity);
  const std::uint64_t per_site = block.size() / volume_of(extent);
  const double* value = block.data();
  std::uint64_t sum = 0;
  for (std::int64_t site = 0; site < volume_of(extent); ++site) {
    const Coordinate x = as_stored(geometry.origin(), parity) + coordinate_of(site, extent);
    const std::uint64_t first = index_of(x, as_stored(geometry.size(), parity)) * per_site;
    for (std::uint64_t k = first; k < first + per_site; ++k) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, value++, sizeof bits);
      sum += (2 * k + 1) * bits;
    }
  }
  return geometry.communicator().sum(sum);
}

}  // namespace latko::detail
