#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <latko/comms/padded_field.hpp>
#include <latko/core/detail/lattice/scratch.hpp>
#include <latko/operators/force_target.hpp>

namespace latko::detail {

/// Lets kernels that gather from nearby sites run on padded copies, and takes their results back.
/// On a geometry without halos it copies nothing. It allocates only when it meets a new shape.
class GhostPadding {
 public:
  GhostPadding(const Geometry& geometry, int depth);

  /// That of the padded copies.
  const Geometry& geometry() const { return padded_; }

  /// A padded copy, which is good until the slot is used again.
  Field<double> pad(std::size_t slot, const Field<double>& field);

  /// `kernel` fills a padded field, whose interior becomes `out`. Slot 0 must have been used.
  void compute(const Field<double>& out, const std::function<void(const Field<double>&)>& kernel);

  /// `kernels` add to a padded target, whose interior goes to `target`.
  void collect(const ForceTarget& target, const std::function<void(const ForceTarget&)>& kernels);

 private:
  bool has_padding() const { return !(padding_ == Coordinate{}); }

  Geometry inner_;
  int depth_;
  Coordinate padding_;
  Geometry padded_;
  std::vector<std::optional<PaddedField>> slots_;
  Scratch<double> result_;
  Scratch<double> padded_derivative_;
  Scratch<double> derivative_;
};

}  // namespace latko::detail
