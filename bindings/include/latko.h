/* latko from C99. docs/embedding.md is the guide, and docs/conventions.md has the formulas.
 *
 * Calls. One that takes a handle is collective over the ranks of that handle's context, with the
 * same options on each, unless it says otherwise. Use one thread at a time. Outputs come first,
 * and no array is kept after a call. A call that fails sets the handles that it makes to NULL.
 *
 * Handles keep what they need alive, so they may be destroyed in any order, but before MPI ends.
 * Destroying NULL does nothing.
 *
 * Options and reports begin with their own size, and later releases only append members. Zero
 * is the default of every option, and NULL stands for all defaults or for no report:
 *
 *     latko_solve_options options = {.size = sizeof options, .tolerance = 1e-12};
 */
#ifndef LATKO_H
#define LATKO_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Status and context ---- */

typedef int latko_status;
enum {
  LATKO_OK = 0,
  LATKO_FAILURE = 1,
  LATKO_BAD_INPUT = 2, /* the caller can cure it */
  LATKO_NOT_CONVERGED = 3
};

/* These four are not collective, and never return NULL. */
const char* latko_version(void);
const char* latko_backend(void);
/* The cause of this thread's last failure, until its next one. */
const char* latko_last_error(void);
/* A reason to doubt the file that this thread read last, or an empty text. */
const char* latko_last_warning(void);

typedef struct latko_context latko_context;

/* Works on a duplicate of `communicator`. MPI must be running. If the application has not started
 * Kokkos, latko does, and ends it within MPI_Finalize. */
latko_status latko_context_create(latko_context** context, MPI_Comm communicator);
latko_status latko_context_create_f(latko_context** context, MPI_Fint communicator);
void latko_context_destroy(latko_context* context);
/* Puts the later kernels and copies of all contexts on a cudaStream_t or hipStream_t, in order with
 * the application's own work there. It must live until NULL or another takes its place. Not
 * collective. */
latko_status latko_context_set_stream(const latko_context* context, void* stream);

/* Names the time until the matching latko_region_end on this thread, for a profile and for Nsight,
 * rocprof and Kokkos's tools. Regions nest. In one for files, time in the host's code counts as
 * I/O. These need no context, and are not collective. */
latko_status latko_region_begin(const char* name);
latko_status latko_region_begin_files(const char* name);
latko_status latko_region_end(void);

enum { LATKO_HOST = 0, LATKO_DEVICE = 1 };
enum { LATKO_DOUBLE = 1, LATKO_SINGLE = 2, LATKO_HALF = 3, LATKO_COMPLEX_DOUBLE = 4 };

/* ---- Lattices and fields ---- */

typedef struct latko_lattice latko_lattice;
typedef struct latko_gauge latko_gauge;
typedef struct latko_field latko_field;

/* `ranks` is the grid of ranks, which are numbered with x fastest, or NULL for latko's choice. */
latko_status latko_lattice_create(latko_lattice** lattice, const latko_context* context,
                                  const int size[4], const int ranks[4]);
/* The whole lattice, and this rank's block of it. Each may be NULL. Not collective. */
latko_status latko_lattice_block(int size[4], int origin[4], int extent[4],
                                 const latko_lattice* lattice);
void latko_lattice_destroy(latko_lattice* lattice);

enum { LATKO_LEXICOGRAPHIC = 0, LATKO_EVEN_ODD = 1, LATKO_EVEN_ONLY = 2, LATKO_ODD_ONLY = 3 };

/* How an application's array holds a rank's block: [site][member][real]. The members are the four
 * directions of links, or the vectors of a set, each with its slices. The reals are [row][column],
 * [spin][colour] or [colour], and then the real and imaginary part. */
typedef struct {
  size_t size;
  int memory;        /* LATKO_HOST, or LATKO_DEVICE once the application's kernels are done */
  int precision;     /* LATKO_DOUBLE, the default, or LATKO_SINGLE */
  int sites;         /* x is fastest in each order; ..._ONLY leaves the other sites alone */
  int members_apart; /* if not 0, the array is [member][site][real] */
} latko_array_layout;

/* With LATKO_OPEN, the time links of the last slice are zero matrices, in arrays too. */
enum { LATKO_PERIODIC = 0, LATKO_OPEN = 1 };

