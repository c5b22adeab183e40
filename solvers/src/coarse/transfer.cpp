#include <latko/solvers/detail/coarse/transfer.hpp>

#include <algorithm>

#include "block_products.hpp"

namespace latko::detail {

Transfer::Transfer(const LevelLattice& fine, const CoarseLattice& coarse)
    : fine_(fine),
      coarse_(coarse),
      kept_(fine, coarse, fine.kept()),
      longest_(kept_.basis().geometry()) {}

Field<float> Transfer::work_for(const Field<float>& set) {
  return work_.get(longest_, packed_shape(set.vectors(), Parity::even));
}

/// Calls `action(part, whether one came before)`.
template <class Action>
void Transfer::for_each_part(Parity parity, const Action& action) {
  action(kept_, false);
  if (parity != fine_.kept()) action(set_up_.value().even.value(), true);
}

void Transfer::restrict_to(const Field<float>& coarse, const Field<float>& fine) {
  for_each_part(fine.parity(), [&](AggregatePart& part, bool adds) {
    part.restrict_to(coarse, fine, work_for(fine), adds);
  });
}

void Transfer::prolong(const Field<float>& fine, const Field<float>& coarse) {
  for_each_part(fine.parity(),
                [&](AggregatePart& part, bool) { part.prolong(fine, coarse, work_for(fine)); });
}

Field<float> Transfer::completed(StencilOperator<float>& d, const Field<float>& null_vectors) {
  if (fine_.kept() == Parity::all) return null_vectors;
  Field<float> whole =
      set_up_.value().in.get(fine_.geometry, fine_.shape(null_vectors.vectors(), Parity::all));
  copy(whole.odd(), null_vectors);
  d.apply_jacobi(whole.even(), whole.odd(), {});
  return whole;
}

/// Cholesky QR. It squares the condition number, so a second round removes what the first leaves.
void Transfer::orthonormalise() {
  const Field<float> grams = set_up_->sum.subset(0, kept_.basis().vectors());
  for (int round = 0; round < 2; ++round) {
    for_each_part(Parity::all,
                  [&](AggregatePart& part, bool adds) { part.take_grams(grams, adds); });
    invert_cholesky_factors(grams);
    for_each_part(Parity::all, [&](AggregatePart& part, bool) { part.transform(grams); });
  }
}

/// A batch of them, on all aggregates at once.
Field<float> Transfer::columns_of_p(int first, Chirality chirality) {
  const int count = std::min(kBatch, kept_.basis().vectors() - first);
  Field<float> columns = set_up_->in.get(fine_.geometry, fine_.shape(count, Parity::all));
  for_each_part(Parity::all,
                [&](AggregatePart& part, bool) { part.get_basis(columns, first, chirality); });
  return columns;
}

void Transfer::build(CoarseOperator& coarse, StencilOperator<float>& d,
                     const Field<float>& null_vectors) {
  const int count = null_vectors.vectors();
  const int n = coarse_.components();
  if (!set_up_) {
    const auto links = [&](int directions) {
      return Field<float>(coarse_.geometry(), packed_shape(directions * n, Parity::all),
                          "coarse set-up");
    };
    SetUp made{{}, {}, links(1), links(kDimensions)};
    if (fine_.kept() != Parity::all) made.even.emplace(fine_, coarse_, Parity::even);
    for (int mu = 0; mu < kDimensions; ++mu) {
      const Geometry& face =
          made.faces.emplace_back(fine_, coarse_, Parity::all, mu).basis().geometry();
      if (face.local_volume() > longest_.local_volume()) longest_ = face;
    }
    set_up_ = std::move(made);
  }

  for (int first = 0; first < count; first += kBatch) {
    const Field<float> whole =
        completed(d, null_vectors.subset(first, std::min(kBatch, count - first)));
    for_each_part(Parity::all, [&](AggregatePart& part, bool) { part.set_basis(first, whole); });
  }
  orthonormalise();
  for (int first = 0; first < count; first += kBatch) {
    const Field<float> columns = columns_of_p(first, Chirality::both);
    for (const AggregatePart& face : set_up_->faces) face.set_basis(first, columns);
  }

  // On a column that is 1 on every aggregate, R D P gives that column of X + Σ_d Y_d. Of these, Y_d
  // comes from the steps in the direction d that leave an aggregate.
  for (const Chirality chirality : {Chirality::plus, Chirality::minus}) {
    for (int first = 0; first < count; first += kBatch) {
      const Field<float> in = columns_of_p(first, chirality);
      const Field<float> out = set_up_->out.like(in);
      const int column = first + (chirality == Chirality::minus ? count : 0);
      d.apply(out, in, Dagger::no);
      restrict_to(set_up_->sum.subset(column, in.vectors()), out);
      for (int mu = 0; mu < kDimensions; ++mu) {
        d.apply_direction(out, in, 2 * mu);
        set_up_->faces[mu].restrict_to(set_up_->forward.subset(mu * n + column, in.vectors()), out,
                                       work_for(out));
      }
    }
  }
  coarse.set(set_up_->sum, set_up_->forward);
}

}  // namespace latko::detail
