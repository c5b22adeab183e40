! latko from Fortran 2018. latko.h states the contract of each call, under the same names.
!
! Handles are of type(c_ptr). What may be NULL in C is optional, or c_null_ptr for a handle. Options
! start with their defaults, and with latko_block_layout() blocks count from 1. Pass a path as
! latko_text(path). The communicator is an integer, which is comm%mpi_val with mpi_f08.
!
! An array of values may have any rank. Its own type says which precision it has.
module latko
  use, intrinsic :: iso_c_binding
  implicit none
  private :: from_c, within, of_precision, of_element
  private :: gauge_load_r4, gauge_load_r8, gauge_load_c4, gauge_load_c8
  private :: gauge_store_r4, gauge_store_r8, gauge_store_c4, gauge_store_c8
  private :: field_load_r4, field_load_r8, field_load_c4, field_load_c8
  private :: field_store_r4, field_store_r8, field_store_c4, field_store_c8
  private :: matrix_load_r4, matrix_load_r8, matrix_load_c8
  private :: matrix_store_r4, matrix_store_r8, matrix_store_c8

  integer(c_int), parameter :: LATKO_OK = 0, LATKO_FAILURE = 1, LATKO_BAD_INPUT = 2, &
      LATKO_NOT_CONVERGED = 3
  integer(c_int), parameter :: LATKO_HOST = 0, LATKO_DEVICE = 1
  integer(c_int), parameter :: LATKO_DOUBLE = 1, LATKO_SINGLE = 2, LATKO_HALF = 3, &
      LATKO_COMPLEX_DOUBLE = 4
  integer(c_int), parameter :: LATKO_LEXICOGRAPHIC = 0, LATKO_EVEN_ODD = 1, LATKO_EVEN_ONLY = 2, &
      LATKO_ODD_ONLY = 3
  integer(c_int), parameter :: LATKO_SPINORS = 0, LATKO_COLOR_VECTORS = 1, LATKO_LINKS = 2
  integer(c_int), parameter :: LATKO_WILSON = 0, LATKO_CLOVER = 1, LATKO_MOBIUS = 2, &
      LATKO_STAGGERED = 3, LATKO_HISQ = 4
  integer(c_int), parameter :: LATKO_CG = 0, LATKO_BICGSTAB = 1
  integer(c_int), parameter :: LATKO_PLAQUETTE = 0, LATKO_SYMANZIK = 1, LATKO_IWASAKI = 2, &
      LATKO_ONE_LOOP_SYMANZIK = 3
  integer(c_int), parameter :: LATKO_GENERAL = 0, LATKO_SYMMETRIC = 1, LATKO_HERMITIAN = 2
  integer(c_int), parameter :: LATKO_NO_TRANSPOSE = 0, LATKO_TRANSPOSE = 1, &
      LATKO_CONJUGATE_TRANSPOSE = 2

  type, bind(c) :: latko_array_layout
    integer(c_size_t) :: size = 24
    integer(c_int) :: memory = 0, precision = 0, sites = 0, members_apart = 0
  end type

  type, bind(c) :: latko_field_options
    integer(c_size_t) :: size = 24
    integer(c_int) :: kind = 0, colors = 0, vectors = 0, slices = 0
  end type

  type, bind(c) :: latko_dirac_options
    integer(c_size_t) :: size = 112
    integer(c_int) :: action = 0, adjoint = 0, periodic_time = 0, ls = 0
    real(c_double) :: mass = 0, csw = 0, m5 = 0, b5 = 0, c5 = 0, naik_epsilon = 0
    real(c_double) :: twist(4) = 0
    type(c_ptr) :: keys = c_null_ptr ! c_loc of a variable that holds a latko_text
  end type

  type, bind(c) :: latko_solve_options
    integer(c_size_t) :: size = 64
    real(c_double) :: tolerance = 0, reliable_delta = 0
    integer(c_int) :: max_iterations = 0, method = 0, sloppy = 0, batch = 0, split(4) = 0
    integer(c_int) :: global_residual = 0, reserved = 0
  end type

  type, bind(c) :: latko_solve_report
    integer(c_size_t) :: size = 32
    real(c_double) :: true_residual = 0
    integer(c_int) :: iterations = 0, sub_grids = 0
    real(c_double) :: slice_residual = 0
  end type

  type, bind(c) :: latko_gauge_action_options
    integer(c_size_t) :: size = 32
    integer(c_int) :: action = 0, flavors = 0
    real(c_double) :: beta = 0, u0 = 0
  end type

  type, bind(c) :: latko_fermion_action_options
    integer(c_size_t) :: size = 48
    integer(c_int) :: flavors = 0, stout_steps = 0
    real(c_double) :: stout_rho = 0, force_tolerance = 0, action_tolerance = 0
    real(c_double) :: force_filter = 0
  end type

  type, bind(c) :: latko_block_layout
    integer(c_size_t) :: size = 32
    integer(c_int) :: memory = 0, first_index = 1, symmetry = 0, reserved = 0
    integer(c_int) :: element = 0, reserved_2 = 0
  end type

  type, bind(c) :: latko_multiply_options
    integer(c_size_t) :: size = 48
    integer(c_int) :: transpose_a = 0, transpose_b = 0, keep_pattern = 0, reserved = 0
    real(c_double) :: filter = 0, alpha_imaginary = 0, beta_imaginary = 0
  end type

  type, bind(c) :: latko_multiply_report
    integer(c_size_t) :: size = 24
    real(c_double) :: flops = 0
    integer(c_int64_t) :: blocks = 0
  end type

  interface
    integer(c_int) function latko_context_create(context, communicator) &
        bind(c, name="latko_context_create_f")
      import
      type(c_ptr), intent(out) :: context
      integer(c_int), value :: communicator
    end function

    subroutine latko_context_destroy(context) bind(c)
      import
      type(c_ptr), value :: context
    end subroutine

    integer(c_int) function latko_lattice_create(lattice, context, size, ranks) bind(c)
      import
      type(c_ptr), intent(out) :: lattice
      type(c_ptr), value :: context
      integer(c_int), intent(in) :: size(4)
      integer(c_int), intent(in), optional :: ranks(4)
    end function

    integer(c_int) function latko_lattice_block(size, origin, extent, lattice) bind(c)
      import
      integer(c_int), intent(out), optional :: size(4), origin(4), extent(4)
      type(c_ptr), value :: lattice
    end function

    subroutine latko_lattice_destroy(lattice) bind(c)
      import
      type(c_ptr), value :: lattice
    end subroutine

    integer(c_int) function latko_gauge_create(gauge, lattice, colors) bind(c)
      import
      type(c_ptr), intent(out) :: gauge
      type(c_ptr), value :: lattice
      integer(c_int), value :: colors
    end function

    integer(c_int) function latko_gauge_read(gauge, lattice, context, path, ranks) bind(c)
      import
      type(c_ptr), intent(out) :: gauge, lattice
      type(c_ptr), value :: context
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), intent(in), optional :: ranks(4)
    end function

    integer(c_int) function latko_gauge_read_into(gauge, path) bind(c)
      import
      type(c_ptr), value :: gauge
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function latko_gauge_set_metadata(gauge, key, value) bind(c)
      import
      type(c_ptr), value :: gauge
      character(kind=c_char), intent(in) :: key(*), value(*)
    end function

    integer(c_int) function latko_gauge_write(path, format, gauge) bind(c)
      import
      character(kind=c_char), intent(in) :: path(*), format(*)
      type(c_ptr), value :: gauge
    end function

    integer(c_int) function latko_c_gauge_load(gauge, values, count, layout) &
        bind(c, name="latko_gauge_load")
      import
      type(c_ptr), value :: gauge
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
      type(latko_array_layout), intent(in) :: layout
    end function

    integer(c_int) function latko_c_gauge_store(values, count, gauge, layout) &
        bind(c, name="latko_gauge_store")
      import
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
      type(c_ptr), value :: gauge
      type(latko_array_layout), intent(in) :: layout
    end function

    integer(c_int) function latko_gauge_plaquette(mean, gauge) bind(c)
      import
      real(c_double), intent(out) :: mean
      type(c_ptr), value :: gauge
    end function

    subroutine latko_gauge_destroy(gauge) bind(c)
      import
      type(c_ptr), value :: gauge
    end subroutine

    integer(c_int) function latko_field_create(field, lattice, options) bind(c)
      import
      type(c_ptr), intent(out) :: field
      type(c_ptr), value :: lattice
      type(latko_field_options), intent(in), optional :: options
    end function

    integer(c_int) function latko_c_field_load(field, values, count, layout) &
        bind(c, name="latko_field_load")
      import
      type(c_ptr), value :: field
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
      type(latko_array_layout), intent(in) :: layout
    end function

    integer(c_int) function latko_c_field_store(values, count, field, layout) &
        bind(c, name="latko_field_store")
      import
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
      type(c_ptr), value :: field
      type(latko_array_layout), intent(in) :: layout
    end function

    integer(c_int) function latko_field_axpby(y, a, x, b) bind(c)
      import
      type(c_ptr), value :: y, x
      real(c_double), value :: a, b
    end function

    integer(c_int) function latko_field_dot(product, x, y) bind(c)
      import
      real(c_double), intent(out) :: product
      type(c_ptr), value :: x, y
    end function

    subroutine latko_field_destroy(field) bind(c)
      import
      type(c_ptr), value :: field
    end subroutine

    integer(c_int) function latko_dirac_create(dirac, gauge, options) bind(c)
      import
      type(c_ptr), intent(out) :: dirac
      type(c_ptr), value :: gauge
      type(latko_dirac_options), intent(in), optional :: options
    end function

    integer(c_int) function latko_dirac_update(dirac, gauge) bind(c)
      import
      type(c_ptr), value :: dirac, gauge
    end function

    integer(c_int) function latko_dirac_create_from_links(dirac, fat, long_links, options) &
        bind(c)
      import
      type(c_ptr), intent(out) :: dirac
      type(c_ptr), value :: fat, long_links
      type(latko_dirac_options), intent(in), optional :: options
    end function

    integer(c_int) function latko_dirac_apply(out, dirac, in, dagger) bind(c)
      import
      type(c_ptr), value :: out, dirac, in
      integer(c_int), value :: dagger
    end function

    subroutine latko_dirac_destroy(dirac) bind(c)
      import
      type(c_ptr), value :: dirac
    end subroutine

    integer(c_int) function latko_hisq_links(fat, long_links, unitarized, gauge, naik_epsilon) &
        bind(c)
      import
      type(c_ptr), value :: fat, long_links, unitarized, gauge
      real(c_double), value :: naik_epsilon
    end function

    integer(c_int) function latko_solve(x, report, dirac, b, options) bind(c)
      import
      type(c_ptr), value :: x, dirac, b
      type(latko_solve_report), intent(inout), optional :: report
      type(latko_solve_options), intent(in), optional :: options
    end function

    integer(c_int) function latko_solve_masses(x, report, dirac, b, count, masses, options) &
        bind(c)
      import
      type(c_ptr), intent(in) :: x(*)
      type(latko_solve_report), intent(inout), optional :: report
      type(c_ptr), value :: dirac, b
      integer(c_int), value :: count
      real(c_double), intent(in) :: masses(*)
      type(latko_solve_options), intent(in), optional :: options
    end function

    integer(c_int) function latko_solve_shifts(x, report, dirac, b, count, shifts, options) &
        bind(c)
      import
      type(c_ptr), intent(in) :: x(*)
      type(latko_solve_report), intent(inout), optional :: report
      type(c_ptr), value :: dirac, b
      integer(c_int), value :: count
      real(c_double), intent(in) :: shifts(*)
      type(latko_solve_options), intent(in), optional :: options
    end function

    integer(c_int) function latko_gauge_action_create(action, gauge, options) bind(c)
      import
      type(c_ptr), intent(out) :: action
      type(c_ptr), value :: gauge
      type(latko_gauge_action_options), intent(in), optional :: options
    end function

    integer(c_int) function latko_fermion_action_create(action, gauge, dirac, options) bind(c)
      import
      type(c_ptr), intent(out) :: action
      type(c_ptr), value :: gauge
      type(latko_dirac_options), intent(in), optional :: dirac
      type(latko_fermion_action_options), intent(in), optional :: options
    end function

    integer(c_int) function latko_action_refresh(action, gauge, seed) bind(c)
      import
      type(c_ptr), value :: action, gauge
      integer(c_int64_t), value :: seed
    end function

    integer(c_int) function latko_action_value(value, action, gauge) bind(c)
      import
      real(c_double), intent(out) :: value
      type(c_ptr), value :: action, gauge
    end function

    integer(c_int) function latko_action_force(momenta, step, action, gauge) bind(c)
      import
      type(c_ptr), value :: momenta, action, gauge
      real(c_double), value :: step
    end function

    integer(c_int) function latko_fermion_force(momenta, step, action, gauge, count, weights, x) &
        bind(c)
      import
      type(c_ptr), value :: momenta, action, gauge
      real(c_double), value :: step
      integer(c_int), value :: count
      real(c_double), intent(in) :: weights(*)
      type(c_ptr), intent(in) :: x(*)
    end function

    subroutine latko_action_destroy(action) bind(c)
      import
      type(c_ptr), value :: action
    end subroutine

    integer(c_int) function latko_momenta_draw(momenta, seed) bind(c)
      import
      type(c_ptr), value :: momenta
      integer(c_int64_t), value :: seed
    end function

    integer(c_int) function latko_gauge_move(gauge, momenta, step) bind(c)
      import
      type(c_ptr), value :: gauge, momenta
      real(c_double), value :: step
    end function

    integer(c_int) function latko_grid_create(grid, context, rows) bind(c)
      import
      type(c_ptr), intent(out) :: grid
      type(c_ptr), value :: context
      integer(c_int), value :: rows
    end function

    integer(c_int) function latko_grid_shape(shape, place, grid) bind(c)
      import
      integer(c_int), intent(out) :: shape(2), place(2)
      type(c_ptr), value :: grid
    end function

    subroutine latko_grid_destroy(grid) bind(c)
      import
      type(c_ptr), value :: grid
    end subroutine

    integer(c_int) function latko_matrix_create(matrix, grid, element, block_rows, row_sizes, &
        block_columns, column_sizes, row_owners, column_owners) bind(c)
      import
      type(c_ptr), intent(out) :: matrix
      type(c_ptr), value :: grid
      integer(c_int), value :: element, block_rows, block_columns
      integer(c_int), intent(in) :: row_sizes(*), column_sizes(*)
      integer(c_int), intent(in), optional :: row_owners(*), column_owners(*)
    end function

    integer(c_int) function latko_c_matrix_load(matrix, blocks, rows, columns, elements, values, &
        layout) &
        bind(c, name="latko_matrix_load")
      import
      type(c_ptr), value :: matrix
      integer(c_int64_t), value :: blocks, elements
      integer(c_int), intent(in) :: rows(*), columns(*)
      type(c_ptr), value :: values
      type(latko_block_layout), intent(in) :: layout
    end function

    integer(c_int) function latko_matrix_local_size(blocks, elements, matrix) bind(c)
      import
      integer(c_int64_t), intent(out) :: blocks, elements
      type(c_ptr), value :: matrix
    end function

    integer(c_int) function latko_c_matrix_store(blocks, rows, columns, elements, values, matrix, &
        layout) &
        bind(c, name="latko_matrix_store")
      import
      integer(c_int64_t), value :: blocks, elements
      integer(c_int), intent(inout) :: rows(*), columns(*)
      type(c_ptr), value :: values
      type(c_ptr), value :: matrix
      type(latko_block_layout), intent(in) :: layout
    end function

    integer(c_int) function latko_matrix_file_shape(shape, context, path) bind(c)
      import
      integer(c_int64_t), intent(out) :: shape(2)
      type(c_ptr), value :: context
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function latko_matrix_read(matrix, path) bind(c)
      import
      type(c_ptr), value :: matrix
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function latko_matrix_write(path, matrix) bind(c)
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: matrix
    end function

    integer(c_int) function latko_multiply(c, report, alpha, a, b, beta, options) bind(c)
      import
      type(c_ptr), value :: c, a, b
      type(latko_multiply_report), intent(inout), optional :: report
      real(c_double), value :: alpha, beta
      type(latko_multiply_options), intent(in), optional :: options
    end function

    integer(c_int) function latko_matrix_add(a, alpha, b, beta) bind(c)
      import
      type(c_ptr), value :: a, b
      real(c_double), value :: alpha, beta
    end function

    integer(c_int) function latko_matrix_norm(norm, matrix) bind(c)
      import
      real(c_double), intent(out) :: norm
      type(c_ptr), value :: matrix
    end function

    integer(c_int) function latko_matrix_trace(trace, matrix) bind(c)
      import
      real(c_double), intent(out) :: trace(2)
      type(c_ptr), value :: matrix
    end function

    subroutine latko_matrix_destroy(matrix) bind(c)
      import
      type(c_ptr), value :: matrix
    end subroutine
  end interface

  interface latko_gauge_load
    module procedure gauge_load_r4, gauge_load_r8, gauge_load_c4, gauge_load_c8
  end interface

  interface latko_gauge_store
    module procedure gauge_store_r4, gauge_store_r8, gauge_store_c4, gauge_store_c8
  end interface

  interface latko_field_load
    module procedure field_load_r4, field_load_r8, field_load_c4, field_load_c8
  end interface

  interface latko_field_store
    module procedure field_store_r4, field_store_r8, field_store_c4, field_store_c8
  end interface

  interface latko_matrix_load
    module procedure matrix_load_r4, matrix_load_r8, matrix_load_c8
  end interface

  interface latko_matrix_store
    module procedure matrix_store_r4, matrix_store_r8, matrix_store_c8
  end interface

