// Prints the pion correlator of Wilson fermions on a gauge file.

#include <iostream>

#include <latko/core/runtime.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/operators/propagator.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/solvers/solve.hpp>

int main(int argc, char** argv) try {
  const latko::Runtime runtime(argc, argv);
  if (argc != 2) throw latko::InputError("usage: solve_wilson GAUGE_FILE");
  const auto gauge = latko::read_gauge<3>(argv[1], runtime.world());
  latko::Wilson dirac(gauge, {/*mass=*/0.1});

  const latko::Field<double> sources(gauge.geometry(), dirac.shape(12));
  latko::set_point_sources(sources, {0, 0, 0, 0});
  const auto solution = latko::solve(dirac, sources, {/*tolerance=*/1e-10});

  for (const double value : latko::pion_correlator(solution.x)) {
    if (runtime.world().rank() == 0) std::cout << value << '\n';
  }
  return solution.converged ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
