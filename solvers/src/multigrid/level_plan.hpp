#pragma once

#include <latko/operators/wilson/stencil_operator.hpp>
#include <latko/solvers/multigrid.hpp>

namespace latko::detail {

/// The outer GCR restarts after so many iterations. More take memory, and gain little.
inline constexpr int kMultigridRestart = 4;

/// Throws an InputError that says why, unless multigrid can coarsen this operator.
StencilSchur& coarsenable(MixedOperator& schur);

/// Throws an InputError for values that are impossible on any lattice.
void check_multigrid_options(const MultigridOptions& options);

/// The options with a value in the place of each zero that stands for a fixed default.
MultigridOptions with_defaults(MultigridOptions options);

}  // namespace latko::detail
