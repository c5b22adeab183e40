// Staggered and HISQ fermions. det D = det K for K = 4 m² − D² on the even sites, so all masses
// with the same links are shifts of one matrix. HISQ links with a Naik epsilon are F + ε W / 8 and
// (1 + ε) L.

#include <map>
#include <utility>

#include <latko/hmc/detail/fermion_term.hpp>
#include <latko/operators/hisq_links.hpp>
#include <latko/operators/hop/hop_derivative.hpp>
#include <latko/operators/staggered.hpp>

namespace latko::detail {
namespace {

/// Collects the solutions of all masses in a set, so that their outer products share each pass over
/// the links.
class StaggeredCollector {
 public:
  StaggeredCollector(const Geometry& geometry, const BoundaryPhases& boundary)
      : outer_(geometry, boundary),
        waiting_(geometry, staggered_shape(kSetSize), "force vectors") {}

  /// With HISQ links, the derivative with respect to F, L and W; else that with respect to U.
  void start(std::vector<ForceTarget> targets) { targets_ = std::move(targets); }

  /// Adds the derivative of weight × x† K x.
  void add(StaggeredHop<double>& hop, double epsilon, double weight, const Field<double>& x) {
    const double sign = weight < 0 ? -1 : 1;
    if (count_ == kSetSize || epsilon != epsilon_ || sign != sign_) flush();
    hop_ = &hop;
    epsilon_ = epsilon;
    sign_ = sign;
    const Field<double> place = waiting_.vector(count_++).even();
    copy(place, x);
    axpby(place, 0, place, std::sqrt(std::abs(weight)));
  }

  void flush() {
    if (count_ == 0) return;
    const Field<double> set = waiting_.subset(0, std::exchange(count_, 0));
    hop_->apply(set.odd(), set.even());
    // On several ranks the set is padded, and a set of another size would need a new copy.
    if (set.vectors() < kSetSize)
      set_zero(waiting_.subset(set.vectors(), kSetSize - set.vectors()));
    outer_.add(targets_[0].times(sign_), 1, waiting_);
    if (targets_.size() == 1) return;
    outer_.add(targets_[1].times(sign_ * (1 + epsilon_)), 3, waiting_);
    if (epsilon_ != 0) outer_.add(targets_[2].times(sign_ * epsilon_ / 8), 1, waiting_);
  }

 private:
  static constexpr int kSetSize = 6;

  StaggeredHopDerivative outer_;
  Field<double> waiting_;
  std::vector<ForceTarget> targets_;
  StaggeredHop<double>* hop_ = nullptr;
  double epsilon_ = 0;
  double sign_ = 1;
  int count_ = 0;
};

/// K at the least mass of those with one Naik epsilon.
class StaggeredMatrix : public FermionMatrix {
 public:
  StaggeredMatrix(const StaggeredLinks& links, const Action& lightest,
                  StaggeredCollector& collector)
      : FermionMatrix(links.one_hop.geometry(), staggered_shape(1, Parity::even), lightest),
        dirac(links, {lightest.real("mass"), lightest.hop()}),
        mass_(lightest.real("mass")),
        epsilon_(lightest.real("naik_epsilon")),
        collector_(collector) {}

  MixedOperator& k() override { return dirac.schur(); }

  void draw(const Field<double>& out, double shift, const RandomKey& key) override {
    const Field<double> noise = noise_.get(out.geometry(), staggered_shape());
    draw_noise(noise, key);
    const Field<double> even = noise.even();
    dirac.hop().apply(out, noise.odd(), {-1, &even, std::sqrt(4 * mass_ * mass_ + shift)});
  }

  void add_derivative(double weight, const Field<double>& x) override {
    collector_.add(dirac.hop(), epsilon_, weight, x);
  }

  Staggered dirac;

