#pragma once

#include <functional>

#include <latko/hmc/detail/pseudofermion.hpp>
#include <latko/hmc/factored_term.hpp>

namespace latko::detail {

/// As "0.1" or "0.1 mu 0.01", for the names of terms.
std::string describe_rung(const Action::Rung& rung);

/// What all fermion actions share: stout smearing, and a list of pseudofermions.
class FermionTerm : public FactoredTerm {
 public:
  void refresh(const GaugeField& gauge, const RandomKey& key) override;
  double action(const GaugeField& gauge) override;
  void force(const ForceTarget& target, const GaugeField& gauge) override;

  const std::vector<Factor>& factors() const override { return factors_; }
  void prepare_force(const GaugeField& gauge, const Choice& choice) override;
  void add_force(const ForceTarget& target, const Choice& choice) override;

  /// The force of Σ weights[i] x[i]† K x[i] at fixed x, for the first matrix K, and of the part
  /// of the action without pseudofermions.
  void force_from(const ForceTarget& target, const GaugeField& gauge, const Scalars& weights,
                  const std::vector<Field<double>>& x);

  std::int64_t iterations() const override;
  std::string review() override;
  void adapt() override;
  Scalars state() const override;
  void restore(const Scalars& state) override;

  std::vector<Pseudofermion>& pseudofermions() { return pseudofermions_; }

 protected:
  FermionTerm(const GaugeField& gauge, const StoutParameters& stout)
      : stout_(gauge.geometry(), gauge.kind(), stout) {}

  /// Makes a matrix that the term owns.
  template <class Matrix, class... Arguments>
  Matrix* add_matrix(Arguments&&... arguments) {
    auto matrix = std::make_unique<Matrix>(std::forward<Arguments>(arguments)...);
    Matrix* held = matrix.get();
    matrices_.push_back(std::move(matrix));
    return held;
  }

  /// The factor for a fermion's own mass if `rung` is 0, and else for that Hasenbusch mass.
  int add_factor(const Action& fermion, std::size_t rung);
  /// Lets a factor hold another fermion, which has no Hasenbusch masses.
  void extend_factor(int factor, const Action& fermion);

  /// Gives the factor a pseudofermion for each whole unit of the power, and one for what is left.
  void add_determinant(int factor, const PowerBase& light, FactoredMatrix* heavy, double power,
                       const Action& fermion);

  /// Whether the factors that are being worked on need this matrix.
  bool needs(const FermionMatrix* matrix) const;
  /// Whether they include the last one, to which the part without pseudofermions belongs.
  bool needs_local_part() const { return is_chosen(static_cast<int>(factors_.size()) - 1); }

  /// Brings the matrices that are needed up to date with the smeared links.
  virtual void update(const GaugeField& links) = 0;
  /// The part of the action without pseudofermions.
  virtual double local_action() const { return 0; }
  /// Calls `of_matrices`, in which the matrices collect derivatives. Adds those to the target,
  /// and the derivative of `local_action` if that is needed.
  virtual void add_derivative(const ForceTarget& target, const GaugeField& links,
                              const std::function<void()>& of_matrices) = 0;

 private:
  /// Where a pseudofermion belongs.
  struct Membership {
    int factor;
    const FermionMatrix* light;
    const FermionMatrix* heavy;
  };

  bool is_chosen(int factor) const;
  /// Gives the smeared links to the operators of these factors, and chooses those.
  void move_to(const GaugeField& gauge, const Choice& choice);
  /// Works on each pseudofermion of the chosen factors, and charges its factor for that.
  void for_chosen(const std::function<void(Pseudofermion&)>& work);
  void force_with(const ForceTarget& target, const std::function<void()>& of_matrices);

  StoutLinks stout_;
  std::vector<std::unique_ptr<FermionMatrix>> matrices_;
  std::vector<Pseudofermion> pseudofermions_;
  std::vector<Membership> memberships_;  // of each pseudofermion
  std::vector<Factor> factors_;
  Choice all_;
  Choice chosen_;
  std::optional<GaugeField> smeared_;
};

std::unique_ptr<FermionTerm> make_wilson_term(const GaugeField& gauge, const Action& fermion);
std::unique_ptr<FermionTerm> make_staggered_term(const GaugeField& gauge,
                                                 const std::vector<Action>& fermions);

}  // namespace latko::detail
