// The passes of link smearing. Input 0 is the links U, and input 1 the previous pass's output.
#pragma once

#include <latko/operators/detail/gauge/staple_pass.hpp>
#include <latko/operators/link_smearing.hpp>

namespace latko::detail {

/// C_μ = Σ_ν S_ν U_μ, with μ and ν among the first `axes` axes.
StaplePass plaquette_pass(int axes = kDimensions);

/// A_μσ = c5 U_μ + c7 S_σ U_μ
StaplePass inner_pass(const PathCoefficients& c);

/// B_μν = c3 U_μ + cL S_ν U_μ + S_ρ A_μσ + S_σ A_μρ, where S_ν U_μ is recovered from A_μν.
StaplePass middle_pass(const PathCoefficients& c);

/// F_μ = (c1 − 6 cL) U_μ + Σ_ν S_ν B_μν
StaplePass outer_pass(const PathCoefficients& c);

}  // namespace latko::detail
