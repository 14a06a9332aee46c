! The Fortran module's updates, readings and algebra, for test_c_fortran_julia.py, whose deck it reads.
program updates
  use, intrinsic :: iso_c_binding
  use mpi
  use tealeaf
  implicit none
  type(tealeaf_run) :: run
  type(tealeaf_readings) :: seen
  type(tealeaf_result) :: outcome
  integer(c_int32_t), allocatable :: labels(:, :)
  real(c_double), allocatable :: spaced(:, :), u(:, :), b(:, :), x(:, :), places(:)
  real(c_double) :: small(2, 2) = 1, mean
  integer :: status, first(2), last(2), i

  call MPI_Init(status)
  call run%create(MPI_COMM_WORLD)
  status = run%deck_file('tea.in')
  status = run%set('model', 'serial')
  call must(run%plan())
  call run%tile(first, last)
  call must(run%edges(1, places))
  allocate (labels(first(1):last(1), first(2):last(2)))
  do i = first(1), last(1)
    labels(i, :) = merge(1, 0, places(i - 1) + places(i) > 2)
  end do
  call must(run%start(labels=labels, conductivities=[2d0, 5d0]))
  call show()
  call must(run%mean(tealeaf_conductivity, mean))
  if (abs(mean - 4) > 1d-12) error stop 'the wrong mean'

  status = run%set('boundary_xmax', 'temperature=99')
  if (run%update(source=small) /= tealeaf_bad_input) error stop 'a bad update was taken'
  call show()

  ! A section with gaps reaches the module as a copy, which lasts only for the call.
  allocate (spaced(2*size(labels, 1), size(labels, 2)), source=-1d0)
  spaced(::2, :) = merge(0.5d0, 8d0, labels == 1)
  status = run%set('boundary_xmax', 'temperature=-4 transfer=2')
  call must(run%update(conductivity=spaced(::2, :), source=0d0*labels))
  call show()

  call must(run%read(tealeaf_temperature, u))
  allocate (b, x, mold=u)
  call must(run%sensitivity(x))
  if (any(abs(x*spaced(::2, :)**2/((14/4.625d0)**2*0.025d0) - 1) > 1d-8)) error stop 'a wrong slope'
  call must(run%apply(u, b))
  call must(run%precondition(b, x))
  call must(run%solve_from(b, x))
  if (maxval(abs(x - u)) > 1d-8) error stop 'the wrong solution'
  call run%destroy()
  call MPI_Finalize(status)
contains
  subroutine must(returned)
    integer, intent(in) :: returned
    if (returned == tealeaf_ok) return
    print *, run%error()
    error stop
  end subroutine

  subroutine show()
    call must(run%step())
    call must(run%readings(seen))
    outcome = run%last_result()
    if (outcome%solves /= 1) error stop 'the wrong count of solves'
    if (seen%surfaces(2)%name /= 'xmax' .or. seen%probes(1)%name /= 'inner') error stop 'a wrong name'
    if (all(first == 1)) print '(5es23.14)', seen%surfaces(2)%heat_flow, &
      seen%surfaces(2)%temperatures%highest, seen%probes(1)%temperature, seen%body
  end subroutine
end program
