! Squares the matrix of a Matrix Market file, and prints the Frobenius norm and the trace.
! Usage: square_matrix FILE SIZE...    The block sizes repeat along the diagonal.
program square_matrix
  use, intrinsic :: iso_fortran_env, only: error_unit
  use mpi
  use latko
  implicit none

  character(4096) :: path, word
  integer(c_int), allocatable :: sizes(:)
  integer(c_int64_t) :: order(2)
  real(c_double) :: norm, trace(2)
  type(c_ptr) :: context, grid, a, c
  integer :: i, n, rank, error

  call mpi_init(error)
  call mpi_comm_rank(MPI_COMM_WORLD, rank, error)
  call get_command_argument(1, path)
  allocate (sizes(max(1, command_argument_count() - 1)))
  do i = 1, size(sizes)
    call get_command_argument(i + 1, word)
    read (word, *, iostat=error) sizes(i)
    if (error /= 0 .or. sizes(i) < 1) error stop 'usage: square_matrix FILE SIZE...'
  end do

  call check(latko_context_create(context, MPI_COMM_WORLD))
  call check(latko_matrix_file_shape(order, context, latko_text(path)))
  sizes = [(sizes, i = 1, int(order(1) / sum(sizes)))]
  n = size(sizes)

  call check(latko_grid_create(grid, context, 0))
  call check(latko_matrix_create(a, grid, LATKO_DOUBLE, n, sizes, n, sizes))
  call check(latko_matrix_create(c, grid, LATKO_DOUBLE, n, sizes, n, sizes))
  call check(latko_matrix_read(a, latko_text(path)))
  call check(latko_multiply(c, alpha=1d0, a=a, b=a, beta=0d0))
  call check(latko_matrix_norm(norm, c))
  call check(latko_matrix_trace(trace, c))
  if (rank == 0) print '(es22.15)', norm, trace(1)

  call latko_matrix_destroy(a)
  call latko_matrix_destroy(c)
  call latko_grid_destroy(grid)
  call latko_context_destroy(context)
  call mpi_finalize(error)
  deallocate (sizes)

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == LATKO_OK) return
    write (error_unit, '(a)') latko_last_error()
    call mpi_abort(MPI_COMM_WORLD, status, error)
  end subroutine

end program
