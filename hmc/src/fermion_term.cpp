#include <latko/hmc/detail/fermion_term.hpp>

#include <algorithm>

namespace latko::detail {

void FermionTerm::add_determinant(const PowerBase& light, FactoredMatrix* heavy, double power,
                                  const FermionParameters& parameters) {
  for (int whole = 0; whole < power; ++whole)
    pseudofermions_.emplace_back(light, heavy, std::min(power - whole, 1.0), parameters);
}

void FermionTerm::refresh(const GaugeField& gauge, const RandomKey& key) {
  update(stout_.update(gauge));
  RandomKey own = key;
  for (Pseudofermion& field : pseudofermions_) {
    field.refresh(own);
    own.stream += Pseudofermion::kStreams;
  }
}

double FermionTerm::action(const GaugeField& gauge) {
  update(stout_.update(gauge));
  double sum = local_action();
  for (Pseudofermion& field : pseudofermions_) sum += field.action();
  return sum;
}

void FermionTerm::force(const ForceTarget& target, const GaugeField& gauge) {
  const GaugeField links = stout_.update(gauge);
  update(links);
  stout_.backward(target, [&](const ForceTarget& smeared) { add_derivative(smeared, links); });
}

void FermionTerm::add_pseudofermion_derivatives() {
  for (Pseudofermion& field : pseudofermions_) field.add_derivative();
}

std::int64_t FermionTerm::iterations() const {
  std::int64_t sum = 0;
  for (const auto& matrix : matrices_) sum += matrix->iterations();
  return sum;
}

std::string FermionTerm::review() {
  std::string all;
  for (Pseudofermion& field : pseudofermions_) {
    for (MatrixPower& power : field.powers()) {
      const std::string note = power.review();
      all += (all.empty() || note.empty() ? "" : "; ") + note;
    }
  }
  return all;
}

void FermionTerm::adapt() {
  for (Pseudofermion& field : pseudofermions_) {
    for (MatrixPower& power : field.powers()) power.adapt();
  }
}

Scalars FermionTerm::state() const {
  Scalars numbers;
  for (const Pseudofermion& field : pseudofermions_) {
    for (const MatrixPower& power : field.powers()) power.save(numbers);
  }
  return numbers;
}

void FermionTerm::restore(const Scalars& state) {
  auto next = state.begin();
  for (Pseudofermion& field : pseudofermions_) {
    for (MatrixPower& power : field.powers()) power.restore(next, state.end());
  }
  require(next == state.end(), "the stored rational approximations are not those of this action");
}

}  // namespace latko::detail
