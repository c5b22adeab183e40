#include <latko/hmc/detail/fermion_term.hpp>

#include <algorithm>

#include <latko/core/profile.hpp>
#include <latko/core/profiler.hpp>

namespace latko::detail {

std::string describe_rung(const Action::Rung& rung) {
  return formatted(rung.mu == 0 ? "{}" : "{} mu {}", rung.mass, rung.mu);
}

int FermionTerm::add_factor(const Action& fermion, std::size_t rung) {
  const std::vector<Action::Rung> rungs = fermion.rungs();
  const Scalars& substeps = fermion.list("hasenbusch_substeps");
  Factor factor{formatted("{} {} at {}", fermion.name(), fermion.real("flavors"),
                          describe_rung(rungs[rung]))};
  if (rung + 1 < rungs.size()) factor.name += " / " + describe_rung(rungs[rung + 1]);
  if (rung > 0 && !substeps.empty()) factor.substeps = static_cast<int>(substeps[rung - 1]);
  all_.push_back(static_cast<int>(factors_.size()));
  factors_.push_back(std::move(factor));
  return all_.back();
}

void FermionTerm::extend_factor(int factor, const Action& fermion) {
  factors_[factor].name += formatted(" + {} at {}", fermion.real("flavors"), fermion.real("mass"));
}

void FermionTerm::add_determinant(int factor, const PowerBase& light, FactoredMatrix* heavy,
                                  double power, const Action& fermion) {
  for (int whole = 0; whole < power; ++whole) {
    pseudofermions_.emplace_back(light, heavy, std::min(power - whole, 1.0), fermion);
    memberships_.push_back({factor, light.matrix, heavy});
  }
}

bool FermionTerm::is_chosen(int factor) const {
  return std::find(chosen_.begin(), chosen_.end(), factor) != chosen_.end();
}

bool FermionTerm::needs(const FermionMatrix* matrix) const {
  return std::any_of(memberships_.begin(), memberships_.end(), [&](const Membership& member) {
    return is_chosen(member.factor) && (member.light == matrix || member.heavy == matrix);
  });
}

void FermionTerm::move_to(const GaugeField& gauge, const Choice& choice) {
  const Region region("links");
  chosen_ = choice;
  smeared_ = stout_.update(gauge);
  update(*smeared_);
}

void FermionTerm::for_chosen(const std::function<void(Pseudofermion&)>& work) {
  const Region region("solver");
  // The clock must not see the kernels of the shared work. A solve waits for its own.
  if (factors_.size() > 1) synchronize();
  for (std::size_t i = 0; i < pseudofermions_.size(); ++i) {
    if (!is_chosen(memberships_[i].factor)) continue;
    Factor& factor = factors_[memberships_[i].factor];
    const std::int64_t before = iterations();
    const Stopwatch watch;
    work(pseudofermions_[i]);
    factor.seconds += watch.seconds();
    factor.iterations += iterations() - before;
  }
}

void FermionTerm::refresh(const GaugeField& gauge, const RandomKey& key) {
  move_to(gauge, all_);
  RandomKey own = key;
  for_chosen([&](Pseudofermion& field) {
    field.refresh(own);
    own.stream += Pseudofermion::kStreams;
  });
}

double FermionTerm::action(const GaugeField& gauge) {
  move_to(gauge, all_);
  double sum = local_action();
  for_chosen([&](Pseudofermion& field) { sum += field.action(); });
  return sum;
}

void FermionTerm::force_with(const ForceTarget& target, const std::function<void()>& of_matrices) {
  const Region region("force");
  stout_.backward(target, [&](const ForceTarget& smeared) {
    add_derivative(smeared, smeared_.value(), of_matrices);
  });
}

void FermionTerm::prepare_force(const GaugeField& gauge, const Choice& choice) {
  move_to(gauge, choice);
  for_chosen([](Pseudofermion& field) { field.solve_for_force(); });
}

void FermionTerm::add_force(const ForceTarget& target, const Choice& choice) {
  chosen_ = choice;
  force_with(target, [&] {
    for (std::size_t i = 0; i < pseudofermions_.size(); ++i) {
      if (is_chosen(memberships_[i].factor)) pseudofermions_[i].add_derivative();
    }
  });
}

void FermionTerm::force(const ForceTarget& target, const GaugeField& gauge) {
  prepare_force(gauge, all_);
  add_force(target, all_);
}

void FermionTerm::force_from(const ForceTarget& target, const GaugeField& gauge,
                             const Scalars& weights, const std::vector<Field<double>>& x) {
  const Field<double>& like = pseudofermions_[0].field();
  require(weights.size() == x.size(), "a fermion force needs a weight for each vector");
  for (std::size_t i = 0; i < x.size(); ++i) {
    require_shape("a fermion force", x[i], like.geometry(), like.shape());
    require(std::isfinite(weights[i]), "weight {} is not a finite number", i);
  }
  move_to(gauge, all_);
  force_with(target, [&] {
    for (std::size_t i = 0; i < x.size(); ++i) matrices_[0]->add_derivative(weights[i], x[i]);
  });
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
