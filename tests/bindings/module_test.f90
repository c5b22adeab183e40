! The Fortran module against the library. It starts no Kokkos, so latko does, for two contexts in turn.
program module_test
  use mpi
  use latko
  implicit none
  integer :: error

  call mpi_init(error)
  call test_sizes()
  call check(latko_region_begin(latko_text('solve')))
  call test_solve()
  call check(latko_region_end())
  if (latko_region_end() /= LATKO_BAD_INPUT) error stop 'a region ended twice'
  call test_measurements()
  call test_blocks()
  call test_types()
  call test_single_blocks()
  call mpi_finalize(error)

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= LATKO_OK) error stop latko_last_error()
  end subroutine

  subroutine test_sizes()
    type(latko_array_layout) :: a
    type(latko_field_options) :: b
    type(latko_dirac_options) :: c
    type(latko_solve_options) :: d
    type(latko_solve_report) :: e
    type(latko_gauge_action_options) :: f
    type(latko_fermion_action_options) :: g
    type(latko_block_layout) :: h
    type(latko_multiply_options) :: i
    type(latko_multiply_report) :: j
    type(latko_multigrid_options) :: k
    type(latko_matrix_report) :: l
    type(latko_block_report) :: m
    type(latko_copy_options) :: n
    type(latko_function_options) :: o
    type(latko_function_report) :: p
    if (any([a%size, b%size, c%size, d%size, e%size, f%size, g%size, h%size, i%size, j%size] /= &
            [c_sizeof(a), c_sizeof(b), c_sizeof(c), c_sizeof(d), c_sizeof(e), c_sizeof(f), &
             c_sizeof(g), c_sizeof(h), c_sizeof(i), c_sizeof(j)])) error stop 'a size is wrong'
    if (any([k%size, l%size, m%size, n%size, o%size, p%size] /= &
            [c_sizeof(k), c_sizeof(l), c_sizeof(m), c_sizeof(n), c_sizeof(o), c_sizeof(p)])) error stop 'a size is wrong'
    if (verify(latko_version(), '0123456789.') /= 0) error stop 'the version is wrong'
  end subroutine

  ! On unit links, the solution for a constant source is 1 / mass.
  subroutine test_solve()
    type(c_ptr) :: context, lattice, gauge, field, dirac, multigrid, modes
    type(latko_multigrid_options) :: levels
    real(c_double) :: lowest
    type(latko_solve_report) :: report
    integer(c_int) :: extent(4)
    complex(c_double), allocatable :: psi(:, :)
    character(80, kind=c_char), target :: keys
    call check(latko_context_create(context, MPI_COMM_WORLD))
    call check(latko_lattice_create(lattice, context, [4, 4, 6, 8]))
    call check(latko_lattice_block(extent=extent, lattice=lattice))
    call check(latko_gauge_create(gauge, lattice, 3))
    call check(latko_dirac_create(dirac, gauge, latko_dirac_options(periodic_time=1, mass=0.25d0)))
    call check(latko_field_create(field, lattice))
    allocate (psi(12, product(extent)), source=(1d0, 2d0))
    call check(latko_field_load(field, psi, 2*size(psi, kind=c_int64_t)))
    call check(latko_solve(field, report, dirac, field, latko_solve_options(tolerance=1d-12)))
    call check(latko_field_store(psi, 2*size(psi, kind=c_int64_t), field))
    if (.not. maxval(abs(psi - (4d0, 8d0))) < 1d-10) error stop 'the solution is wrong'
    if (report%iterations < 1 .or. report%sub_grids /= 1) error stop 'the report is wrong'
    if (latko_solve(field, report, gauge, field) /= LATKO_BAD_INPUT) error stop 'a gauge field solved'
    if (index(latko_last_error(), 'not a latko_dirac') == 0) error stop 'the message is wrong'
    call latko_dirac_destroy(dirac)

    keys = latko_text('mass = 0.5, theta = [0, 0, 0, 0], stout_steps = 1')
    call check(latko_dirac_create(dirac, gauge, latko_dirac_options(keys=c_loc(keys))))
    call check(latko_solve(field, report, dirac, field, latko_solve_options(tolerance=1d-12)))
    call check(latko_field_store(psi, 2*size(psi, kind=c_int64_t), field))
    if (.not. maxval(abs(psi - (8d0, 16d0))) < 1d-9) error stop 'the keys were not taken'

    levels%aggregates(:, 1) = [2, 2, 3, 2]
    levels%null_vectors(1) = 8
    call check(latko_multigrid_create(multigrid, dirac, levels))
    call check(latko_solve(field, report, dirac, field, latko_solve_options(multigrid=multigrid)))
    call check(latko_field_store(psi, 2*size(psi, kind=c_int64_t), field))
    if (.not. maxval(abs(psi - (16d0, 32d0))) < 1d-6) error stop 'multigrid is wrong'
    if (report%method /= LATKO_MULTIGRID) error stop 'multigrid was not used'
    call latko_multigrid_destroy(multigrid)
    ! On a constant vector, the Schur form is a - 16 / a with a = 4 + mass.
    call check(latko_modes_create(modes, dirac, 1, 0d0))
    call check(latko_modes_get(lowest, c_null_ptr, modes, 0))
    if (.not. abs(lowest - (4.5d0 - 16/4.5d0)**2) < 1d-8) error stop 'the eigenvalue is wrong'
    call latko_modes_destroy(modes)
    call check(latko_context_set_stream(context, c_null_ptr))
    call latko_context_destroy(context)
    call latko_lattice_destroy(lattice)
    call latko_gauge_destroy(gauge)
    call latko_field_destroy(field)
    call latko_dirac_destroy(dirac)
  end subroutine

  ! On unit links every loop is 1, and a point source is its own propagator on one time slice.
  subroutine test_measurements()
    type(c_ptr) :: context, lattice, gauge, field
    type(latko_gauge_report) :: means
    type(latko_flow_options) :: flow
    type(latko_fix_options) :: fixing
    type(latko_fix_report) :: fixed
    real(c_double) :: history(4, 2), loops(3, 2), correlator(2, 8)
    if (any([means%size, flow%size, fixing%size, fixed%size] /= &
            [c_sizeof(means), c_sizeof(flow), c_sizeof(fixing), c_sizeof(fixed)])) error stop 'a size is wrong'
    call check(latko_context_create(context, MPI_COMM_WORLD))
    call check(latko_lattice_create(lattice, context, [4, 4, 6, 8]))
    call check(latko_gauge_create(gauge, lattice, 3))
    call check(latko_gauge_flow(history, size(history), gauge, 0.1d0))
    if (.not. maxval(abs(history(1, :) - [0.05d0, 0.1d0])) < 1d-14) error stop 'the flow times are wrong'
    call check(latko_gauge_fix(gauge, fixed, latko_fix_options(condition=LATKO_LANDAU)))
    call check(latko_gauge_measure(means, gauge))
    call check(latko_gauge_wilson_loops(loops, size(loops), gauge, 2, 3))
    if (.not. maxval(abs([fixed%functional, means%rectangle, means%polyakov(1), loops] - 1)) < 1d-13) &
      error stop 'a loop is wrong'
    call check(latko_field_create(field, lattice, latko_field_options(vectors=12)))
    call check(latko_field_source(field, LATKO_POINT, [1, 2, 3, 4], 0_c_int64_t))
    ! One step leaves 1/4 on the site, and 1/8 on each of its six neighbours.
    call check(latko_field_smear(field, gauge, sqrt(0.5d0), 1))
    call check(latko_meson(correlator, size(correlator), latko_text('pion'), field, field, [0, 0, 0], [1, 2, 3, 4]))
    if (.not. abs(correlator(1, 1) - 12*(1/16d0 + 6/64d0)) < 1d-13) error stop 'the pion is wrong'
    call latko_field_destroy(field)
    call latko_gauge_destroy(gauge)
    call check(latko_gauge_create_as(gauge, lattice, latko_text('sp4'), LATKO_OPEN))
    call check(latko_gauge_measure(means, gauge))
    if (.not. maxval(abs([means%rectangle - 1, means%polyakov])) < 1d-13) error stop 'an open loop is wrong'
    call latko_gauge_destroy(gauge)
    call latko_lattice_destroy(lattice)
    call latko_context_destroy(context)
  end subroutine

  subroutine test_blocks()
    type(c_ptr) :: context, grid, a
    integer(c_int) :: rows(1), columns(1)
    real(c_double) :: given(2, 2), square(2, 2)
    given = reshape([1, 2, 3, 4], [2, 2])
    call check(latko_context_create(context, MPI_COMM_SELF))
    call check(latko_grid_create(grid, context, 0))
    call check(latko_matrix_create(a, grid, LATKO_DOUBLE, 2, [3, 2], 2, [3, 2]))
    call check(latko_matrix_load(a, 1_c_int64_t, [2], [2], 4_c_int64_t, given, latko_block_layout()))
    call check(latko_multiply(a, alpha=1d0, a=a, b=a, beta=0d0, &
                              options=latko_multiply_options(transpose_b=LATKO_TRANSPOSE)))
    call check(latko_matrix_store(1_c_int64_t, rows, columns, 4_c_int64_t, square, a, &
                                  latko_block_layout()))
    if (any([rows, columns] /= 2)) error stop 'the block is in the wrong place'
    if (.not. maxval(abs(square - matmul(given, transpose(given)))) < 1d-14) error stop 'the product is wrong'
    call latko_matrix_destroy(a)
    call latko_grid_destroy(grid)
    call latko_context_destroy(context)
  end subroutine

  subroutine test_single_blocks()
    type(c_ptr) :: context, grid, a
    type(latko_function_report) :: report
    complex(c_double) :: bond(2, 1), image(1, 2), y(3, 2)
    complex(c_double), pointer :: in_place(:, :)
    real(c_double), pointer :: wrong(:, :)
    integer(c_int) :: row, column, rank
    logical :: found
    call check(latko_context_create(context, MPI_COMM_SELF))
    call check(latko_grid_create(grid, context, 0))
    call check(latko_matrix_create(a, grid, LATKO_COMPLEX_DOUBLE, 2, [2, 1], 2, [2, 1]))
    call check(latko_matrix_set_symmetry(a, LATKO_HERMITIAN))
    bond(:, 1) = [(0d0, 1d0), (0d0, 0d0)]
    call check(latko_matrix_put_block(a, 1, 2, bond))
    call check(latko_matrix_reserve_block(a, 2, 2))
    if (latko_matrix_add_block(a, 1, 2, image) /= LATKO_BAD_INPUT) error stop 'a block took another shape'
    if (index(latko_last_error(), 'block (1, 2) is 2 x 1') == 0) error stop 'the block is not named'
    call check(latko_matrix_finalize(a))
    if (latko_matrix_local_block(wrong, row, column, a, 1_c_int64_t) /= LATKO_BAD_INPUT) error stop 'a type is wrong'
    call check(latko_matrix_local_block(in_place, row, column, a, 1_c_int64_t))
    call check(latko_matrix_block_owner(rank, a, row, column))
    if (any([row, column, rank, shape(in_place)] /= [1, 2, 0, 2, 1])) error stop 'the block is misplaced'
    in_place = 2*in_place
    call check(latko_matrix_finalize(a))
    call check(latko_matrix_set_diagonal(a, [3d0, 1d0, 3d0]))
    call check(latko_matrix_scale_by_vector(a, LATKO_BOTH_SIDES, [(1d0, 0d0), (1d0, 0d0), (0d0, 1d0)]))
    call check(latko_matrix_get_block(found, image, a, 2, 1))
    if (.not. (found .and. abs(image(1, 1) - 2) < 1d-14)) error stop 'the mirror image is wrong'
    call check(latko_matrix_function(a, report, LATKO_INVERSE, a))
    call check(latko_matrix_get_diagonal(y(:, 1), a))
    if (.not. (maxval(abs(y(:, 1) - [0.6d0, 1d0, 0.6d0])) < 1d-10 .and. report%iterations > 0)) error stop 'no inverse'
    call check(latko_multiply_vectors(y, a, LATKO_NO_TRANSPOSE, reshape(cmplx([3, 0, 2, 0, 1, 0], kind=c_double), [3, 2])))
    if (.not. maxval(abs(y - reshape([1, 0, 0, 0, 1, 0], [3, 2]))) < 1d-10) error stop 'the vectors are wrong'
    call latko_matrix_destroy(a)
    call latko_grid_destroy(grid)
    call latko_context_destroy(context)
  end subroutine

  ! An array's own type says what it holds, and its size what it can hold.
  subroutine test_types()
    type(c_ptr) :: context, grid, a, lattice, field, gauge
    integer(c_int) :: rows(1), columns(1)
    real(c_float) :: single(4), spaced(2, 4)
    real(c_double) :: trace(2), reals(2, 12, 16)
    complex(c_float) :: psi(12, 16)
    complex(c_double) :: numbers(4)
    spaced = reshape([1, 0, 2, 0, 3, 0, 4, 0], [2, 4])
    numbers = 0
    call check(latko_context_create(context, MPI_COMM_SELF))
    call check(latko_grid_create(grid, context, 0))
    call check(latko_matrix_create(a, grid, LATKO_DOUBLE, 1, [2], 1, [2]))
    call check(latko_matrix_load(a, 1_c_int64_t, [1], [1], 4_c_int64_t, spaced(1, :), latko_block_layout()))
    call check(latko_matrix_trace(trace, a))
    if (.not. abs(trace(1) - 5) < 1d-14) error stop 'single values were misread'
    call check(latko_matrix_store(1_c_int64_t, rows, columns, 4_c_int64_t, single, a, latko_block_layout()))
    if (.not. all(abs(single - spaced(1, :)) < 1e-6)) error stop 'single values were miswritten'
    if (latko_matrix_load(a, 1_c_int64_t, [1], [1], 4_c_int64_t, numbers, latko_block_layout()) &
        /= LATKO_BAD_INPUT) error stop 'a real matrix took complex values'
    if (latko_matrix_store(1_c_int64_t, rows, columns, 4_c_int64_t, single(:3), a, latko_block_layout()) &
        /= LATKO_BAD_INPUT) error stop 'an array was overrun'

    call check(latko_lattice_create(lattice, context, [2, 2, 2, 2]))
    call check(latko_field_create(field, lattice))
    psi = (1.5, -2)
    call check(latko_field_load(field, psi, 384_c_int64_t))
    call check(latko_field_store(reals(1, 1, 1), 384_c_int64_t, field))
    if (.not. all(abs(reals(1, :, :) - 1.5) + abs(reals(2, :, :) + 2) < 1d-14)) error stop 'the field is wrong'
    call check(latko_gauge_create(gauge, lattice, 2))
    call check(latko_gauge_set_metadata(gauge, latko_text('ensemble_label'), latko_text('mine')))
    if (latko_gauge_metadata(gauge, latko_text('ENSEMBLE_LABEL')) /= 'mine') error stop 'the label is wrong'
    if (latko_last_warning() /= '') error stop 'there is a warning'
    call latko_gauge_destroy(gauge)
    call latko_field_destroy(field)
    call latko_lattice_destroy(lattice)
    call latko_matrix_destroy(a)
    call latko_grid_destroy(grid)
    call latko_context_destroy(context)
  end subroutine

end program