/* A periodic unit field of SU(colors). */
latko_status latko_gauge_create(latko_gauge** gauge, const latko_lattice* lattice, int colors);
/* The same for a group such as "su3" or "sp4", and either boundary in time. */
latko_status latko_gauge_create_as(latko_gauge** gauge, const latko_lattice* lattice,
                                   const char* group, int boundary);
/* `subgroup` is not 0 for a group that is smaller than SU(colors), such as Sp(4). Not collective.
 */
latko_status latko_gauge_kind(int* colors, int* subgroup, int* boundary, const latko_gauge* gauge);
/* Makes a lattice and a field from a file of any format that states their size. For a file that
 * does not name its group, create the field and call latko_gauge_read_into. */
latko_status latko_gauge_read(latko_gauge** gauge, latko_lattice** lattice,
                              const latko_context* context, const char* path, const int ranks[4]);
/* Replaces the links by those of a file, which need not state its size. */
latko_status latko_gauge_read_into(latko_gauge* gauge, const char* path);
/* What a file says of its field, under NERSC's keys such as SEQUENCE_NUMBER and ENSEMBLE_LABEL.
 * `read` gives a field these, `write` stores them, and `load` and `move` clear them. A value stays
 * valid until they change, and is empty for a key that is not there. Not collective. */
const char* latko_gauge_metadata(const latko_gauge* gauge, const char* key);
latko_status latko_gauge_set_metadata(latko_gauge* gauge, const char* key, const char* value);
/* `format` is nersc, milc, ildg, openqcd, hirep or hdf5. A file of another kind is not replaced. */
latko_status latko_gauge_write(const char* path, const char* format, const latko_gauge* gauge);
/* `count` is the number of reals in the array. The links hold no staggered phase and no boundary
 * sign. Links that are not in the group are refused, and the field is unusable until a load
 * succeeds. Those in single precision are made unitary in double. */
latko_status latko_gauge_load(latko_gauge* gauge, const void* values, int64_t count,
                              const latko_array_layout* layout);
latko_status latko_gauge_store(void* values, int64_t count, const latko_gauge* gauge,
                               const latko_array_layout* layout);
latko_status latko_gauge_plaquette(double* mean, const latko_gauge* gauge);
void latko_gauge_destroy(latko_gauge* gauge);

enum { LATKO_SPINORS = 0, LATKO_COLOR_VECTORS = 1, LATKO_LINKS = 2 };

typedef struct {
  size_t size;
  int kind;
  int colors;  /* default 3; for spinors, the dimension of their representation */
  int vectors; /* default 1; not for links */
  int slices;  /* default 1; Ls for the five-dimensional spinors of Moebius fermions */
} latko_field_options;

/* A field of zeros, which stays on the device in double precision. Only `load` and `store` copy
 * it from or to the application. */
latko_status latko_field_create(latko_field** field, const latko_lattice* lattice,
                                const latko_field_options* options);
latko_status latko_field_load(latko_field* field, const void* values, int64_t count,
                              const latko_array_layout* layout);
latko_status latko_field_store(void* values, int64_t count, const latko_field* field,
                               const latko_array_layout* layout);
/* y = a x + b y */
latko_status latko_field_axpby(latko_field* y, double a, const latko_field* x, double b);
/* Re(x^+ y), over all vectors. */
latko_status latko_field_dot(double* product, const latko_field* x, const latko_field* y);
void latko_field_destroy(latko_field* field);

/* ---- Dirac operators and solves ---- */

typedef struct latko_dirac latko_dirac;

enum { LATKO_WILSON = 0, LATKO_CLOVER = 1, LATKO_MOBIUS = 2, LATKO_STAGGERED = 3, LATKO_HISQ = 4 };

typedef struct {
  size_t size;
  int action;
  int adjoint;       /* if not 0, the fermions are in the adjoint representation */
  int periodic_time; /* if not 0, time is not antiperiodic */
  int ls;            /* default 12 */
  double mass;
  double csw;    /* LATKO_CLOVER needs one */
  double m5;     /* positive; default 1.8 */
  double b5, c5; /* 1.5 and 0.5 if both are 0 */
  double naik_epsilon;
  double twist[4]; /* a fermion also gains exp(i twist[mu]) across the boundary */
  /* Any keys of docs/actions.md, which go before the members above, or NULL. They are written as in
   * a run file, with commas: "stout_steps = 2, theta = [0, 0, 0.5, 1], hasenbusch = [0.2, 0.5]" */
  const char* keys;
} latko_dirac_options;

