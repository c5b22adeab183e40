#pragma once

#include "cases/block_problem.hpp"

namespace latko::detail {

/// The time that Kokkos Kernels' SpGEMM takes for the product of the factors, element by element,
/// on one rank. Throws if its result is wrong. It exists if LATKO_HAS_KOKKOS_KERNELS is defined.
double time_spgemm(const BlockProblem& problem);

}  // namespace latko::detail
