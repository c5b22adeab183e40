// What a solve can be given of an operator's low modes: a multigrid set-up, or eigenvectors.

#include <latko/solvers/eigenvector_file.hpp>

#include "objects.hpp"

namespace latko::python {
namespace {

void bind_multigrid(nb::module_& module) {
  record<MultigridLevel>(module, "MultigridLevel",
                         "A coarse level, and how it comes from the one above.")
      .def_ro("size", &MultigridLevel::size)
      .def_ro("aggregate", &MultigridLevel::aggregate)
      .def_ro("null_vectors", &MultigridLevel::null_vectors);
  const MultigridOptions usual;
  record<HeldMultigrid>(module, "Multigrid",
                        "A set-up for Wilson and clover fermions. Solves of other masses can share "
                        "it, and bring it up to date.")
      .def(
          "__init__",
          [](HeldMultigrid* self, const HeldDirac& dirac, const std::optional<Path>& path,
             int levels, const std::vector<Coordinate>& aggregates,
             const std::vector<int>& null_vectors, int smoothing_steps, int setup_rounds,
             double coarse_tolerance) {
            const MultigridOptions options{levels,          aggregates,   null_vectors,
                                           smoothing_steps, setup_rounds, coarse_tolerance};
            new (self) HeldMultigrid(path ? read_multigrid(*path, *dirac->op, options)
                                          : std::make_shared<Multigrid>(*dirac->op, options));
          },
          "dirac"_a, nb::kw_only(), "path"_a = nb::none(), "levels"_a = usual.levels,
          "aggregates"_a = nb::tuple(), "null_vectors"_a = nb::tuple(),
          "smoothing_steps"_a = usual.smoothing_steps, "setup_rounds"_a = usual.setup_rounds,
          "coarse_tolerance"_a = usual.coarse_tolerance, Guarded(),
          "Finds the null vectors, or reads them from `path`. Whatever is zero or empty is chosen "
          "from the lattice.")
      .def_prop_ro(
          "levels", [](const HeldMultigrid& self) { return (*self)->levels(); }, "The coarse ones.")
      .def(
          "update",
          [](const HeldMultigrid& self, const HeldDirac& dirac, int rounds) {
            (*self)->update(*dirac->op, rounds);
            (*self)->release_work_fields();
          },
          "dirac"_a, "rounds"_a = 0, Guarded(),
          "Follows another operator, and improves the null vectors by so many rounds.")
      .def(
          "write",
          [](const HeldMultigrid& self, const Path& path, const HeldDirac& dirac) {
            write_multigrid(path, **self, *dirac->op);
          },
          "path"_a, "dirac"_a, Guarded(),
          "Stores the null vectors, with a fingerprint of the operator's links.");
}

}  // namespace

void bind_low_modes(nb::module_& module) {
  bind_multigrid(module);
  record<HeldModes>(
      module, "LowModes",
      "The lowest eigenpairs of M M† for the Schur form M, or of M itself if that is positive.")
      .def_prop_ro(
          "values", [](const HeldModes& self) { return self->values; }, "In rising order.")
      .def_prop_ro(
          "vectors",
          [](const HeldModes& self) { return guarded([&] { return HeldField({self->vectors}); }); },
          "On the odd sites, so their x index is x / 2.")
      .def(
          "write", [](const HeldModes& self, const Path& path) { write_low_modes(path, *self); },
          "path"_a, Guarded(), "Stores them as HDF5.");
  const LanczosOptions usual;
  module.def(
      "low_modes",
      [](const HeldDirac& dirac, int count, double tolerance, int max_restarts) {
        return HeldModes(low_modes(*dirac->op, {count, tolerance, max_restarts}));
      },
      "dirac"_a, "count"_a, nb::kw_only(), "tolerance"_a = usual.tolerance,
      "max_restarts"_a = usual.max_restarts, Guarded(),
      "Finds them by Lanczos's method, for a solve's `deflation`.");
  module.def(
      "read_low_modes",
      [](const Path& path, const HeldDirac& dirac, int count) {
        return HeldModes(read_low_modes(path, *dirac->op, count));
      },
      "path"_a, "dirac"_a, "count"_a = 0, Guarded(),
      "Reads the first `count`, or all, and refuses those of another operator.");
}

}  // namespace latko::python
