// The cases that time a Schur operator: clover-schur, mobius-schur and mobius-cg.

#include <cmath>

#include "bench_cases.hpp"
#include "iteration_timing.hpp"

namespace latko::detail {
namespace {

void apply_plain(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                 const Action& action) {
  const double mass = action.real("mass");
  if (action.name() != "mobius")
    return plain_dirac(out, in, gauge, WilsonParameters{mass, action.real("csw"), action.hop()});
  plain_dirac(out, in, gauge,
              MobiusParameters{mass, action.integer("ls"), action.real("m5"), action.real("b5"),
                               action.real("c5"), action.hop()});
}

/// M z by the plain D: with no source, D applied to the x that z stands for is M z on the odd
/// sites, and zero on the even ones.
Field<double> plain_schur(EvenOddOperator& dirac, const BenchProblem& problem, const Action& action,
                          const Field<double>& z) {
  const Field<double> x(problem.geometry(), problem.shape(Parity::all), "solution");
  const Field<double> product(problem.geometry(), x.shape(), "product");
  dirac.reconstruct(x, copy_of<double>(z), product);
  apply_plain(product, x, problem.gauge, action);
  if (!(norm2(product.even())[0] < 1e-26 * norm2(z)[0]))
    throw Error("the even sites are not eliminated");
  return copy_of<double>(product.odd());
}

/// The error of M z, and that of z† M† M z, which is |M z|².
template <class T>
double error_of_normal(LinearOperator<T>& m, const Field<T>& z, const Field<double>& expected) {
  const Field<T> middle(z.geometry(), z.shape(), "middle");
  const Field<T> out(z.geometry(), z.shape(), "output");
  m.apply(middle, z, Dagger::no);
  m.apply(out, middle, Dagger::yes);
  ComplexScalars product;
  dot(product, z, out);
  return relative_error(middle, expected) + std::abs(product[0] / norm2(expected)[0] - 1.0);
}

}  // namespace

std::vector<BenchResult> bench_clover_schur(const Communicator& communicator,
                                            const BenchSettings& settings) {
  const BenchProblem problem(communicator, settings, kUsualExtent, 1);
  const Field<double> z = problem.noise(Parity::odd, 2);
  Field<double> expected;
  return problem.for_each_variant({Recon::automatic}, [&](auto stored, Recon recon) {
    using T = decltype(stored);
    const Action action =
        problem.action({{"action", "clover"}, {"mass", 0.1}, {"csw", 1.5}}, recon);
    const auto dirac = make_dirac(problem.gauge, action);
    if (expected.empty()) expected = plain_schur(*dirac, problem, action, z);
    LinearOperator<T>& m = operator_in<T>(dirac->schur());
    const Field<T> in = copy_of<T>(z);
    const double error = error_of_normal(m, in, expected);
    const Field<T> out(z.geometry(), z.shape(), "output");
    const Timing timing = time_calls(communicator, [&] { m.apply(out, in, Dagger::no); });
    return problem.result("clover-schur", kPrecisionOf<T>,
                          problem.wilson_recon(kPrecisionOf<T>, recon), timing, error);
  });
}

namespace {

/// Checks the Möbius operator in each precision, and then lets `time(T{}, dirac, z)` time
/// something.
template <class Time>
std::vector<BenchResult> with_mobius(const char* name, const Communicator& communicator,
                                     const BenchSettings& settings, const Time& time) {
  const BenchProblem problem(communicator, settings, kUsualMobiusExtent, mobius_slices(settings));
  const Field<double> z = problem.noise(Parity::odd, 2);
  Field<double> expected;
  return problem.for_each_variant({Recon::automatic}, [&](auto stored, Recon recon) {
    using T = decltype(stored);
    const Action action = problem.action({{"action", "mobius"}, {"mass", 0.01}}, recon);
    const auto dirac = make_dirac(problem.gauge, action);
    if (expected.empty()) expected = plain_schur(*dirac, problem, action, z);
    const double error = error_of_normal(operator_in<T>(dirac->schur()), copy_of<T>(z), expected);
    return problem.result(name, kPrecisionOf<T>, problem.wilson_recon(kPrecisionOf<T>, recon),
                          time(stored, dirac->schur(), z), error);
  });
}

}  // namespace

std::vector<BenchResult> bench_mobius_schur(const Communicator& communicator,
                                            const BenchSettings& settings) {
  return with_mobius("mobius-schur", communicator, settings,
                     [&](auto stored, MixedOperator& m, const Field<double>& z) {
                       using T = decltype(stored);
                       NormalOperator<T> normal(operator_in<T>(m));
                       const Field<T> in = copy_of<T>(z);
                       const Field<T> out(z.geometry(), z.shape(), "output");
                       return time_calls(communicator, [&] { normal.apply(out, in, Dagger::no); });
                     });
}

std::vector<BenchResult> bench_mobius_cg(const Communicator& communicator,
                                         const BenchSettings& settings) {
  return with_mobius("mobius-cg", communicator, settings,
                     [&](auto stored, MixedOperator& m, const Field<double>& z) {
                       return time_cg_iteration(m, kPrecisionOf<decltype(stored)>, z);
                     });
}

}  // namespace latko::detail
