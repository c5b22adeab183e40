// The prolongator P has an orthonormal basis of the null vectors on each chirality of each
// aggregate. So it commutes with γ5, the restrictor is R = P†, and the coarse operator is R D P.
#pragma once

#include <optional>

#include <latko/solvers/detail/coarse/aggregates.hpp>
#include <latko/solvers/detail/coarse/coarse_operator.hpp>

namespace latko::detail {

class Transfer {
 public:
  /// `build` takes this many vectors at once. More would take memory, and share few more loads.
  static constexpr int kBatch = 6;

  /// Refers to the coarse lattices.
  Transfer(const LevelLattice& fine, const CoarseLattice& coarse);

  /// Makes P, and the coarse operator of `d`. The null vectors lie on the sites of the Schur form.
  void build(CoarseOperator& coarse, StencilOperator<float>& d, const Field<float>& null_vectors);

  /// coarse = R fine. A vector on the odd sites counts as zero on the others.
  void restrict_to(const Field<float>& coarse, const Field<float>& fine);
  /// fine = P coarse, on the sites of `fine`.
  void prolong(const Field<float>& fine, const Field<float>& coarse);

  /// The vectors on all sites that the Schur form's `null_vectors` stand for, in a work field.
  Field<float> completed(StencilOperator<float>& d, const Field<float>& null_vectors);

  /// Until the next `build`, transfers are then only for the sites of the Schur form.
  void release_work_fields() {
    set_up_.reset();
    work_ = {};
  }

 private:
  struct SetUp {
    std::optional<AggregatePart> even;
    std::vector<AggregatePart> faces;  // from which a step forward leaves the aggregate
    Field<float> sum;
    Field<float> forward;
    Scratch<float> in = {};
    Scratch<float> out = {};
  };

  template <class Action>
  void for_each_part(Parity parity, const Action& action);
  Field<float> work_for(const Field<float>& set);
  void orthonormalise();
  Field<float> columns_of_p(int first, Chirality chirality);

  LevelLattice fine_;
  const CoarseLattice& coarse_;
  AggregatePart kept_;
  Geometry longest_;  // of the bases of all parts
  Scratch<float> work_;
  std::optional<SetUp> set_up_;
};

}  // namespace latko::detail
