// HMC with a term of the application's own: S = −κ Σ Re tr U / N, a frozen Higgs field in unitary
// gauge. With no other term the links are independent, and for SU(2) ⟨Re tr U / 2⟩ = I₂(κ) / I₁(κ).

#include <iostream>

#include <latko/core/runtime.hpp>
#include <latko/hmc/markov_chain.hpp>
#include <latko/io/plaquette.hpp>

namespace {

class HiggsTerm : public latko::ActionTerm {
 public:
  HiggsTerm(const latko::GaugeField& gauge, double kappa)
      : unit_(gauge.geometry(), gauge.colors()), kappa_(kappa) {}

  void refresh(const latko::GaugeField& /*gauge*/, const latko::RandomKey& /*key*/) override {}

  double action(const latko::GaugeField& gauge) override {
    return -kappa_ * 4 * static_cast<double>(gauge.geometry().volume()) * latko::link_trace(gauge);
  }

  // δS = Σ Re tr(Ū† δU), where Ū is −κ / N times the identity.
  void force(const latko::ForceTarget& target, const latko::GaugeField& gauge) override {
    latko::deposit(target.times(-kappa_ / gauge.colors()), unit_.links());
  }

 private:
  latko::GaugeField unit_;
  double kappa_;
};

}  // namespace

int main(int argc, char** argv) try {
  const latko::Runtime runtime(argc, argv);
  const latko::GaugeField gauge(latko::Geometry(runtime.world(), {4, 4, 4, 8}), 2);
  latko::MolecularDynamics dynamics({latko::Integrator::omelyan, /*length=*/1.5, /*steps=*/8});
  dynamics.add({"higgs", std::make_shared<HiggsTerm>(gauge, 2.0)});
  latko::MarkovChain chain(gauge, dynamics, /*seed=*/1);

  double sum = 0;
  for (int i = -20; i < 200; ++i) {
    chain.advance(/*is_warm_up=*/i < 0);
    if (i >= 0) sum += latko::link_trace(gauge);
  }
  if (runtime.world().rank() == 0) std::cout << sum / 200 << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
