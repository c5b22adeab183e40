// The staggered kernels written straight from their formulas, as in plain_operators.hpp.
#pragma once

#include <latko/operators/link_smearing.hpp>
#include <latko/operators/staggered/staggered_hop.hpp>

namespace latko::detail {

/// out = D in, where `in` covers all sites.
void plain_staggered_hop(const Field<double>& out, const Field<double>& in,
                         const StaggeredLinks& links, const BoundaryPhases& boundary);

// These two are slow, so they write only every `stride`-th site of the lattice.

/// Walks each path by itself.
void plain_smearing(const StaggeredLinks& out, const Field<double>& links,
                    const PathCoefficients& coefficients, int stride = 1);

/// Iterates X → (X + X†⁻¹) / 2, which converges to the unitary factor of a regular matrix.
void plain_projection(const Field<double>& out, const Field<double>& links, int stride = 1);

}  // namespace latko::detail
