/* Uses the block-sparse half alone, so the linker takes nothing from the lattice half. */
#include <latko.h>
#include <stddef.h>

int main(int argc, char** argv) {
  latko_context* context = NULL;
  latko_grid* grid = NULL;
  MPI_Init(&argc, &argv);
  const int failed = latko_context_create(&context, MPI_COMM_WORLD) != LATKO_OK ||
                     latko_grid_create(&grid, context, 1) != LATKO_OK;
  latko_grid_destroy(grid);
  latko_context_destroy(context);
  MPI_Finalize();
  return failed;
}
