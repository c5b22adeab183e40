// MILC's files may hold their sites in any order, which a list before the links gives.
#pragma once

#include <latko/core/geometry.hpp>

#include "file/file_shares.hpp"
#include "file/shared_file.hpp"
#include "link_codec.hpp"

namespace latko::detail {

/// Where this rank's sites lie in such a file. Nothing here is collective.
class SiteList {
 public:
  SiteList(const SharedFile& file, const LinkData& data, const Geometry& geometry);

  /// Reads sites of the block, with one call for those that lie near each other in the file.
  void read(const SiteSpan& sites, char* bytes, ChecksumOfLinks& checksum) const;

 private:
  const SharedFile& file_;
  std::uint64_t offset_;
  std::size_t site_bytes_;
  std::vector<std::int32_t> places_;
};

}  // namespace latko::detail