 private:
  double mass_;
  double epsilon_;
  StaggeredCollector& collector_;
  Scratch<double> noise_;
};

class StaggeredTerm : public FermionTerm {
 public:
  StaggeredTerm(const GaugeField& gauge, const std::vector<Action>& fermions)
      : FermionTerm(gauge, fermions[0].stout()),
        filter_(fermions[0].real("force_filter")),
        collector_(gauge.geometry(), fermions[0].hop().boundary) {
    if (fermions[0].name() == "hisq") {
      hisq_.emplace(gauge);
      for (Field<double>& field : work_)
        field = Field<double>(gauge.geometry(), link_shape(3), "link derivative");
    }
    std::optional<int> unsplit;  // the one factor of all fermions without Hasenbusch masses
    for (const Action& fermion : fermions) {
      const double epsilon = fermion.real("naik_epsilon");
      const double power = fermion.real("flavors") / 4;
      StaggeredMatrix*& matrix = matrices_[epsilon];
      if (matrix == nullptr)
        matrix = add_matrix<StaggeredMatrix>(links_for(gauge, epsilon),
                                             lightest_like(fermion, fermions), collector_);
      double shift = matrix->dirac.shift_for(fermion.real("mass"));
      const Scalars& heavier = fermion.list("hasenbusch");
      if (heavier.empty() && unsplit) {
        extend_factor(*unsplit, fermion);
        add_determinant(*unsplit, {matrix, shift}, nullptr, power, fermion);
        continue;
      }
      for (std::size_t i = 0; i < heavier.size(); ++i) {
        const double next = matrix->dirac.shift_for(heavier[i]);
        add_determinant(add_factor(fermion, i), {matrix, shift, next - shift}, nullptr, power,
                        fermion);
        shift = next;
      }
      const int last = add_factor(fermion, heavier.size());
      add_determinant(last, {matrix, shift}, nullptr, power, fermion);
      if (heavier.empty()) unsplit = last;
    }
  }

 private:
  static Action lightest_like(Action fermion, const std::vector<Action>& all) {
    for (const Action& other : all) {
      if (other.real("naik_epsilon") == fermion.real("naik_epsilon") &&
          other.real("mass") < fermion.real("mass"))
        fermion = other;
    }
    return fermion;
  }

  /// The operator's links for a Naik epsilon. Unless that is 0, they are in the work fields.
  StaggeredLinks links_for(const GaugeField& links, double epsilon) {
    if (!hisq_) return {links.links()};
    if (epsilon == 0) return {hisq_->fat(), hisq_->long_links()};
    copy(work_[0], hisq_->fat());
    axpby(work_[0], epsilon / 8, hisq_->unitarized(), 1);
    axpby(work_[1], 1 + epsilon, hisq_->long_links(), 0);
    return {work_[0], work_[1]};
  }

  void update(const GaugeField& links) override {
    if (hisq_) hisq_->update(links);
    for (const auto& [epsilon, matrix] : matrices_) {
      if (needs(matrix)) matrix->dirac.update(links_for(links, epsilon));
    }
  }

  void add_derivative(const ForceTarget& target, const GaugeField& links,
                      const std::function<void()>& of_matrices) override {
    if (hisq_) {
      for (const Field<double>& field : work_) set_zero(field);
      collector_.start({ForceTarget::add_to(work_[0]), ForceTarget::add_to(work_[1]),
                        ForceTarget::add_to(work_[2])});
    } else {
      collector_.start({target});
    }
    of_matrices();
    collector_.flush();
    if (hisq_) hisq_->backward(target, work_[0], work_[1], work_[2], links, filter_);
  }

  double filter_;
  StaggeredCollector collector_;
  std::optional<HisqLinks> hisq_;
  std::array<Field<double>, 3> work_;
  std::map<double, StaggeredMatrix*> matrices_;  // by Naik epsilon
};

}  // namespace

std::unique_ptr<FermionTerm> make_staggered_term(const GaugeField& gauge,
                                                 const std::vector<Action>& fermions) {
  return std::make_unique<StaggeredTerm>(gauge, fermions);
}

}  // namespace latko::detail
