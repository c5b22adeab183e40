#pragma once

#include <memory>
#include <vector>

#include <latko/core/gauge_field.hpp>

namespace latko {

/// Regroups the ranks of a geometry into sub-grids that each hold the whole lattice, so that each
/// can work on its own vectors with larger blocks and fewer halos. Fields of any shape, in double
/// or single precision, move from device buffer to device buffer.
///
/// Copies are cheap, and share the communicator, plans and buffers. Every function is collective
/// over the full geometry.
class SplitGrid {
 public:
  /// Makes as many sub-grids as the product of `split`, which must divide the number of ranks. If
  /// `split` divides the process grid, a sub-grid's own is the quotient, else that of least
  /// surface.
  SplitGrid(const Geometry& full, const Coordinate& split);

  int count() const;
  /// This rank's sub-grid, and the lattice on it.
  int index() const;
  const Geometry& geometry() const;

  /// A sub-grid's share of a set: sub-grid g takes up to this many vectors, from g times as many
  /// on.
  int share(int vectors) const { return (vectors + count() - 1) / count(); }

  /// Deals out the vectors of `full`. `part` has `share` vectors; those left over become zero.
  template <class T>
  void split(const Field<T>& part, const Field<T>& full) const;

  /// The reverse of `split`.
  template <class T>
  void join(const Field<T>& full, const Field<T>& part) const;

  /// Gives every sub-grid all of a field, as links and clover terms need.
  template <class T>
  Field<T> replicate(const Field<T>& full) const;
  GaugeField replicate(const GaugeField& full) const;

 private:
  struct Plan;
  std::shared_ptr<Plan> plan_;
};

/// One split for each number of sub-grids from 2 to `most` that the geometry allows: the one whose
/// sub-grids have the least surface.
std::vector<Coordinate> possible_splits(const Geometry& full, int most);

}  // namespace latko
