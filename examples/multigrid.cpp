// One multigrid set-up for two masses. For each, it prints the iterations and the true residual.

#include <iostream>

#include <latko/core/runtime.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/operators/propagator.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/solvers/solve.hpp>

int main(int argc, char** argv) try {
  const latko::Runtime runtime(argc, argv);
  if (argc != 2) throw latko::InputError("usage: multigrid GAUGE_FILE");
  const auto gauge = latko::read_gauge<3>(argv[1], runtime.world());
  const latko::Field<double> sources(gauge.geometry(), latko::spinor_shape(3, 12));
  latko::set_point_sources(sources, {0, 0, 0, 0});

  latko::Wilson light(gauge, {/*mass=*/-0.75});
  latko::SolveOptions options;
  options.multigrid = std::make_shared<latko::Multigrid>(light);
  for (const double mass : {-0.75, -0.5}) {
    latko::Wilson dirac(gauge, {mass});
    const auto solution = latko::solve(dirac, sources, options);
    if (runtime.world().rank() == 0)
      std::cout << solution.iterations[0] << '\n' << solution.true_residuals[0] << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
