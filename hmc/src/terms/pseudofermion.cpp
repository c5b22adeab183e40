#include <latko/hmc/detail/pseudofermion.hpp>

namespace latko::detail {

Pseudofermion::Pseudofermion(const PowerBase& light, FactoredMatrix* heavy, double power,
                             const Action& fermion)
    : heavy_(heavy),
      tolerance_(fermion.real("action_tol")),
      phi_(light.matrix->make_vector()),
      chi_(light.matrix->make_vector()),
      psi_(light.matrix->make_vector()) {
  powers_.emplace_back(light, -power, power / 2, fermion);
  if (heavy != nullptr && power < 1)
    powers_.emplace_back(PowerBase{heavy}, power / 2, -power / 2, fermion);
}

void Pseudofermion::refresh(const RandomKey& key) {
  if (powers_[0].is_exact()) return refresh_exactly(key);
  draw_noise(psi_, key);
  powers_[0].apply(Use::refresh, heavy_ == nullptr ? phi_ : chi_, psi_);
  if (heavy_ != nullptr) powers_[1].apply(Use::refresh, phi_, chi_);
}

void Pseudofermion::refresh_exactly(const RandomKey& key) {
  const auto& [matrix, shift, gap] = powers_[0].base();
  matrix->draw(phi_, shift, key);
  if (heavy_ != nullptr) {
    // M†⁻¹ = M K⁻¹
    heavy_->invert(psi_, phi_, tolerance_);
    heavy_->m().apply(phi_, psi_, Dagger::no);
  } else if (gap != 0) {
    // A ξ + √gap φ has the covariance A (A + gap), and (A + gap)⁻¹ of it the wanted A / (A + gap).
    draw_noise(psi_, {key.seed, key.stream + 1});
    matrix->k().apply(chi_, psi_, Dagger::no);
    axpby(chi_, shift, psi_, 1);
    axpby(chi_, std::sqrt(gap), phi_, 1);
    matrix->solve({phi_}, chi_, {shift + gap}, tolerance_);
  }
}

Field<double> Pseudofermion::solve_for_psi(Use use, const Field<double>& in) {
  if (powers_.size() > 1) {
    powers_[1].apply(use, chi_, in);
  } else if (heavy_ != nullptr) {
    heavy_->m().apply(chi_, in, Dagger::yes);
  }
  const Field<double>& chi = heavy_ == nullptr ? in : chi_;
  powers_[0].apply(use, psi_, chi);
  return chi;
}

double Pseudofermion::action() {
  Scalars product;
  real_dot(product, solve_for_psi(Use::action, phi_), psi_);
  return product[0];
}

void Pseudofermion::apply_form(const Field<double>& out, const Field<double>& in) {
  solve_for_psi(Use::action, in);
  if (powers_.size() > 1) {
    powers_[1].apply(Use::action, out, psi_);
  } else if (heavy_ != nullptr) {
    heavy_->m().apply(out, psi_, Dagger::no);
  } else {
    copy(out, psi_);
  }
}

void Pseudofermion::solve_for_force() {
  if (heavy_ == nullptr) return powers_[0].solve_poles(Use::force, psi_, phi_);
  solve_for_psi(Use::force, phi_);
  if (powers_[0].is_exact()) return;
  powers_[1].keep();
  powers_[1].apply(Use::force, chi_, psi_);
}

// δS = χ† δr(A) χ + 2 Re ψ† δB φ, and each pole of a rational function gives −x† δK x.
void Pseudofermion::add_derivative() {
  MatrixPower& light = powers_[0];
  const Scalars& residues = light.rational(Use::force).residues;
  for (std::size_t i = 0; i < residues.size(); ++i)
    light.base().matrix->add_derivative(-residues[i], light.solution(i));
  if (heavy_ == nullptr) return;
  if (light.is_exact()) return heavy_->add_factor_derivative(2, phi_, psi_);

  MatrixPower& heavy = powers_[1];
  const Scalars& weights = heavy.rational(Use::force).residues;
  for (std::size_t i = 0; i < weights.size(); ++i)
    heavy_->add_mixed_derivative(-2 * weights[i], heavy.solution(i), heavy.kept(i));
  heavy.keep();
}

}  // namespace latko::detail
