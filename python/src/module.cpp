#include <latko/core/config.hpp>

#include "binding.hpp"

NB_MODULE(_core, module) {
  using namespace latko::python;
  module.doc() = "The compiled part of latko. The package itself has all its public names.";
  module.attr("version") = latko::kVersion;
  module.attr("backend") = latko::kBackend;
  bind_calls();
  for (const auto bind :
       {bind_ranks, bind_profiles, bind_gauge_fields, bind_fields, bind_gauge_observables,
        bind_dirac, bind_low_modes, bind_solves, bind_hadrons, bind_actions, bind_statistics,
        bind_runs, bind_matrices, bind_matrix_functions})
    bind(module);
}