/* An operator keeps its own copy of the links, which only `update` changes. */
latko_status latko_dirac_create(latko_dirac** dirac, const latko_gauge* gauge,
                                const latko_dirac_options* options);
latko_status latko_dirac_update(latko_dirac* dirac, const latko_gauge* gauge);
/* A staggered operator on the application's fat links, and long links unless those are NULL. They
 * hold no staggered phase and no boundary sign. Of the options, the mass and the boundary count. */
latko_status latko_dirac_create_from_links(latko_dirac** dirac, const latko_field* fat,
                                           const latko_field* long_links,
                                           const latko_dirac_options* options);
/* out = D in, or D^+ in. */
latko_status latko_dirac_apply(latko_field* out, latko_dirac* dirac, const latko_field* in,
                               int dagger);
void latko_dirac_destroy(latko_dirac* dirac);

/* The fat and the long HISQ links, and the projected first level. Each may be NULL. */
latko_status latko_hisq_links(latko_field* fat, latko_field* long_links, latko_field* unitarized,
                              const latko_gauge* gauge, double naik_epsilon);

/* A multigrid set-up for Wilson and clover operators; see docs/multigrid.md. A solve makes its own
 * where that pays. One made here also serves other masses, and can be stored. */
typedef struct latko_multigrid latko_multigrid;

typedef struct {
  size_t size;
  int levels; /* with the finest */
  int smoothing_steps, setup_rounds;
  int null_vectors[5];  /* of the finest level, the next, and so on; each a multiple of 8 */
  int aggregates[5][4]; /* their extents on the same levels */
  double coarse_tolerance;
} latko_multigrid_options;

latko_status latko_multigrid_create(latko_multigrid** multigrid, latko_dirac* dirac,
                                    const latko_multigrid_options* options);
/* A file that was written for other links is refused. */
latko_status latko_multigrid_read(latko_multigrid** multigrid, latko_dirac* dirac, const char* path,
                                  const latko_multigrid_options* options);
latko_status latko_multigrid_write(const char* path, const latko_multigrid* multigrid,
                                   latko_dirac* dirac);
/* Follows another mass or new links, as a solve does by itself, and improves the null vectors by
 * so many rounds. */
latko_status latko_multigrid_update(latko_multigrid* multigrid, latko_dirac* dirac, int rounds);
void latko_multigrid_destroy(latko_multigrid* multigrid);

/* The lowest eigenpairs of M M^+ on the odd sites, for the Schur form M, or for staggered and HISQ
 * operators those of 4 m^2 - D^2. */
typedef struct latko_modes latko_modes;

/* `tolerance` is on |A u - lambda u|, relative to the largest eigenvalue; 0 stands for 1e-10. */
latko_status latko_modes_create(latko_modes** modes, latko_dirac* dirac, int count,
                                double tolerance);
/* A file that was written for another operator is refused. */
latko_status latko_modes_read(latko_modes** modes, latko_dirac* dirac, const char* path);
latko_status latko_modes_write(const char* path, const latko_modes* modes);
latko_status latko_modes_count(int* count, const latko_modes* modes);
/* Pair `index`, from 0 in rising order. Each output may be NULL. The even sites become zero. */
latko_status latko_modes_get(double* value, latko_field* vector, const latko_modes* modes,
                             int index);
void latko_modes_destroy(latko_modes* modes);

enum { LATKO_AUTO = 0, LATKO_BICGSTAB = 1, LATKO_GCR = 2, LATKO_CG = 3, LATKO_MULTIGRID = 4 };

typedef struct {
  size_t size;
  double tolerance;      /* on the true residual; default 1e-10 */
  double reliable_delta; /* default 0.1 */
  int max_iterations;    /* default 10000 */
  int method;            /* by default latko chooses, and moves on if that is too slow */
  int sloppy;            /* the precision of the iterations; by default latko's choice */
  int batch;             /* the sources solved at once; by default what fits */
  int split[4]; /* sub-grids along each axis; default 1. With split[0] = -1, the fastest layout */
  int global_residual; /* if not 0, stop at the tolerance even where far time slices are wrong */
  int has_guess;       /* if not 0, latko_solve starts from what x holds */
  latko_multigrid* multigrid;   /* a set-up for latko_solve to use, or NULL */
  const latko_modes* deflation; /* low modes for it to deflate with, or NULL */
} latko_solve_options;

