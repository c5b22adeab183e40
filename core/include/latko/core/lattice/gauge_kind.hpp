#pragma once

#include <latko/core/lattice/groups.hpp>

namespace latko {

/// With open boundaries the lattice ends at its first and its last time slice, as in openQCD. The
/// time links of the last slice do not exist, and are stored as zero matrices.
enum class TimeBoundary { periodic, open };

/// What sort of gauge field it is, apart from its lattice. A number N stands for periodic SU(N).
struct GaugeKind {
  Group group;
  TimeBoundary boundary;

  GaugeKind(Group gauge_group, TimeBoundary in_time = TimeBoundary::periodic)
      : group(gauge_group), boundary(in_time) {}
  GaugeKind(int colors) : GaugeKind(Group(colors)) {}

  bool is_open() const { return boundary == TimeBoundary::open; }
  /// As "SU(3)" or "open Sp(4)".
  std::string name() const { return (is_open() ? "open " : "") + std::string(group.name()); }

  bool operator==(const GaugeKind& other) const {
    return group == other.group && boundary == other.boundary;
  }
  bool operator!=(const GaugeKind& other) const { return !(*this == other); }
};

}  // namespace latko
