// An operator of the application's own, from latko's parts: D = D_W + i μ γ5. It prints
// Σ |D⁻¹ b|² for a point source in two ways, which agree because D D† = D_W D_W† + μ².

#include <iomanip>
#include <iostream>

#include <latko/core/runtime.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/operators/mixed_normal_operator.hpp>
#include <latko/operators/propagator.hpp>
#include <latko/operators/slice_matrix.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/solvers/multi_shift.hpp>

namespace {

using Spinors = latko::Field<double>;

class TwistedMass : public latko::MixedOperator {
 public:
  TwistedMass(const latko::GaugeField& gauge, double mass, double mu, int vectors)
      : wilson_(gauge, {mass}),
        gamma5_(gauge.geometry().communicator(), {1, 1, /*plus=*/{1}, /*minus=*/{-1}}),
        work_(gauge.geometry(), wilson_.shape(vectors)),
        factors_{latko::ComplexScalars(vectors, {0, mu}),
                 latko::ComplexScalars(vectors, {0, -mu})} {}

  void apply(const Spinors& out, const Spinors& in, latko::Dagger dagger) override {
    const Spinors turned = work_.subset(0, in.vectors());
    wilson_.apply(out, in, dagger);
    gamma5_.apply(turned, in);
    latko::axpy(out, factors_[dagger == latko::Dagger::yes ? 1 : 0], turned);
  }

 private:
  latko::Wilson wilson_;
  latko::SliceMatrix<double> gamma5_;
  Spinors work_;
  std::array<latko::ComplexScalars, 2> factors_;
};

}  // namespace

int main(int argc, char** argv) try {
  const latko::Runtime runtime(argc, argv);
  if (argc != 2) throw latko::InputError("usage: twisted_mass GAUGE_FILE");
  const auto gauge = latko::read_gauge<3>(argv[1], runtime.world());
  const Spinors b(gauge.geometry(), latko::spinor_shape(3));
  const Spinors x(gauge.geometry(), b.shape());
  latko::set_point_sources(b, {0, 0, 0, 0});

  TwistedMass dirac(gauge, /*mass=*/0.1, /*mu=*/0.3, b.vectors());
  const auto solver =
      latko::make_krylov_solver(latko::Krylov::cg, dirac, latko::Precision::float64);
  solver->solve(x, latko::copy_of<double>(b), {/*targets=*/{1e-24}});
  const double direct = latko::norm2(x)[0];

  TwistedMass wilson(gauge, /*mass=*/0.1, /*mu=*/0, b.vectors());
  latko::MixedNormalOperator normal(wilson, latko::Dagger::yes);
  latko::MultiShiftSolver(normal, {/*tolerance=*/1e-12}).solve({x}, b, {0.3 * 0.3});
  latko::Scalars shifted;
  latko::real_dot(shifted, b, x);
  if (runtime.world().rank() == 0)
    std::cout << std::setprecision(15) << direct << '\n' << shifted[0] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