typedef struct {
  size_t size;
  double true_residual; /* the largest |b - D x| / |b| */
  int iterations;       /* the most that a source took */
  int sub_grids;
  double slice_residual; /* see docs/solvers.md */
  int method, sloppy;    /* used in the end */
} latko_solve_report;

/* Solves D x = b for each vector of b. For Moebius fermions, fields of one slice are the physical
 * quark fields. On LATKO_NOT_CONVERGED, x is the last iterate and the report is filled. The
 * operator keeps the work fields and sub-grids of its last kind of solve. */
latko_status latko_solve(latko_field* x, latko_solve_report* report, latko_dirac* dirac,
                         const latko_field* b, const latko_solve_options* options);
/* Solves D(masses[i]) x[i] = b by multi-shift CG, for staggered and HISQ operators. */
latko_status latko_solve_masses(latko_field* const x[], latko_solve_report* report,
                                latko_dirac* dirac, const latko_field* b, int count,
                                const double masses[], const latko_solve_options* options);
/* Solves (K + shifts[i]) x[i] = b by multi-shift CG, and leaves the other checkerboard alone. K is
 * 4 m^2 - D^2 on the even sites for staggered and HISQ operators, and else M^+ M on the odd sites,
 * for the Schur form M. It takes no batch and no split, and stops at the global residual. */
latko_status latko_solve_shifts(latko_field* const x[], latko_solve_report* report,
                                latko_dirac* dirac, const latko_field* b, int count,
                                const double shifts[], const latko_solve_options* options);

/* ---- Actions and forces ----
 *
 * Momenta are a field of LATKO_LINKS, traceless and anti-Hermitian: H = -1/2 sum tr P^2 + S. */

typedef struct latko_action latko_action;

enum {
  LATKO_PLAQUETTE = 0,
  LATKO_SYMANZIK = 1,
  LATKO_IWASAKI = 2,
  LATKO_ONE_LOOP_SYMANZIK = 3,
  LATKO_DBW2 = 4
};

typedef struct {
  size_t size;
  int action;
  int flavors; /* for LATKO_ONE_LOOP_SYMANZIK, as is u0 */
  double beta;
  double u0;  /* default 1 */
  double c_g; /* for open boundaries; default 1 */
} latko_gauge_action_options;

typedef struct {
  size_t size;
  int flavors; /* default 2 */
  int stout_steps;
  double stout_rho;
  double force_tolerance;  /* default 1e-7 */
  double action_tolerance; /* default 1e-10 */
  double force_filter;     /* of HISQ's projection; default 5e-5, and none if negative */
} latko_fermion_action_options;

/* `gauge` only gives the lattice and the group. */
latko_status latko_gauge_action_create(latko_action** action, const latko_gauge* gauge,
                                       const latko_gauge_action_options* options);
latko_status latko_fermion_action_create(latko_action** action, const latko_gauge* gauge,
                                         const latko_dirac_options* dirac,
                                         const latko_fermion_action_options* options);
/* Draws the pseudofermions. Give each action and each trajectory another seed. */
latko_status latko_action_refresh(latko_action* action, const latko_gauge* gauge, uint64_t seed);
latko_status latko_action_value(double* value, latko_action* action, const latko_gauge* gauge);
/* P += step dP/dtau, where dP/dtau is the force of the action. */
latko_status latko_action_force(latko_field* momenta, double step, latko_action* action,
                                const latko_gauge* gauge);
/* The same for an application that has its own pseudofermions. S is the sum of
 * weights[i] x[i]^+ K x[i] at fixed x, with K as in latko_solve_shifts, and with a clover term
 * also -flavors log det A_ee. The action sum r[i] b^+ (K + shifts[i])^-1 b has weights = -r. */
latko_status latko_fermion_force(latko_field* momenta, double step, latko_action* action,
                                 const latko_gauge* gauge, int count, const double weights[],
                                 latko_field* const x[]);
void latko_action_destroy(latko_action* action);

/* Draws momenta from exp(-H). */
latko_status latko_momenta_draw(latko_field* momenta, uint64_t seed);
/* U = exp(step P) U */
latko_status latko_gauge_move(latko_gauge* gauge, const latko_field* momenta, double step);
/* For Wilson's gauge action: so many heat-bath sweeps, each followed by `overrelaxation` sweeps of
 * over-relaxation. Give each call another seed. */
latko_status latko_gauge_heat_bath(latko_gauge* gauge, double beta, int sweeps, int overrelaxation,
                                   uint64_t seed);

