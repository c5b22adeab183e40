! A self-consistent tight-binding loop, for a ring of atoms with overlapping orbitals. It builds H block
! by block, and prints the energy, the charge of the first atom, the chemical potential and tr W S.
! Usage: tight_binding ATOMS [KT]    The number of atoms is even, and at least 4.
!
! Odd atoms have three orbitals and two electrons of each spin, and even ones have one orbital and
! none. An atom's Mulliken charge q shifts its levels by U q, and adds U q^2 / 2 to the energy.
program tight_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  use mpi
  use latko
  implicit none

  real(c_double), parameter :: hubbard_u = 1.5d0, mixing = 0.7d0
  integer(c_int), allocatable :: orbitals(:)
  real(c_double), allocatable :: charges(:), found(:)
  real(c_double) :: temperature, band(2), pulay(2)
  type(c_ptr) :: context, grid, h0, h, s, p, w, solver
  type(latko_function_report) :: report
  integer :: atoms, atom, step, rank, ranks, error

  call mpi_init(error)
  call mpi_comm_rank(MPI_COMM_WORLD, rank, error)
  call mpi_comm_size(MPI_COMM_WORLD, ranks, error)
  call read_arguments()
  orbitals = [(1 + 2*mod(atom, 2), atom = 1, atoms)]

  call check(latko_context_create(context, MPI_COMM_WORLD))
  call check(latko_grid_create(grid, context, 0))
  call check(latko_matrix_create(s, grid, LATKO_DOUBLE, atoms, orbitals, atoms, orbitals))
  call check(latko_matrix_set_symmetry(s, LATKO_SYMMETRIC))
  call check(latko_matrix_create_like(h0, s, LATKO_DOUBLE, LATKO_SYMMETRIC))
  call check(latko_matrix_create_like(h, s, LATKO_DOUBLE, LATKO_SYMMETRIC))
  call check(latko_matrix_create_like(p, s, LATKO_DOUBLE, LATKO_SYMMETRIC))
  call check(latko_matrix_create_like(w, s, LATKO_DOUBLE, LATKO_SYMMETRIC))
  call build_bare_matrices()
  call check(latko_density_create(solver, s, latko_function_options(temperature=temperature)))

  allocate (charges(atoms), found(atoms), source=0d0)
  do step = 1, 100
    call build_hamiltonian()
    call check(latko_density_solve(p, c_null_ptr, report, solver, h, real(atoms, c_double)))
    call find_charges()
    if (maxval(abs(found - charges)) < 1d-10) exit
    charges = charges + mixing*(found - charges)
  end do
  if (step > 100) error stop 'the charges did not settle'

  ! Forces would need the energy-weighted density too.
  call check(latko_density_solve(p, w, report, solver, h, real(atoms, c_double)))
  call check(latko_matrix_dot(band, p, h0))
  call check(latko_matrix_dot(pulay, w, s))
  if (rank == 0) print '(es23.15)', 2*band(1) + hubbard_u*sum(found**2)/2, found(1), &
    report%chemical_potential, pulay(1)

  call latko_density_destroy(solver)
  call latko_matrix_destroy(h0)
  call latko_matrix_destroy(h)
  call latko_matrix_destroy(s)
  call latko_matrix_destroy(p)
  call latko_matrix_destroy(w)
  call latko_grid_destroy(grid)
  call latko_context_destroy(context)
  call mpi_finalize(error)
  deallocate (orbitals, charges, found)

contains

  ! The ranks share out the atoms, whoever owns their blocks.
  subroutine build_bare_matrices()
    real(c_double), allocatable :: bond(:, :)
    integer :: i, j, a, b
    do atom = 1 + rank, atoms, ranks
      call check(latko_matrix_put_block(h0, atom, atom, levels(atom)))
      ! A symmetric matrix takes the blocks of its upper triangle.
      i = min(atom, mod(atom, atoms) + 1)
      j = max(atom, mod(atom, atoms) + 1)
      bond = reshape([((cos(real(a + 2*b + atom, c_double)), a = 1, orbitals(i)), b = 1, orbitals(j))], &
                     [orbitals(i), orbitals(j)])
      call check(latko_matrix_put_block(h0, i, j, -bond))
      call check(latko_matrix_put_block(s, i, j, bond/10))
    end do
    call check(latko_matrix_finalize(h0))
    call check(latko_matrix_finalize(s))
    call check(latko_matrix_shift_diagonal(s, 1d0, 0d0))
  end subroutine

  function levels(i) result(values)
    integer, intent(in) :: i
    real(c_double) :: values(orbitals(i), orbitals(i))
    real(c_double), parameter :: of_three(3) = [-5, -3, 4]
    integer :: a
    values = 0
    do a = 1, orbitals(i)
      values(a, a) = merge(of_three(a), 2d0, orbitals(i) == 3)
    end do
  end function

  ! H(i, j) = H0(i, j) + U (q(i) + q(j)) / 2 S(i, j)
  subroutine build_hamiltonian()
    real(c_double), pointer :: overlap(:, :)
    integer(c_int64_t) :: blocks, elements, index
    integer(c_int) :: i, j
    call check(latko_matrix_copy(h, h0))
    call check(latko_matrix_local_size(blocks, elements, s))
    do index = 1, blocks
      call check(latko_matrix_local_block(overlap, i, j, s, index))
      call check(latko_matrix_add_block(h, i, j, hubbard_u*(charges(i) + charges(j))/2*overlap))
    end do
    call check(latko_matrix_finalize(s))
    call check(latko_matrix_finalize(h))
  end subroutine

  ! An orbital's population is 2 (P S)(a, a), the sum of a row of the Hadamard product of P and S.
  subroutine find_charges()
    real(c_double) :: ones(sum(orbitals)), populations(sum(orbitals))
    integer :: last
    ones = 1
    call check(latko_matrix_hadamard(w, p, s))
    call check(latko_multiply_vectors(populations, w, LATKO_NO_TRANSPOSE, ones))
    last = 0
    do atom = 1, atoms
      found(atom) = 2*sum(populations(last + 1:last + orbitals(atom))) - 4*mod(atom, 2)
      last = last + orbitals(atom)
    end do
  end subroutine

  subroutine read_arguments()
    character(64) :: word
    temperature = 0
    call get_command_argument(1, word)
    read (word, *, iostat=error) atoms
    call get_command_argument(2, word)
    if (error == 0 .and. word /= '') read (word, *, iostat=error) temperature
    if (error /= 0) error stop 'usage: tight_binding ATOMS [KT]'
    if (atoms < 4 .or. mod(atoms, 2) /= 0) error stop 'the number of atoms must be even, and at least 4'
  end subroutine

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == LATKO_OK) return
    write (error_unit, '(a)') latko_last_error()
    call mpi_abort(MPI_COMM_WORLD, status, error)
  end subroutine

end program
