! A cosine along x is an eigenvector of A, so each step shrinks it by a known factor.
!
!   mpifort $(pkg-config --variable=fortran_source tealeaf) cosine.f90 $(pkg-config --libs tealeaf)
program cosine
  use mpi
  use tealeaf
  implicit none
  type(tealeaf_run) :: run
  double precision, allocatable :: density(:, :), before(:, :), after(:, :)
  character(:), allocatable :: notice
  integer :: status, first(2), last(2), i

  call MPI_Init(status)
  call run%create(MPI_COMM_WORLD)
  status = run%set('x_cells', '60')
  status = run%set('y_cells', '35')
  status = run%set('xmax', '60')
  status = run%set('initial_timestep', '20')
  status = run%set('tl_solver', 'cg')
  status = run%set('tl_eps', '1d-14')
  status = run%plan()

  call run%tile(first, last)
  allocate (density(first(1):last(1), first(2):last(2)), source=1d0)
  allocate (before, mold=density)
  do i = first(1), last(1)
    before(i, :) = cos(acos(-1d0)*(i - 0.5d0)/60)
  end do
  status = run%start(density, temperature=before)

  do i = 1, 5
    status = run%step()
  end do
  do while (run%next_notice(notice))
    print *, notice
  end do
  if (run%read(tealeaf_temperature, after) /= tealeaf_ok) then
    print *, run%error()
    error stop
  end if
  if (all(first == 1 .and. last > 0)) &
    print '(a, f14.12)', 'The cosine has shrunk to ', after(1, 1)/before(1, 1)

  call run%destroy()
  call MPI_Finalize(status)
end program