/* ---- Smearing, flow and measurements ----
 *
 * docs/gauge-observables.md and docs/hadrons.md have the formulas. `count` is the number of reals
 * in an array, which every rank gets whole. A call that changes the links clears their metadata. */

latko_status latko_gauge_copy(latko_gauge* gauge, const latko_gauge* original);
/* In place. If `in_space` is not 0, each time slice is smeared by itself. */
latko_status latko_gauge_stout(latko_gauge* gauge, int steps, double rho, int in_space);

typedef struct {
  size_t size;
  double plaquette, rectangle;
  double polyakov[2];
  double topological_charge, energy_density; /* of the clover field strength */
} latko_gauge_report;

latko_status latko_gauge_measure(latko_gauge_report* report, const latko_gauge* gauge);
/* slices[t][3]: the energy density, that of the plaquettes, and the charge of each time slice. */
latko_status latko_gauge_slices(double slices[], int count, const latko_gauge* gauge);
/* The plaquette and the link trace in a representation, such as "antisymmetric". */
latko_status latko_gauge_characters(double means[2], const latko_gauge* gauge, const char* rep);
/* loops[r - 1][t - 1], for r up to `most_r` and t up to `most_t`. */
latko_status latko_gauge_wilson_loops(double loops[], int count, const latko_gauge* gauge,
                                      int most_r, int most_t);

typedef struct {
  size_t size;
  double step;      /* the longest, or with a tolerance the first; default 0.01 */
  double tolerance; /* if not 0, the steps adapt */
} latko_flow_options;

/* Flows in place up to `time`. The history has count / 4 points at equal intervals, which may be
 * none. Each is t, t^2 E, t^2 E from the plaquette, and the topological charge. */
latko_status latko_gauge_flow(double history[], int count, latko_gauge* gauge, double time,
                              const latko_flow_options* options);
/* t0 and w0 of such a history, or of the mean of several. One that it does not reach is NaN. A
 * reference of 0 stands for 0.3. Not collective. */
latko_status latko_flow_scales(double scales[2], const double history[], int count,
                               double reference);

enum { LATKO_COULOMB = 0, LATKO_LANDAU = 1 };

typedef struct {
  size_t size;
  int condition;
  int max_iterations;    /* default 50000 */
  double tolerance;      /* on theta; default 1e-14 */
  double overrelaxation; /* default 1.7 */
} latko_fix_options;

typedef struct {
  size_t size;
  double functional, theta;
  int64_t iterations;
} latko_fix_report;

/* On LATKO_NOT_CONVERGED, the links are as they were. */
latko_status latko_gauge_fix(latko_gauge* gauge, latko_fix_report* report,
                             const latko_fix_options* options);

enum { LATKO_POINT = 0, LATKO_WALL = 1, LATKO_SLICE_NOISE = 2, LATKO_VOLUME_NOISE = 3 };

/* The first three kinds give vector v the spin v / colors and the colour v % colors. With a vector
 * for each, their solutions are a propagator. LATKO_VOLUME_NOISE is Z2 noise in every component,
 * for which latko_field_dot with the solutions, over the volume and the vectors, is the condensate.
 */
latko_status latko_field_source(latko_field* field, int kind, const int position[4], uint64_t seed);
/* Gaussian smearing in place. Of the options, the representation and the boundary count. */
latko_status latko_field_smear(latko_field* field, const latko_gauge* gauge, double width,
                               int steps, const latko_dirac_options* options);

/* The real and the imaginary part on each time slice, counted from the source's position. Names are
 * such as "rho" or "gtg5:g5", and "nucleon" or "delta". Of the options, the boundary counts. */
latko_status latko_meson(double correlator[], int count, const char* name, const latko_field* quark,
                         const latko_field* antiquark, const int momentum[3],
                         const int position[4]);
latko_status latko_baryon(double correlator[], int count, const char* name,
                          const latko_field* quark, const int position[4],
                          const latko_dirac_options* options);

/* For Moebius fermions: the five-dimensional b of a physical source, and the physical solution in a
 * five-dimensional x. The mid-point correlator of x has a real for each of the lattice's times. */
latko_status latko_dirac_import_source(latko_field* b, latko_dirac* dirac,
                                       const latko_field* source);
latko_status latko_dirac_export_solution(latko_field* solution, latko_dirac* dirac,
                                         const latko_field* x);
latko_status latko_midpoint(double correlator[], int count, const latko_field* x);

/* ---- Block-sparse matrices ---- */

