// Wilson, clover and Möbius fermions. With M the Schur form, det D = det D_ee det M, and D_ee
// depends on the links only through a clover term.

#include <latko/hmc/detail/fermion_term.hpp>
#include <latko/operators/hop/hop_derivative.hpp>
#include <latko/operators/mixed_normal_operator.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/operators/wilson/clover_derivative.hpp>

#include "term_multigrid.hpp"

namespace latko::detail {
namespace {

constexpr double kPauliVillarsMass = 1;

/// Collects the derivatives of all masses.
struct WilsonCollector {
  WilsonHopDerivative hop;
  std::optional<CloverDerivative> clover = std::nullopt;
  Scratch<double> y = {};
  Scratch<double> x = {};
  // During a force:
  const ForceTarget* target = nullptr;
  const GaugeField* links = nullptr;
};

/// The term smears once for all rungs, and gives the result to each operator.
Action at_rung(const Action& fermion, const Action::Rung& rung) {
  ActionValues values{{"mass", rung.mass},
                      {"hasenbusch", Scalars{}},
                      {"hasenbusch_substeps", Scalars{}},
                      {"stout_steps", 0}};
  if (fermion.takes(action_key("mu")))
    values.insert({{"mu", rung.mu}, {"hasenbusch_mu", Scalars{}}});
  return fermion.with(values);
}

Krylov first_method_of(const Action& fermion, MixedOperator& schur) {
  if (fermion.word("solver") == "multigrid") return Krylov::multigrid;
  // A twisted mass doubles the operators and set-ups that multigrid needs.
  const bool may_choose = fermion.word("solver") == "auto" && fermion.real("mu") == 0 &&
                          fermion.name() != "mobius" && fermion.word("sloppy") == "single" &&
                          schur.in_single() != nullptr;
  return may_choose ? Krylov::automatic : Krylov::cg;
}

class WilsonMatrix : public FactoredMatrix {
 public:
  WilsonMatrix(std::unique_ptr<EvenOddOperator> made, const GaugeField& gauge,
               const Action& fermion, WilsonCollector& collector, TermMultigrid& multigrid)
      : FactoredMatrix(made->geometry(), made->schur_shape(1), fermion),
        dirac_(std::move(made)),
        normal_(dirac_->schur()),
        collector_(collector),
        multigrid_(multigrid),
        mass_{first_method_of(fermion, dirac_->schur())} {
    if (fermion.real("mu") == 0 || mass_.first_method == Krylov::cg) return;
    mirror_ = make_dirac(gauge, fermion.with({{"mu", -fermion.real("mu")}}));
    mass_.mirror = &mirror_->schur();
  }

  void invert(const Field<double>& x, const Field<double>& b, double tolerance) override {
    const auto by_cg = [&](int limit) { return try_cg({x}, b, {0.0}, tolerance, limit).converged; };
    if (!multigrid_.invert(mass_, dirac_->schur(), x, b, tolerance, by_cg))
      solve({x}, b, {0.0}, tolerance);
  }

  void update(const GaugeField& links) {
    dirac().update(links);
    if (mirror_) dynamic_cast<WilsonTypeOperator&>(*mirror_).update(links);
  }

  WilsonTypeOperator& dirac() { return dynamic_cast<WilsonTypeOperator&>(*dirac_); }
  MixedOperator& k() override { return normal_; }
  LinearOperator<double>& m() override { return dirac_->schur(); }

  void add_factor_derivative(double weight, const Field<double>& y,
                             const Field<double>& x) override {
    const Field<double> whole_y = collector_.y.get(dirac_->geometry(), dirac_->shape(1));
    const Field<double> whole_x = collector_.x.like(whole_y);
    copy(whole_y.odd(), y);
    copy(whole_x.odd(), x);
    dirac().reconstruct_for_force(whole_y, whole_x);
    collector_.hop.collect(*collector_.target, *collector_.links, -weight / 2, whole_y, whole_x);
    if (collector_.clover) collector_.clover->add_product(weight, whole_y, whole_x);
  }

 private:
  std::unique_ptr<EvenOddOperator> dirac_;
  std::unique_ptr<EvenOddOperator> mirror_;  // at −μ, for multigrid
  MixedNormalOperator normal_;
  WilsonCollector& collector_;
  TermMultigrid& multigrid_;
  TermMultigrid::Mass mass_;
};

class WilsonTerm : public FermionTerm {
 public:
  WilsonTerm(const GaugeField& gauge, const Action& fermion)
      : FermionTerm(gauge, fermion.stout()),
        flavors_(fermion.real("flavors")),
        collector_{{gauge.geometry(), fermion.hop()}},
        multigrid_(gauge.geometry().communicator(), precision_names().at(fermion.word("sloppy"))) {
    std::vector<Action::Rung> rungs = fermion.rungs();
    const std::size_t factors = rungs.size();
    if (fermion.name() == "mobius") rungs.push_back({kPauliVillarsMass, 0});
    for (const Action::Rung& rung : rungs) {
      const Action one = at_rung(fermion, rung);
      matrices_.push_back(
          add_matrix<WilsonMatrix>(make_dirac(gauge, one), gauge, one, collector_, multigrid_));
    }
    for (std::size_t i = 0; i < factors; ++i) {
      WilsonMatrix* heavy = i + 1 < matrices_.size() ? matrices_[i + 1] : nullptr;
      add_determinant(add_factor(fermion, i), {matrices_[i]}, heavy, flavors_ / 2, fermion);
    }
    const double csw = fermion.real("csw");
    if (csw == 0) return;
    clover_ = &dynamic_cast<const Wilson&>(matrices_[0]->dirac());
    collector_.clover.emplace(gauge.geometry(), gauge.group(), csw, fermion.hop().rep);
  }

  void refresh(const GaugeField& gauge, const RandomKey& key) override {
    multigrid_.begin_trajectory();
    FermionTerm::refresh(gauge, key);
  }

  std::int64_t iterations() const override {
    return FermionTerm::iterations() + multigrid_.iterations();
  }

 private:
  void update(const GaugeField& links) override {
    for (WilsonMatrix* matrix : matrices_) {
      const bool gives_local_part = clover_ != nullptr && matrix == matrices_[0];
      if (needs(matrix) || (gives_local_part && needs_local_part())) matrix->update(links);
    }
  }

  double local_action() const override {
    return clover_ == nullptr ? 0 : -flavors_ * clover_->diagonal().even_log_determinant();
  }

  void add_derivative(const ForceTarget& target, const GaugeField& links,
                      const std::function<void()>& of_matrices) override {
    collector_.target = &target;
    collector_.links = &links;
    try {
      of_matrices();
    } catch (...) {
      // A solve may fail after others have succeeded. Their part must not reach the next force.
      collector_.hop.discard();
      if (collector_.clover) collector_.clover->discard();
      throw;
    }
    collector_.hop.flush(target, links);
    if (clover_ == nullptr) return;
    if (needs_local_part()) {
      collector_.clover->add_log_determinant(-flavors_,
                                             clover_->diagonal().factor(Inverse::yes).value());
    }
    collector_.clover->flush(target, links);
  }

  double flavors_;
  WilsonCollector collector_;
  TermMultigrid multigrid_;
  std::vector<WilsonMatrix*> matrices_;  // by rising mass
  const Wilson* clover_ = nullptr;       // the lightest operator, if it has a clover term
};

}  // namespace

std::unique_ptr<FermionTerm> make_wilson_term(const GaugeField& gauge, const Action& fermion) {
  return std::make_unique<WilsonTerm>(gauge, fermion);
}

}  // namespace latko::detail
