#include "site_list.hpp"

#include <numeric>

namespace latko::detail {

SiteList::SiteList(const SharedFile& file, const LinkData& data, const Geometry& geometry)
    : file_(file),
      offset_(data.offset),
      site_bytes_(data.encoding.site_bytes()),
      places_(geometry.local_volume(), -1) {
  constexpr std::int64_t kChunk = 1 << 18;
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
        places_[index_of(x, geometry.local_size())] = static_cast<std::int32_t>(first + at / 4);
    }
  }
  require(std::count(places_.begin(), places_.end(), -1) == 0,
          "it is damaged: its list of sites leaves some out");
}

void SiteList::read(const SiteSpan& sites, char* bytes, ChecksumOfLinks& checksum) const {
  // In sites. To read through such a gap takes less time than another call.
  constexpr std::int32_t kWidestGap = 256;
  constexpr std::int32_t kLongestRead = 1 << 14;
  const std::int32_t* places = &places_[sites.first];
  std::vector<std::size_t> order(sites.count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return places[a] < places[b]; });
  std::vector<char> stretch;
  for (auto site = order.begin(); site != order.end();) {
    const std::int32_t first = places[*site];
    auto end = site + 1;
    while (end != order.end() && places[*end] - places[end[-1]] <= kWidestGap &&
           places[*end] - first < kLongestRead)
      ++end;
    stretch.resize((places[end[-1]] - first + 1) * site_bytes_);
    file_.read(offset_ + first * site_bytes_, stretch.data(), stretch.size());
    for (; site != end; ++site) {
      const char* stored = &stretch[(places[*site] - first) * site_bytes_];
      checksum.add(stored, places[*site], 1);
      std::copy_n(stored, site_bytes_, bytes + *site * site_bytes_);
    }
  }
}

}  // namespace latko::detail
