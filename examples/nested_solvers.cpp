// Solvers within solvers, for Wilson fermions. It prints |z|² for the solution z of the Schur
// system of a source on one odd site, twice: from solvers nested by hand, and from a Solver.

#include <iomanip>
#include <iostream>

#include <latko/core/runtime.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/operators/propagator.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/solvers/solve.hpp>

int main(int argc, char** argv) try {
  const latko::Runtime runtime(argc, argv);
  if (argc != 2) throw latko::InputError("usage: nested_solvers GAUGE_FILE");
  latko::Wilson dirac(latko::read_gauge<3>(argv[1], runtime.world()), {/*mass=*/0.1});
  const latko::Field<double> source(dirac.geometry(), dirac.shape(1));
  latko::set_point_sources(source, {1, 0, 0, 0});
  const auto b = latko::copy_of<double>(source.odd());
  const latko::Field<double> x(dirac.geometry(), b.shape());

  latko::MixedOperator& m = dirac.schur();
  auto inner = latko::as_operator(latko::make_gcr(*m.in_single()), /*tolerance=*/0, 4);
  auto outer = latko::make_gcr(m, {latko::in_precision<double>(inner)});

  latko::KrylovControl control;
  control.tolerance = 1e-10;
  control.has_guess = true;     // start from what x holds
  outer->solve(x, b, control);  // it may overwrite b

  latko::SolveOptions options;
  options.method = latko::Krylov::gcr;
  options.preconditioner = [](latko::MixedOperator& schur, latko::Precision /*sloppy*/) {
    auto bicgstab = latko::make_bicgstab(*schur.in_single());
    return latko::in_precision<double>(latko::as_operator(std::move(bicgstab), 0.01, 100));
  };
  const latko::Solution solution = latko::solve(dirac, source, options);

  for (const auto& z : {x, solution.x.odd()}) {
    const double norm = latko::norm2(z)[0];
    if (runtime.world().rank() == 0) std::cout << std::setprecision(15) << norm << '\n';
  }
  return solution.converged ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