typedef struct latko_grid latko_grid;
typedef struct latko_matrix latko_matrix;

/* The ranks in `rows` rows, or with 0 as near to a square as may be. They fill it row by row. */
latko_status latko_grid_create(latko_grid** grid, const latko_context* context, int rows);
/* Its rows and columns, and this rank's place, from 0. Not collective. */
latko_status latko_grid_shape(int shape[2], int place[2], const latko_grid* grid);
void latko_grid_destroy(latko_grid* grid);

/* A matrix without blocks, of LATKO_DOUBLE, LATKO_SINGLE or LATKO_COMPLEX_DOUBLE. The owners are
 * the grid row of each block row and the grid column of each block column, or NULL. */
latko_status latko_matrix_create(latko_matrix** matrix, const latko_grid* grid, int element,
                                 int block_rows, const int row_sizes[], int block_columns,
                                 const int column_sizes[], const int row_owners[],
                                 const int column_owners[]);

/* With a symmetry, a matrix stores only the blocks on and above its diagonal. A call that writes a
 * matrix keeps its owners and its symmetry, and refuses values that do not have that symmetry. */
enum { LATKO_GENERAL = 0, LATKO_SYMMETRIC = 1, LATKO_HERMITIAN = 2 };

/* It keeps the content. */
latko_status latko_matrix_set_symmetry(latko_matrix* matrix, int symmetry);
/* Without blocks, but with the model's grid, block sizes and owners. */
latko_status latko_matrix_create_like(latko_matrix** matrix, const latko_matrix* model, int element,
                                      int symmetry);

typedef struct {
  size_t size;
  int element, symmetry, block_rows, block_columns;
  int64_t rows, columns;
  int64_t blocks;    /* that all ranks store */
  double occupation; /* the share of the elements that lie in those, or in their mirror images */
} latko_matrix_report;

latko_status latko_matrix_describe(latko_matrix_report* report, const latko_matrix* matrix);

/* A list of blocks is three arrays. The values lie end to end, each block by columns. */
typedef struct {
  size_t size;
  int memory;      /* of all three */
  int first_index; /* 0 or 1 */
  int symmetry;    /* for `load`: a block off the diagonal also stands for its mirror image */
  int reserved;    /* must be 0 */
  int element;     /* of the values; by default the matrix's. On the host, reals are converted */
  int reserved_2;  /* must be 0 */
} latko_block_layout;

/* Replaces the content. Any rank may give any blocks, but each block is given once. */
latko_status latko_matrix_load(latko_matrix* matrix, int64_t blocks, const int rows[],
                               const int columns[], int64_t elements, const void* values,
                               const latko_block_layout* layout);
/* What this rank holds. These two are not collective. The arrays may be longer than needed. */
latko_status latko_matrix_local_size(int64_t* blocks, int64_t* elements,
                                     const latko_matrix* matrix);
latko_status latko_matrix_store(int64_t blocks, int rows[], int columns[], int64_t elements,
                                void* values, const latko_matrix* matrix,
                                const latko_block_layout* layout);

/* Single blocks, by columns and on the host. These calls are not collective, and collect changes
 * that latko_matrix_finalize applies; until then, other calls refuse the matrix. Any rank may
 * change any block, but with a symmetry only those whose row is not past their column. */

/* Replaces a block, and what this rank has added to it so far. Only one rank may put it. */
latko_status latko_matrix_put_block(latko_matrix* matrix, int row, int column, int rows,
                                    int columns, const void* values,
                                    const latko_block_layout* layout);
/* Adds to a block, or to zeros if there is none. All ranks may add to one. */
latko_status latko_matrix_add_block(latko_matrix* matrix, int row, int column, int rows,
                                    int columns, const void* values,
                                    const latko_block_layout* layout);
/* Makes a block of zeros if there is none. */
latko_status latko_matrix_reserve_block(latko_matrix* matrix, int row, int column,
                                        const latko_block_layout* layout);
/* A block that this rank owns, or its mirror image, with this rank's changes. If it has no such
 * block, `found` is 0 and so are the values. */
latko_status latko_matrix_get_block(int* found, int rows, int columns, void* values,
                                    latko_matrix* matrix, int row, int column,
                                    const latko_block_layout* layout);
latko_status latko_matrix_block_owner(int* rank, const latko_matrix* matrix, int row, int column,
                                      const latko_block_layout* layout);

