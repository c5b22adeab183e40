/* A C code that keeps its fields as MILC does, even sites first, and has latko solve for a HISQ
 * pion. It reads data/su3_a.nersc by itself, to stand for a code with its own input. */

#include <latko.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  double e[3][3][2];
} su3_matrix;

static const int size[4] = {4, 6, 8, 12};

static void fail(const char* message) {
  fprintf(stderr, "%s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
  exit(1);
}

static void check(latko_status status) {
  if (status != LATKO_OK) fail(latko_last_error());
}

/* The place of the site with this lexicographic index, and its global coordinates. */
static int node_index(int x[4], int index, int sites, const int origin[4], const int extent[4]) {
  for (int mu = 0, rest = index; mu < 4; rest /= extent[mu++])
    x[mu] = origin[mu] + rest % extent[mu];
  return (index + (x[0] + x[1] + x[2] + x[3]) % 2 * sites) / 2;
}

/* The file ends with four big-endian matrices for each site. */
static void read_site(su3_matrix link[4], FILE* file, const int x[4]) {
  unsigned char bytes[4 * sizeof *link];
  const long site = x[0] + size[0] * (x[1] + size[1] * (x[2] + size[2] * x[3]));
  const long offset = (site - (long)size[0] * size[1] * size[2] * size[3]) * (long)sizeof bytes;
  if (fseek(file, offset, SEEK_END) != 0 || fread(bytes, sizeof bytes, 1, file) != 1)
    fail("the gauge file is too short");
  for (size_t i = 0; i < sizeof bytes; i += 8) {
    uint64_t word = 0;
    for (int k = 0; k < 8; ++k) word = word << 8U | bytes[i + k];
    memcpy((char*)link + i, &word, 8);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL) fail("usage: hisq_pion PATH/su3_a.nersc");

  latko_context* context = NULL;
  latko_lattice* lattice = NULL;
  int origin[4];
  int extent[4];
  check(latko_context_create(&context, MPI_COMM_WORLD));
  check(latko_lattice_create(&lattice, context, size, NULL));
  check(latko_lattice_block(NULL, origin, extent, lattice));

  const int sites = extent[0] * extent[1] * extent[2] * extent[3];
  su3_matrix(*links)[4] = calloc(sites, sizeof *links);
  su3_matrix* quarks = calloc(sites, sizeof *quarks); /* a row for each source colour */
  if (links == NULL || quarks == NULL) fail("out of memory");
  int x[4];
  for (int i = 0; i < sites; ++i) {
    const int place = node_index(x, i, sites, origin, extent);
    read_site(links[place], file, x);
    for (int c = 0; c < 3; ++c) quarks[place].e[c][c][0] = x[0] + x[1] + x[2] + x[3] == 0;
  }
  fclose(file);

  const latko_array_layout milc = {.size = sizeof milc, .sites = LATKO_EVEN_ODD};
  latko_gauge* gauge = NULL;
  check(latko_gauge_create(&gauge, lattice, 3));
  check(latko_gauge_load(gauge, links, sites * INT64_C(72), &milc));

  const latko_dirac_options hisq = {.size = sizeof hisq, .action = LATKO_HISQ, .mass = 0.05};
  const latko_field_options set = {.size = sizeof set, .kind = LATKO_COLOR_VECTORS, .vectors = 3};
  const latko_solve_options options = {.size = sizeof options, .tolerance = 1e-12};
  latko_dirac* dirac = NULL;
  latko_field* field = NULL;
  check(latko_dirac_create(&dirac, gauge, &hisq));
  check(latko_field_create(&field, lattice, &set));
  check(latko_field_load(field, quarks, sites * INT64_C(18), &milc));
  check(latko_solve(field, NULL, dirac, field, &options));
  check(latko_field_store(quarks, sites * INT64_C(18), field, &milc));

  double pion[12] = {0};
  for (int i = 0; i < sites; ++i) {
    const su3_matrix* q = &quarks[node_index(x, i, sites, origin, extent)];
    for (int k = 0; k < 18; ++k)
      pion[x[3]] += q->e[k / 6][k / 2 % 3][k % 2] * q->e[k / 6][k / 2 % 3][k % 2];
  }
  MPI_Allreduce(MPI_IN_PLACE, pion, 12, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (origin[0] + origin[1] + origin[2] + origin[3] == 0) {
    for (int t = 0; t < 12; ++t) printf("%.15g\n", pion[t]);
  }

  free(links);
  free(quarks);
  latko_field_destroy(field);
  latko_dirac_destroy(dirac);
  latko_gauge_destroy(gauge);
  latko_lattice_destroy(lattice);
  latko_context_destroy(context);
  MPI_Finalize();
  return 0;
}
