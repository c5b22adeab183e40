// Matrices that are stored as their upper triangle of blocks. `mirror` is the `mirror_of` their
// symmetry.
#pragma once

#include <latko/comms/block_assembly.hpp>

namespace latko::detail {

/// Both triangles, from the `upper` one that this rank holds in the layout. Collective.
template <class T>
LocalMatrix<T> whole_of(const BlockLayout& layout, const LocalMatrix<T>& upper, Transpose mirror);

/// The upper triangle of (M + its mirror image) / 2. Throws an InputError that calls M by its
/// `name` unless that differs from M in no more than the last half of the digits. With a null name
/// it takes any M. Collective.
template <class T>
LocalMatrix<T> triangle_of(const BlockLayout& layout, const LocalMatrix<T>& whole, Transpose mirror,
                           const char* name = "the matrix");

/// Gives the blocks on the diagonal their symmetry to the last bit. Throws an InputError that names
/// one that does not have it to half the digits, of itself or of a typical block row. Collective.
template <class T>
void settle_diagonal_blocks(const BlockLayout& layout, const LocalMatrix<T>& triangle);

}  // namespace latko::detail