typedef struct {
  size_t size;
  int row, column, rows, columns;
  void* values; /* of the matrix's own type; they may be changed until latko_matrix_finalize */
} latko_block_report;

/* One of the blocks that latko_matrix_local_size counts, in place. */
latko_status latko_matrix_local_block(latko_block_report* block, latko_matrix* matrix,
                                      int64_t index, const latko_block_layout* layout);
/* Applies the changes in place, then what was put, and then the sums. It is collective. If it
 * fails, the changes are dropped and the matrix is as it was. */
latko_status latko_matrix_finalize(latko_matrix* matrix);

/* Matrix Market files. */
latko_status latko_matrix_file_shape(int64_t shape[2], const latko_context* context,
                                     const char* path);
latko_status latko_matrix_read(latko_matrix* matrix, const char* path);
latko_status latko_matrix_write(const char* path, const latko_matrix* matrix);

/* HDF5 files, which keep the blocks and the symmetry, and which any number of ranks can read. Only
 * these three calls need HDF5. The second reads into a matrix with the file's block sizes, and the
 * third makes one, of doubles or complex doubles. */
latko_status latko_matrix_write_hdf5(const char* path, const latko_matrix* matrix);
latko_status latko_matrix_read_hdf5(latko_matrix* matrix, const char* path);
latko_status latko_matrix_create_from_hdf5(latko_matrix** matrix, const latko_grid* grid,
                                           const char* path);

/* A text file of block sizes. It sets `count`, and as many of them as there is `room` for. */
latko_status latko_block_sizes_read(int* count, int room, int sizes[], const latko_context* context,
                                    const char* path);
/* Those of a matrix. The arrays must take its block rows and block columns. Not collective. */
latko_status latko_matrix_block_sizes(int block_rows, int row_sizes[], int block_columns,
                                      int column_sizes[], const latko_matrix* matrix);

enum { LATKO_NO_TRANSPOSE = 0, LATKO_TRANSPOSE = 1, LATKO_CONJUGATE_TRANSPOSE = 2 };

typedef struct {
  size_t size;
  int transpose_a, transpose_b;
  int keep_pattern; /* if not 0, compute only the blocks that C has */
  int reserved;     /* must be 0 */
  double filter;    /* drop blocks whose norm is under this */
  double alpha_imaginary, beta_imaginary;
  int tile; /* group small blocks up to this side; by default where it pays, and with 1 never */
  int reserved_2; /* must be 0 */
} latko_multiply_options;

typedef struct {
  size_t size;
  double flops;
  int64_t blocks; /* of C */
} latko_multiply_report;

/* C = alpha op(A) op(B) + beta C, on one grid. C may be A or B. If C has a symmetry, only its
 * upper triangle is computed, and the caller vouches that the product has that symmetry. */
latko_status latko_multiply(latko_matrix* c, latko_multiply_report* report, double alpha,
                            const latko_matrix* a, const latko_matrix* b, double beta,
                            const latko_multiply_options* options);
/* A = alpha A + beta B */
latko_status latko_matrix_add(latko_matrix* a, double alpha, const latko_matrix* b, double beta);
/* The same with factors of a real and an imaginary part. B may be real where A is complex. */
latko_status latko_matrix_add_complex(latko_matrix* a, const double alpha[2], const latko_matrix* b,
                                      const double beta[2]);

enum { LATKO_WHOLE = 0, LATKO_REAL_PART = 1, LATKO_IMAGINARY_PART = 2 };

typedef struct {
  size_t size;
  int transpose;
  int keep_pattern; /* if not 0, the target keeps its blocks, with zeros where the source has none
                     */
  int part;         /* of a complex source */
  int reserved;     /* must be 0 */
} latko_copy_options;

/* The two may differ in their owners, their symmetry and their type of element. */
latko_status latko_matrix_copy(latko_matrix* target, const latko_matrix* source,
                               const latko_copy_options* options);
/* Drops all blocks. */
latko_status latko_matrix_clear(latko_matrix* matrix);
/* Drops the blocks whose norm is under the threshold. */
latko_status latko_matrix_filter(latko_matrix* matrix, double threshold);
latko_status latko_matrix_scale(latko_matrix* matrix, double factor, double imaginary);
/* A = A + (shift + i imaginary) 1 */
latko_status latko_matrix_shift_diagonal(latko_matrix* matrix, double shift, double imaginary);
/* The product element by element. */
latko_status latko_matrix_hadamard(latko_matrix* c, const latko_matrix* a, const latko_matrix* b);
/* The blocks on the diagonal. */
latko_status latko_matrix_block_diagonal(latko_matrix* target, const latko_matrix* source);

