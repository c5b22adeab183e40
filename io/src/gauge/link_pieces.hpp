// Moves a rank's links between the device and the host in pieces of bounded size.
#pragma once

#include <latko/core/detail/device/transfer.hpp>
#include <latko/core/gauge_field.hpp>

namespace latko::detail {

/// Some x-y planes of a rank's block in host memory, each as [y][x][direction][row][column][part].
class LinkPiece {
 public:
  struct Plane {
    int z;  ///< within the rank's block
    int t;
    double* reals;
  };

  /// With `in_time_slices`, a piece has all planes of its times.
  LinkPiece(const Field<double>& links, bool in_time_slices);

  /// Goes to the next piece, or at first to the first. Returns whether there is one.
  bool next();
  const std::vector<Plane>& planes() const { return planes_; }

  void to_device() const;
  void from_device() const;

 private:
  void reorder(bool to_field) const;
  void cross(Route route) const;

  Field<double> links_;
  // A piece is a range of the planes of a sub-lattice, in all sub-lattices. It then fills whole
  // vectors.
  int most_planes_;
  int first_ = 0;
  int end_ = 0;
  std::vector<Plane> planes_;
  Buffer host_;
  Buffer device_;
};

}  // namespace latko::detail