contains

  ! The text without its trailing blanks, as C wants it.
  function latko_text(text) result(terminated)
    character(*), intent(in) :: text
    character(:, kind=c_char), allocatable :: terminated
    terminated = trim(text)//c_null_char
  end function

  function from_c(pointer) result(text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(start) bind(c)
        import
        type(c_ptr), value :: start
      end function
    end interface
    call c_f_pointer(pointer, letters, [strlen(pointer)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end function

  function latko_version() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_version() bind(c, name="latko_version")
        import
      end function
    end interface
    text = from_c(c_version())
  end function

  function latko_backend() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_backend() bind(c, name="latko_backend")
        import
      end function
    end interface
    text = from_c(c_backend())
  end function

  function latko_last_error() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_last_error() bind(c, name="latko_last_error")
        import
      end function
    end interface
    text = from_c(c_last_error())
  end function

  function latko_last_warning() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_last_warning() bind(c, name="latko_last_warning")
        import
      end function
    end interface
    text = from_c(c_last_warning())
  end function

  function latko_gauge_metadata(gauge, key) result(text)
    type(c_ptr), intent(in) :: gauge
    character(kind=c_char), intent(in) :: key(*)
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_gauge_metadata(gauge, key) bind(c, name="latko_gauge_metadata")
        import
        type(c_ptr), value :: gauge
        character(kind=c_char), intent(in) :: key(*)
      end function
    end interface
    text = from_c(c_gauge_metadata(gauge, key))
  end function

  ! The count, or what the array holds if that is less, so that the call refuses it. One element, or
  ! an array of assumed size, stands for as many as the count says.
  integer(c_int64_t) function within(count, values, per_element)
    integer(c_int64_t), intent(in) :: count
    type(*), intent(in) :: values(..)
    integer, intent(in) :: per_element
    within = count
    if (rank(values) == 0) return
    if (size(values, kind=c_int64_t) >= 0) &
        within = min(count, per_element*size(values, kind=c_int64_t))
  end function

  type(latko_array_layout) function of_precision(layout, precision)
    type(latko_array_layout), intent(in), optional :: layout
    integer(c_int), intent(in) :: precision
    of_precision = latko_array_layout()
    if (present(layout)) of_precision = layout
    of_precision%precision = precision
  end function

  type(latko_block_layout) function of_element(layout, element)
    type(latko_block_layout), intent(in) :: layout
    integer(c_int), intent(in) :: element
    of_element = layout
    of_element%element = element
  end function

  integer(c_int) function gauge_load_r4(gauge, values, count, layout) result(status)
    type(c_ptr), intent(in) :: gauge
    real(c_float), intent(in), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_gauge_load(gauge, c_loc(values), within(count, values, 1), &
        of_precision(layout, LATKO_SINGLE))
  end function

  integer(c_int) function gauge_load_r8(gauge, values, count, layout) result(status)
    type(c_ptr), intent(in) :: gauge
    real(c_double), intent(in), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_gauge_load(gauge, c_loc(values), within(count, values, 1), &
        of_precision(layout, LATKO_DOUBLE))
  end function

  integer(c_int) function gauge_load_c4(gauge, values, count, layout) result(status)
    type(c_ptr), intent(in) :: gauge
    complex(c_float), intent(in), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_gauge_load(gauge, c_loc(values), within(count, values, 2), &
        of_precision(layout, LATKO_SINGLE))
  end function

  integer(c_int) function gauge_load_c8(gauge, values, count, layout) result(status)
    type(c_ptr), intent(in) :: gauge
    complex(c_double), intent(in), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_gauge_load(gauge, c_loc(values), within(count, values, 2), &
        of_precision(layout, LATKO_DOUBLE))
  end function

  integer(c_int) function gauge_store_r4(values, count, gauge, layout) result(status)
    type(c_ptr), intent(in) :: gauge
    real(c_float), intent(inout), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_gauge_store(c_loc(values), within(count, values, 1), gauge, &
        of_precision(layout, LATKO_SINGLE))
  end function

  integer(c_int) function gauge_store_r8(values, count, gauge, layout) result(status)
    type(c_ptr), intent(in) :: gauge
    real(c_double), intent(inout), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_gauge_store(c_loc(values), within(count, values, 1), gauge, &
        of_precision(layout, LATKO_DOUBLE))
  end function

  integer(c_int) function gauge_store_c4(values, count, gauge, layout) result(status)
    type(c_ptr), intent(in) :: gauge
    complex(c_float), intent(inout), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_gauge_store(c_loc(values), within(count, values, 2), gauge, &
        of_precision(layout, LATKO_SINGLE))
  end function

  integer(c_int) function gauge_store_c8(values, count, gauge, layout) result(status)
    type(c_ptr), intent(in) :: gauge
    complex(c_double), intent(inout), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_gauge_store(c_loc(values), within(count, values, 2), gauge, &
        of_precision(layout, LATKO_DOUBLE))
  end function

  integer(c_int) function field_load_r4(field, values, count, layout) result(status)
    type(c_ptr), intent(in) :: field
    real(c_float), intent(in), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_field_load(field, c_loc(values), within(count, values, 1), &
        of_precision(layout, LATKO_SINGLE))
  end function

  integer(c_int) function field_load_r8(field, values, count, layout) result(status)
    type(c_ptr), intent(in) :: field
    real(c_double), intent(in), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_field_load(field, c_loc(values), within(count, values, 1), &
        of_precision(layout, LATKO_DOUBLE))
  end function

  integer(c_int) function field_load_c4(field, values, count, layout) result(status)
    type(c_ptr), intent(in) :: field
    complex(c_float), intent(in), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_field_load(field, c_loc(values), within(count, values, 2), &
        of_precision(layout, LATKO_SINGLE))
  end function

  integer(c_int) function field_load_c8(field, values, count, layout) result(status)
    type(c_ptr), intent(in) :: field
    complex(c_double), intent(in), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_field_load(field, c_loc(values), within(count, values, 2), &
        of_precision(layout, LATKO_DOUBLE))
  end function

  integer(c_int) function field_store_r4(values, count, field, layout) result(status)
    type(c_ptr), intent(in) :: field
    real(c_float), intent(inout), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_field_store(c_loc(values), within(count, values, 1), field, &
        of_precision(layout, LATKO_SINGLE))
  end function

  integer(c_int) function field_store_r8(values, count, field, layout) result(status)
    type(c_ptr), intent(in) :: field
    real(c_double), intent(inout), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_field_store(c_loc(values), within(count, values, 1), field, &
        of_precision(layout, LATKO_DOUBLE))
  end function

  integer(c_int) function field_store_c4(values, count, field, layout) result(status)
    type(c_ptr), intent(in) :: field
    complex(c_float), intent(inout), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_field_store(c_loc(values), within(count, values, 2), field, &
        of_precision(layout, LATKO_SINGLE))
  end function

  integer(c_int) function field_store_c8(values, count, field, layout) result(status)
    type(c_ptr), intent(in) :: field
    complex(c_double), intent(inout), contiguous, target :: values(..)
    integer(c_int64_t), intent(in) :: count
    type(latko_array_layout), intent(in), optional :: layout
    status = latko_c_field_store(c_loc(values), within(count, values, 2), field, &
        of_precision(layout, LATKO_DOUBLE))
  end function

  integer(c_int) function matrix_load_r4(matrix, blocks, rows, columns, elements, values, layout) &
      result(status)
    type(c_ptr), intent(in) :: matrix
    integer(c_int64_t), intent(in) :: blocks, elements
    integer(c_int), intent(in) :: rows(*), columns(*)
    real(c_float), intent(in), contiguous, target :: values(..)
    type(latko_block_layout), intent(in) :: layout
    status = latko_c_matrix_load(matrix, blocks, rows, columns, within(elements, values, 1), &
        c_loc(values), of_element(layout, LATKO_SINGLE))
  end function

  integer(c_int) function matrix_load_r8(matrix, blocks, rows, columns, elements, values, layout) &
      result(status)
    type(c_ptr), intent(in) :: matrix
    integer(c_int64_t), intent(in) :: blocks, elements
    integer(c_int), intent(in) :: rows(*), columns(*)
    real(c_double), intent(in), contiguous, target :: values(..)
    type(latko_block_layout), intent(in) :: layout
    status = latko_c_matrix_load(matrix, blocks, rows, columns, within(elements, values, 1), &
        c_loc(values), of_element(layout, LATKO_DOUBLE))
  end function

  integer(c_int) function matrix_load_c8(matrix, blocks, rows, columns, elements, values, layout) &
      result(status)
    type(c_ptr), intent(in) :: matrix
    integer(c_int64_t), intent(in) :: blocks, elements
    integer(c_int), intent(in) :: rows(*), columns(*)
    complex(c_double), intent(in), contiguous, target :: values(..)
    type(latko_block_layout), intent(in) :: layout
    status = latko_c_matrix_load(matrix, blocks, rows, columns, within(elements, values, 1), &
        c_loc(values), of_element(layout, LATKO_COMPLEX_DOUBLE))
  end function

  integer(c_int) function matrix_store_r4(blocks, rows, columns, elements, values, matrix, layout) &
      result(status)
    type(c_ptr), intent(in) :: matrix
    integer(c_int64_t), intent(in) :: blocks, elements
    integer(c_int), intent(inout) :: rows(*), columns(*)
    real(c_float), intent(inout), contiguous, target :: values(..)
    type(latko_block_layout), intent(in) :: layout
    status = latko_c_matrix_store(blocks, rows, columns, within(elements, values, 1), &
        c_loc(values), matrix, of_element(layout, LATKO_SINGLE))
  end function

  integer(c_int) function matrix_store_r8(blocks, rows, columns, elements, values, matrix, layout) &
      result(status)
    type(c_ptr), intent(in) :: matrix
    integer(c_int64_t), intent(in) :: blocks, elements
    integer(c_int), intent(inout) :: rows(*), columns(*)
    real(c_double), intent(inout), contiguous, target :: values(..)
    type(latko_block_layout), intent(in) :: layout
    status = latko_c_matrix_store(blocks, rows, columns, within(elements, values, 1), &
        c_loc(values), matrix, of_element(layout, LATKO_DOUBLE))
  end function

  integer(c_int) function matrix_store_c8(blocks, rows, columns, elements, values, matrix, layout) &
      result(status)
    type(c_ptr), intent(in) :: matrix
    integer(c_int64_t), intent(in) :: blocks, elements
    integer(c_int), intent(inout) :: rows(*), columns(*)
    complex(c_double), intent(inout), contiguous, target :: values(..)
    type(latko_block_layout), intent(in) :: layout
    status = latko_c_matrix_store(blocks, rows, columns, within(elements, values, 1), &
        c_loc(values), matrix, of_element(layout, LATKO_COMPLEX_DOUBLE))
  end function

end module
