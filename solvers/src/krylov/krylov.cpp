#include <latko/solvers/krylov.hpp>

namespace latko {
namespace {

/// What `make` returns for the operator in that precision, or null if there is none.
template <class Make>
auto make_in(Precision precision, MixedOperator& m, const Make& make) {
  const auto if_there = [&](auto* inner) { return inner != nullptr ? make(inner) : nullptr; };
  if (precision == Precision::fixed16) return if_there(m.in_half());
  if (precision == Precision::float32) return if_there(m.in_single());
  return make(static_cast<LinearOperator<double>*>(&m));
}

}  // namespace

const char* name_of(Krylov method) {
  constexpr const char* kNames[] = {"cg", "cg", "bicgstab", "gcr", "multigrid", "auto"};
  return kNames[static_cast<int>(method)];
}

SharedOperator<double> make_inner_cg(MixedOperator& m, Precision inner) {
  // Half precision gets little further without reliable updates, and a looser tolerance would
  // throw the Krylov space away more often.
  constexpr double kTolerance = 1e-3;
  constexpr int kMostIterations = 2000;
  return make_in(inner, m, [&](auto* op) {
    return in_precision<double>(
        as_operator(make_cg(*op, m.is_positive()), kTolerance, kMostIterations));
  });
}

UniqueSolver<double> detail::make_outer_gcr(MixedOperator& m, GcrOptions<double> options,
                                            Precision inner) {
  if (inner == Precision::float64) return make_gcr(m, std::move(options));
  // A precision that is too low for the operator still gains a little at each step. Calling that a
  // stall lets the caller move up.
  options.slowest_rate = 0.9;
  return options.preconditioner ? make_gcr(m, std::move(options)) : nullptr;
}

UniqueSolver<double> make_krylov_solver(Krylov method, MixedOperator& m, Precision inner) {
  detail::require(method != Krylov::multigrid && method != Krylov::automatic,
                  "the method {} needs a Solver", name_of(method));
  return make_in(inner, m, [&](auto* sloppy) {
    if (method == Krylov::gcr) return detail::make_outer_gcr(m, {make_inner_cg(m, inner)}, inner);
    if (method == Krylov::bicgstab) return make_bicgstab(m, sloppy);
    return make_cg(m, method == Krylov::cg_positive || m.is_positive(), sloppy);
  });
}

}  // namespace latko
