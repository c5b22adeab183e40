// The low modes of `low_modes` in a spinor file; docs/files.md has the layout.
#pragma once

#include <latko/io/spinor_file.hpp>
#include <latko/solvers/solve.hpp>

namespace latko {

/// `notes` become text attributes.
void write_low_modes(const std::filesystem::path& path, const Eigenpairs& pairs, Notes notes = {});

/// The first `count` of them, or with 0 all. Throws an InputError for those of another operator.
Eigenpairs read_low_modes(const std::filesystem::path& path, EvenOddOperator& dirac, int count = 0);

}  // namespace latko
