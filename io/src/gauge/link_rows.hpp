// Converts between the runs of a LinkPiece and a file's rows, which run along its fastest axis.
#pragma once

#include "gauge/formats/gauge_header.hpp"
#include "link_pieces.hpp"

namespace latko::detail {

/// With its axes in the order of such a file.
FileBlock block_in_file(const Geometry& geometry, LinkOrder order);

/// Holds one box of whole rows as the file stores it. A box is counted in the file's order, and
/// lies within its run. Only making one is collective.
class LinkRows {
 public:
  LinkRows(const Geometry& geometry, const LinkData& data, std::int64_t most_sites);

  char* bytes() { return bytes_.data(); }

  void decode(const SiteSpan& box, const LinkPiece::Run& run) { convert(box, run, true); }
  void encode(const SiteSpan& box, const LinkPiece::Run& run) { convert(box, run, false); }

 private:
  void convert(const SiteSpan& box, const LinkPiece::Run& run, bool to_run);
  void turn_row(double* row, std::int64_t first, const LinkPiece::Run& run, bool to_run) const;

  Coordinate extent_;
  LinkEncoding encoding_;
  LinkOrder order_;
  std::ptrdiff_t link_reals_;
  std::vector<char> bytes_;
  std::vector<double> turned_;  // the same rows as doubles, if they run along z
};

}  // namespace latko::detail
