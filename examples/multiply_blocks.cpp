// Squares a symmetric block-tridiagonal matrix, on any number of ranks.

#include <iostream>

#include <latko/comms/block_assembly.hpp>
#include <latko/core/runtime.hpp>
#include <latko/operators/block_algebra.hpp>
#include <latko/operators/block_multiply.hpp>

int main(int argc, char** argv) try {
  const latko::Runtime runtime(argc, argv);
  const latko::BlockAxis axis{latko::repeat_blocks({2}, 200)};
  const latko::BlockLayout layout(latko::BlockGrid(runtime.world()), axis, axis);

  latko::BlockList<double> triangle;
  for (int i = runtime.world().rank(); i < 100; i += runtime.world().size()) {
    triangle.add(i, i, {2, -1, -1, 2});
    if (i > 0) triangle.add(i, i - 1, {0, 0, -1, 0});
  }
  const auto a = latko::assemble(layout, triangle, latko::Symmetry::symmetric);

  latko::BlockMatrix<double> c(layout);
  latko::multiply(1.0, a, a, 0.0, c);
  const double trace = latko::trace(c);
  if (runtime.world().rank() == 0) std::cout << trace << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
