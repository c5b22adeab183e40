#pragma once

#include <latko/solvers/density.hpp>

namespace latko::detail {

/// The projector on the lowest states of a Hermitian matrix, whose energies are in this `unit`. Its
/// error is ‖X² − X‖. Throws an InputError if the filter resolves no gap above those states.
template <class T>
MatrixFunction<T> project_on_lowest(BlockMatrix<T> x, std::int64_t occupied, double filter,
                                    double unit);

}  // namespace latko::detail
