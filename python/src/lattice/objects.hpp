// What the objects of the lattice half stand for. Python cannot change a field, so they may share
// their data.
#pragma once

#include <latko/hmc/run.hpp>
#include <latko/operators/measure/diluted_source.hpp>
#include <latko/solvers/solve.hpp>

#include "binding.hpp"

namespace latko::python {

/// Where the quarks of a source, or of its solutions, began.
struct Origin {
  SourceKind kind = SourceKind::point;
  std::optional<Coordinate> position = std::nullopt;  ///< an array or a file does not tell
};

struct FieldSet {
  Field<double> field;
  Origin origin = {};
  bool is_links = false;
};

struct Dirac {
  Action action;
  Group group;
  std::unique_ptr<EvenOddOperator> op;
};

using HeldGeometry = Held<Geometry>;
using HeldGauge = Held<Configuration>;
using HeldField = Held<FieldSet>;
using HeldDirac = Held<Dirac>;
using HeldMultigrid = Held<std::shared_ptr<Multigrid>>;
using HeldModes = Held<Eigenpairs>;

/// The keys of an action that are given as keywords. It needs the GIL.
ActionValues action_values(const nb::kwargs& keys);

/// A field of zeros with the shape and the origin of another.
inline HeldField field_like(const FieldSet& model) {
  return HeldField({{model.field.geometry(), model.field.shape()}, model.origin, model.is_links});
}

inline HeldField copy_of(const FieldSet& model) {
  return HeldField({latko::copy_of<double>(model.field), model.origin, model.is_links});
}

}  // namespace latko::python
