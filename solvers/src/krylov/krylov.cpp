#include <latko/solvers/krylov.hpp>

#include "iteration.hpp"

namespace latko {
namespace {

template <class T>
std::unique_ptr<KrylovSolver> make(Krylov method, LinearOperator<T>* inner, MixedOperator& exact) {
  if (inner == nullptr) return nullptr;
  if (method == Krylov::bicgstab) return detail::make_bicgstab(*inner, exact);
  return detail::make_cg(*inner, exact, method == Krylov::cg_positive || exact.is_positive());
}

}  // namespace

std::unique_ptr<KrylovSolver> make_krylov_solver(Krylov method, MixedOperator& m, Precision inner) {
  if (inner == Precision::fixed16) return make(method, m.in_half(), m);
  if (inner == Precision::float32) return make(method, m.in_single(), m);
  return make<double>(method, &m, m);
}

}  // namespace latko
