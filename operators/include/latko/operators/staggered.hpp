#pragma once

#include <latko/operators/even_odd_operator.hpp>
#include <latko/operators/staggered/staggered_hop.hpp>

namespace latko {

struct StaggeredParameters {
  double mass = 0;
  HopOptions hop = {};
};

/// The staggered operator 2 m + D of SU(3), with D as in staggered_hop.hpp. Its Schur form is
/// 4 m² − D², which is positive and acts on either checkerboard. Eliminating the even sites needs a
/// mass other than zero.
///
/// Changes to the links reach the operator only through `update`.
class Staggered : public MultiMassOperator {
 public:
  /// The naive action.
  Staggered(const GaugeField& gauge, const StaggeredParameters& parameters);
  Staggered(const StaggeredLinks& links, const StaggeredParameters& parameters);

  const Geometry& geometry() const override;
  FieldShape shape(int vectors) const override { return staggered_shape(vectors); }
  MixedOperator& schur() override;
  double halo_thickness() const override;

  void apply(const Field<double>& out, const Field<double>& in, Dagger dagger) override;
  void reduce_source(const Field<double>& b) override;
  void reconstruct(const Field<double>& x, const Field<double>& z, const Field<double>& b) override;

  double shift_for(double mass) const override;
  void apply_at(double mass, const Field<double>& out, const Field<double>& in,
                Dagger dagger) override;

  /// Takes new links in place, in every precision.
  void update(const StaggeredLinks& links);
  StaggeredHop<double>& hop();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

struct HisqParameters {
  double mass = 0;
  double naik_epsilon = 0;
  HopOptions hop = {};
};

/// The staggered operator with the links of hisq_links.hpp.
class Hisq : public Staggered {
 public:
  Hisq(const GaugeField& gauge, const HisqParameters& parameters);

  /// Of the projection to U(3); see Unitarizer.
  std::int64_t svd_fallbacks() const { return svd_fallbacks_; }

 private:
  struct Smeared;
  Hisq(const Smeared& smeared, const HisqParameters& parameters);

  std::int64_t svd_fallbacks_;
};

}  // namespace latko
