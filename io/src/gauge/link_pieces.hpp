// Reorders a rank's links for files, and moves them to and from the host in pieces of bounded size.
#pragma once

#include <latko/core/detail/device/transfer.hpp>
#include <latko/core/gauge_field.hpp>

#include "file/file_shares.hpp"

namespace latko::detail {

/// Some x-y planes of a rank's block in host memory, each as [y][x][direction][row][column][part].
class LinkPiece {
 public:
  /// Consecutive planes: some of one time slice, or whole time slices. All ranks have the same.
  struct Run {
    SiteSpan sites;
    double* reals;
  };

  /// With `in_time_slices`, a piece has all planes of its times.
  LinkPiece(const Field<double>& links, bool in_time_slices);

  /// Goes to the next piece, or at first to the first. Returns whether there is one.
  bool next();
  const std::vector<Run>& runs() const { return runs_; }

  void to_device() const;
  void from_device() const;

 private:
  void reorder(bool to_field) const;
  std::size_t bytes() const;

  Field<double> links_;
  // A piece has the same range of planes in every sub-lattice, so that it fills all SIMD lanes.
  int most_planes_;
  int first_ = 0;
  int end_ = 0;
  std::vector<Run> runs_;
  Buffer host_;
  Buffer device_;
};

// openQCD stores only odd sites, with t slowest, then x and y, and z fastest. Each has U_μ(x) and
// U_μ(x − μ) for μ = t, x, y, z. In a *paired* field an odd site has its own links, and the even
// site that shares its z / 2 has the four that arrive at it. A rank then reads only its own part.
Field<double> paired_copy(const Field<double>& links);
void unpair(const Field<double>& links);

}  // namespace latko::detail
