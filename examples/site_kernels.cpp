// Kernels of the application's own. For clover fermions it prints the rho correlator, and then the
// pion's after Gaussian smearing of the sink with the covariant Laplacian.

#include <iomanip>
#include <iostream>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/runtime.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/operators/propagator.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/solvers/solve.hpp>

int main(int argc, char** argv) try {
  const latko::Runtime runtime(argc, argv);
  if (argc != 2) throw latko::InputError("usage: site_kernels GAUGE_FILE");
  const auto gauge = latko::read_gauge<3>(argv[1], runtime.world());
  latko::Wilson dirac(gauge, {/*mass=*/-0.1, /*csw=*/1.5});
  const latko::Field<double> work(gauge.geometry(), dirac.shape(12));
  latko::set_point_sources(work, {0, 0, 0, 0});
  const latko::Solution quark = latko::solve(dirac, work, {/*tolerance=*/1e-12});

  // C(t) = Σ tr[ γ5 γx S γx γ5 S† ]
  const latko::SiteReader<latko::site::Propagator<3>> s(quark.x);
  const latko::Gamma g = latko::gamma5() * latko::gamma(0);
  const auto rho = latko::sum_by_time_slice(
      "rho", gauge.geometry(), LATKO_SITE(x) { return dot(s(x), g * s(x) * adjoint(g)).re; });

  const latko::SiteReader<latko::site::ColorMatrix<3>> u(gauge, /*reach=*/1);
  const latko::SiteReader<latko::site::Spinor<3>> psi(quark.x, /*reach=*/1);
  const latko::SiteWriter<latko::site::Spinor<3>> laplacian(work);
  for (int step = 0; step < 6; ++step) {
    latko::for_each_site(
        "laplacian", work, LATKO_SITE(x) {
          auto sum = -6 * psi(x);
          for (int i = 0; i < 3; ++i)
            sum += u(x, i) * psi(x + i) + adjoint(u(x - i, i)) * psi(x - i);
          laplacian(x) = sum;
        });
    latko::axpby(quark.x, 1.5 * 1.5 / (4 * 6), work, 1);  // ψ += w² Δψ / 4n
  }

  for (const auto& correlator : {rho, latko::pion_correlator(quark.x)}) {
    for (const double value : correlator) {
      if (runtime.world().rank() == 0) std::cout << std::setprecision(15) << value << '\n';
    }
  }
  return quark.converged ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
