// A Kokkos application that runs MPI and Kokkos itself, and keeps its fields in Views. On unit
// links the solution for a constant source is 1 / mass, which it prints.

#include <iostream>

#include <latko/core/execution_space.hpp>
#include <latko/core/field_views.hpp>
#include <latko/core/runtime.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/solvers/solve.hpp>

namespace {

double solve_on(MPI_Comm communicator) {
  const latko::Runtime runtime(communicator);
  const latko::Geometry geometry(runtime.world(), {8, 8, 8, 8});
  latko::Wilson dirac(latko::GaugeField(geometry, 3), {/*mass=*/0.25, /*csw=*/0, {{1, 1, 1, 1}}});

  const Kokkos::DefaultExecutionSpace instance;  // or one from partition_space, or around a stream
  latko::set_execution_space(instance);

  const Kokkos::View<Kokkos::complex<double>***> psi("psi", geometry.local_volume(), 1, 12);
  Kokkos::deep_copy(psi, 1.0);
  const latko::Field<double> source(geometry, dirac.shape(1));
  latko::load_view(source, psi);
  latko::store_view(psi, latko::solve(dirac, source).x);

  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), psi)(0, 0, 0).real();
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  std::cout << solve_on(MPI_COMM_WORLD) << '\n';
  Kokkos::finalize();
  MPI_Finalize();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
