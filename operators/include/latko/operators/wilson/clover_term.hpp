// The site-diagonal part of the Wilson-clover operator,
//
//     A(x) = 4 + m − (csw / 2) Σ_{μ<ν} γ_μ γ_ν F_μν(x)        F_μν = (C_μν − C_μν†) / 8,
//
// where C_μν is the sum of the four plaquettes around x. It is a Hermitian block of size n = 2 N
// for each chirality, with the index spin × N + colour. A field holds the two blocks in 2 n² reals,
// each row after row: the complex entries left of the diagonal, then the real one on it.
#pragma once

#include <latko/operators/detail/gauge/clover_leaves.hpp>
#include <latko/operators/wilson/site_diagonal.hpp>
#include <latko/operators/wilson/wilson_parameters.hpp>

namespace latko {

/// Makes the term again and again, with c_f but without a twisted mass, and allocates only on its
/// first call.
class CloverBuilder {
 public:
  CloverBuilder(const Geometry& geometry, Group group, const WilsonParameters& parameters);

  void fill(const Field<double>& clover, const GaugeField& gauge);

 private:
  WilsonParameters parameters_;
  detail::CloverLeaves leaves_;
};

Field<double> make_clover_term(const GaugeField& gauge, double mass, double csw,
                               Representation rep = Representation::fundamental);

/// The inverse on the sites of `clover`. Throws if there is none.
Field<double> invert_clover_term(const Field<double>& clover);

/// The same in an existing field, without the check. Returns Σ log |det A| over those sites.
double invert_clover_term(const Field<double>& inverse, const Field<double>& clover);

/// out = A in on the sites of `out`, which may be `in` itself.
template <class T>
void apply_clover_term(const Field<T>& out, const Field<RealOf<T>>& clover, const Field<T>& in);

/// out = kept × out + weight × A B + shift, on the sites of `out`, for blocks that commute.
void multiply_clover_terms(const Field<double>& out, double kept, double weight,
                           const Field<double>& a, const Field<double>& b, double shift);

/// A + i μ γ5 with its inverse, for a Wilson operator.
std::unique_ptr<SiteDiagonal<double>> make_clover_diagonal(const GaugeField& gauge,
                                                           const WilsonParameters& parameters);

}  // namespace latko
