// Wilson, clover and Möbius fermions. With M the Schur form, det D = det D_ee det M, and D_ee
// depends on the links only through a clover term.

#include <latko/hmc/detail/fermion_term.hpp>
#include <latko/operators/hop/hop_derivative.hpp>
#include <latko/operators/mixed_normal_operator.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/operators/wilson/clover_derivative.hpp>

namespace latko::detail {
namespace {

constexpr double kPauliVillarsMass = 1;

/// Where the derivatives of all masses go.
struct Collector {
  WilsonHopDerivative hop;
  std::optional<CloverDerivative> clover = std::nullopt;
  Scratch<double> y = {};
  Scratch<double> x = {};
  // During a force:
  const ForceTarget* target = nullptr;
  const GaugeField* links = nullptr;
};

class WilsonMatrix : public FactoredMatrix {
 public:
  WilsonMatrix(std::unique_ptr<WilsonTypeOperator> dirac, Precision sloppy, Collector& collector)
      : FactoredMatrix(dirac->geometry(), dirac->schur_shape(1), sloppy),
        dirac_(std::move(dirac)),
        normal_(dirac_->schur()),
        collector_(collector) {}

  MixedOperator& k() override { return normal_; }
  LinearOperator<double>& m() override { return dirac_->schur(); }

  void add_factor_derivative(double weight, const Field<double>& y,
                             const Field<double>& x) override {
    const Field<double> whole_y = collector_.y.get(dirac_->geometry(), dirac_->shape(1));
    const Field<double> whole_x = collector_.x.like(whole_y);
    copy(whole_y.odd(), y);
    copy(whole_x.odd(), x);
    dirac_->extend(whole_y, whole_x);
    collector_.hop.add(collector_.target->times(-weight / 2), *collector_.links, whole_y, whole_x);
    if (collector_.clover) collector_.clover->add_product(weight, whole_y, whole_x);
  }

 private:
  std::unique_ptr<WilsonTypeOperator> dirac_;
  MixedNormalOperator normal_;
  Collector& collector_;
};

class WilsonTerm : public FermionTerm {
 public:
  WilsonTerm(const GaugeField& gauge, const FermionParameters& parameters)
      : FermionTerm(gauge, parameters.stout),
        flavors_(parameters.flavors),
        collector_{{gauge.geometry(), parameters.hop}} {
    const bool is_mobius = parameters.kind == FermionKind::mobius;
    Scalars masses = parameters.hasenbusch;
    masses.insert(masses.begin(), parameters.mass);
    if (is_mobius) masses.push_back(kPauliVillarsMass);
    std::vector<WilsonMatrix*> matrices;
    for (const double mass : masses) {
      std::unique_ptr<WilsonTypeOperator> dirac = make_operator(gauge, parameters, mass);
      operators_.push_back(dirac.get());
      matrices.push_back(add_matrix<WilsonMatrix>(std::move(dirac), parameters.sloppy, collector_));
    }
    if (!is_mobius) matrices.push_back(nullptr);
    for (std::size_t i = 0; i + 1 < matrices.size(); ++i)
      add_determinant({matrices[i]}, matrices[i + 1], flavors_ / 2, parameters);
    if (parameters.csw == 0) return;
    clover_ = &dynamic_cast<const Wilson&>(*operators_[0]);
    collector_.clover.emplace(gauge.geometry(), gauge.colors(), parameters.csw, parameters.hop.rep);
  }

 private:
  static std::unique_ptr<WilsonTypeOperator> make_operator(const GaugeField& gauge,
                                                           const FermionParameters& p,
                                                           double mass) {
    if (p.kind == FermionKind::mobius)
      return std::make_unique<Mobius>(gauge, MobiusParameters{mass, p.ls, p.m5, p.b5, p.c5, p.hop});
    return std::make_unique<Wilson>(gauge, WilsonParameters{mass, p.csw, p.hop});
  }

  void update(const GaugeField& links) override {
    for (WilsonTypeOperator* dirac : operators_) dirac->update(links);
  }

  double local_action() const override {
    return clover_ == nullptr ? 0 : -flavors_ * clover_->even_log_determinant();
  }

  void add_derivative(const ForceTarget& target, const GaugeField& links,
                      const std::function<void()>& of_matrices) override {
    collector_.target = &target;
    collector_.links = &links;
    of_matrices();
    if (clover_ == nullptr) return;
    collector_.clover->add_log_determinant(-flavors_, clover_->even_inverse());
    collector_.clover->flush(target, links);
  }

  double flavors_;
  Collector collector_;
  std::vector<WilsonTypeOperator*> operators_;
  const Wilson* clover_ = nullptr;  // the lightest operator, if it has a clover term
};

}  // namespace

std::unique_ptr<FermionTerm> make_wilson_term(const GaugeField& gauge,
                                              const FermionParameters& parameters) {
  return std::make_unique<WilsonTerm>(gauge, parameters);
}

}  // namespace latko::detail
