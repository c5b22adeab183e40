#pragma once

#include <latko/core/detail/lattice/site_layout.hpp>

namespace latko::detail {

/// The sites that a kernel runs over, and how many members it treats on each.
struct SiteRange {
  const int* list = nullptr;  // checkerboard indices in device memory, or null for all in order
  int cells;                  // of one parity
  int first_parity;
  int parities;
  int members;
  int lanes;
  int parity_stride;
  // For a stencil: the range is this many equal time slices, and it reads this much on each cell.
  int time_slices = 1;
  double input_bytes = 0;

  SiteRange(const SiteLayout& layout, Parity parity, int member_count = 1)
      : cells(layout.cells),
        first_parity(parity == Parity::odd ? 1 : 0),
        parities(parity == Parity::all ? 2 : 1),
        members(member_count),
        lanes(layout.lanes),
        parity_stride(layout.parity_stride) {}

  SiteRange only(const int* indices, int count) const {
    SiteRange part = *this;
    part.list = indices;
    part.cells = count;
    return part;
  }

  int tiles() const { return (cells + kTileCells - 1) / kTileCells; }

  template <class V>
  int parts() const {
    return (lanes + kWidthOf<V> - 1) / kWidthOf<V>;
  }

  /// The number of partial sums that a kernel with lane type V leaves for each member.
  template <class V>
  int slots() const {
    return parities * tiles() * parts<V>();
  }

  double sites() const { return static_cast<double>(parities) * cells * lanes; }
};

/// What one call of a site kernel works on.
struct Work {
  Site site;
  int member;
  int position;  // in the range's list
};

}  // namespace latko::detail
