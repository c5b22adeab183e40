// What rank 0 and the groups of ranks tell each other.
#pragma once

#include <nlohmann/json.hpp>

#include <latko/core/detail/runtime/broadcast_text.hpp>
#include <latko/ensemble/ensemble.hpp>

namespace latko {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Observable, values, shape, is_complex)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ConfigurationRecord, plaquette, link_trace, stamp, metadata)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EnsembleFailure, configuration, why, is_unconverged)

namespace detail {

/// A configuration that must be read.
struct Task {
  std::string name;
  std::vector<int> measurements;
  bool is_known = false;  ///< if so, `record` is what the results say of it
  ConfigurationRecord record = {};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Task, name, measurements, is_known, record)

/// With a size of zero, it stands for a lattice that is not yet known.
struct LatticeKind {
  std::array<int, kDimensions> size{};
  std::string group;
  bool is_open = false;

  LatticeKind() = default;
  LatticeKind(const Coordinate& x, std::string word, bool has_ends)
      : size{x[0], x[1], x[2], x[3]}, group(std::move(word)), is_open(has_ends) {}

  bool is_known() const { return size[0] != 0; }
  Coordinate extents() const { return {size[0], size[1], size[2], size[3]}; }
  GaugeKind kind() const {
    return {Group::named(group), is_open ? TimeBoundary::open : TimeBoundary::periodic};
  }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LatticeKind, size, group, is_open)

/// What came of a task. Its lattice is unknown if the file could not be used.
struct Finding {
  LatticeKind lattice;
  ConfigurationRecord record;
  std::map<std::string, Observables> found;
  std::vector<EnsembleFailure> failures;
  std::vector<std::string> warnings;
  bool is_other_field = false;  ///< than the one that has results under its name
  std::string fatal;            ///< an error that the other configurations would have too
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, lattice, record, found, failures, warnings,
                                   is_other_field, fatal)

/// The value of rank `root`. Collective.
template <class Value>
Value broadcast_value(const Communicator& ranks, const Value& value, int root) {
  std::string bytes;
  if (ranks.rank() == root) nlohmann::json::to_cbor(nlohmann::json(value), bytes);
  return nlohmann::json::from_cbor(broadcast_text(ranks, std::move(bytes), root)).get<Value>();
}

}  // namespace detail
}  // namespace latko