/* A vector lies on the host, is whole on every rank, and has `count` entries of the type `element`.
 * Real entries are converted to any type. */
enum { LATKO_LEFT = 0, LATKO_RIGHT = 1, LATKO_BOTH_SIDES = 2 };

latko_status latko_matrix_get_diagonal(int64_t count, void* values, int element,
                                       const latko_matrix* matrix);
latko_status latko_matrix_set_diagonal(latko_matrix* matrix, int64_t count, const void* values,
                                       int element);
/* D A, A D or D A D^+, where D has the vector on its diagonal. */
latko_status latko_matrix_scale_by_vector(latko_matrix* matrix, int side, int64_t count,
                                          const void* values, int element);
/* y = op(A) x, for vectors that lie end to end. The counts are those of all. */
latko_status latko_multiply_vectors(int64_t y_count, void* y, const latko_matrix* a, int transpose,
                                    int vectors, int64_t x_count, const void* x, int element);

/* The Frobenius norm. */
latko_status latko_matrix_norm(double* norm, const latko_matrix* matrix);
/* Its real and imaginary part. */
latko_status latko_matrix_trace(double trace[2], const latko_matrix* matrix);
/* Those of tr(A^+ B). */
latko_status latko_matrix_dot(double dot[2], const latko_matrix* a, const latko_matrix* b);
/* Its modulus. */
latko_status latko_matrix_largest_element(double* largest, const latko_matrix* matrix);
/* Of the spectrum of a Hermitian matrix. Lanczos's are tight, and Gershgorin's are proven. */
latko_status latko_matrix_lanczos_bounds(double bounds[2], const latko_matrix* matrix);
latko_status latko_matrix_gershgorin_bounds(double bounds[2], const latko_matrix* matrix);
void latko_matrix_destroy(latko_matrix* matrix);

/* ---- Functions of Hermitian matrices. docs/density-matrices.md has the methods. ---- */

enum {
  LATKO_INVERSE = 0,
  LATKO_SQRT = 1,
  LATKO_INVERSE_SQRT = 2,
  LATKO_SIGN = 3,
  LATKO_EXP = 4,
  LATKO_EXPANSION = 5 /* of the options' `function`, in Chebyshev polynomials */
};

typedef struct {
  size_t size;
  double filter; /* default 1e-12 */
  double
      tolerance; /* the relative error that is enough; by default as small as the filter allows */
  double temperature; /* kT, for a density matrix only */
  void (*progress)(const char* stage, int iteration, double error, void* data); /* on every rank */
  double (*function)(double x, void* data);
  void* data; /* for those two */
} latko_function_options;

typedef struct {
  size_t size;
  int iterations;
  int overlap_iterations; /* 0 if S^(-1/2) was at hand */
  double error;           /* the norm of the residual; 0 for a series */
  double flops;
  /* The rest is for a density matrix. What it does not have is NaN. */
  double trace;  /* of P S */
  double energy; /* the trace of P H */
  double chemical_potential, homo, lumo;
} latko_function_report;

/* The result may be A. */
latko_status latko_matrix_function(latko_matrix* result, latko_function_report* report,
                                   int function, const latko_matrix* a,
                                   const latko_function_options* options);
/* The sum of coefficients[k] T_k(X), where X is A with the bounds mapped to [-1, 1]. */
latko_status latko_matrix_chebyshev(latko_matrix* result, latko_function_report* report, int count,
                                    const double coefficients[], const double bounds[2],
                                    const latko_matrix* a, const latko_function_options* options);

/* It keeps S^(-1/2), and what it has learnt of the spectrum, from one Hamiltonian to the next. */
typedef struct latko_density latko_density;

/* It keeps a copy of the overlap matrix, which is NULL for an orthogonal basis. */
latko_status latko_density_create(latko_density** solver, const latko_matrix* overlap,
                                  const latko_function_options* options);
/* P is the sum of f c c^+ over the solutions of H c = e S c, where the f add up to `occupied`, with
 * no factor for spin. W is the sum of f e c c^+, and may be NULL. */
latko_status latko_density_solve(latko_matrix* p, latko_matrix* w, latko_function_report* report,
                                 latko_density* solver, const latko_matrix* h, double occupied);
void latko_density_destroy(latko_density* solver);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
