// Two-point functions of propagators. A propagator is the set of solutions for one source with
// each spin and colour, in the order of propagator.hpp.
#pragma once

#include <array>

#include <latko/core/vector_ops.hpp>
#include <latko/operators/hop/hop_options.hpp>
#include <latko/operators/measure/hadrons.hpp>

namespace latko {

/// In units of 2π / L.
using Momentum = std::array<int, 3>;

/// For each momentum, with x and t counted from the source:
///
///     C(t) = Σ_x exp(−i p·x) tr[ γ5 Γ_sink S(x) Γ_source† γ5 S'(x)† ]
///
/// S is the quark's propagator and S' the antiquark's, with the same boundary phases. Staggered
/// ones give the local meson Γ⊗Γ. Its trace is tr[S S'†], times (−1)^x_μ for each γ_μ that
/// anticommutes with γ5 Γ.
std::vector<ComplexScalars> meson_correlators(const Field<double>& quark,
                                              const Field<double>& antiquark, const Meson& meson,
                                              const std::vector<Momentum>& momenta = {Momentum{}},
                                              const Coordinate& source = {});

/// For fundamental SU(3) quarks of one mass, with t counted from the source. S^ai is the spin
/// matrix from colour i to a, T = (1 + γt) / 2, and Q = (Γ S Γ†)ᵀ is transposed in spin:
///
///     C(t) = Σ_x ε_abc ε_ijk [ direct tr(T S^ai) tr(Q^ck S^bj) + exchange tr(T S^ai Q^ck S^bj) ]
///
/// The times that lie across the lattice's edge take the quarks' boundary phases.
ComplexScalars baryon_correlator(const Field<double>& quark, const Baryon& baryon,
                                 const Coordinate& source = {},
                                 const BoundaryPhases& boundary = kAntiperiodicTime);

/// Σ |P+ ψ_{Ls/2−1} + P− ψ_{Ls/2}|² over space and vectors, for five-dimensional solutions with an
/// even Ls. Like `pion_correlator`, it has the lattice's own times.
Scalars midpoint_correlator(const Field<double>& solutions);

/// Re(η† x) / volume for each vector. For noise η and D x = η, it estimates tr D⁻¹ / volume.
Scalars condensate_samples(const Field<double>& noise, const Field<double>& solutions);

/// A correlator on the lattice's own times, counted from `source_time` instead.
Scalars counted_from(int source_time, Scalars correlator);

}  // namespace latko
