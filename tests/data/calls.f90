! The calls of the Fortran module that its example leaves out, without MPI, for test_library.py.
program calls
  use, intrinsic :: iso_c_binding
  use tealeaf
  implicit none
  type(tealeaf_run) :: run, other
  type(tealeaf_summary) :: sums
  type(tealeaf_result) :: outcome
  integer(c_int64_t), allocatable :: columns(:, :, :)
  real(c_double), allocatable :: values(:, :, :), b(:, :), x(:, :), flat(:)
  real(c_double) :: small(2, 2) = 1, worst = 0
  integer :: status, i, j

  call run%create()
  status = run%deck_file('tea.in')
  status = run%set('model', 'serial')
  status = run%start()
  do while (.not. run%is_over())
    status = run%step()
  end do
  if (run%summarise(sums) /= tealeaf_ok) error stop 'no summary'
  print '(a, f0.13)', 'U is ', sums%u

  status = run%read(tealeaf_energy, b)
  x = b
  if (run%solve(small, x) == tealeaf_bad_input) print *, run%error()
  if (run%solve(b, x) /= tealeaf_ok) error stop 'no solution'
  outcome = run%last_result()
  if (.not. outcome%converged .or. outcome%true_residual > 1d-13) error stop 'a poor result'
  if (run%matrix(columns, values) /= tealeaf_ok) error stop 'no matrix'
  flat = [0d0, reshape(x, [size(x)])]
  do j = 1, size(b, 2)
    do i = 1, size(b, 1)
      worst = max(worst, abs(sum(values(:, i, j)*flat(columns(:, i, j) + 1)) - b(i, j)))
    end do
  end do
  print '(a, es8.2)', 'A x - b is ', worst
  call run%destroy()

  call other%create()
  status = other%deck_file('tea.in')
  if (other%start(small, small) == tealeaf_bad_input) print *, other%error()
  call other%destroy()
  call other%create()
  status = other%set('x_cells', 'many')
  if (other%start() == tealeaf_bad_input) print *, other%error()
  call other%destroy()
  call slab()
contains
  subroutine slab()
    real(c_double) :: spaced(4, 3, 4), cold(2, 3, 4) = 0
    real(c_double), allocatable :: u(:, :, :), rows(:, :, :, :)
    integer(c_int64_t), allocatable :: neighbours(:, :, :, :)
    integer :: k, first(3), last(3)
    spaced = -1
    do k = 1, 4
      spaced(::2, :, k) = k
    end do
    call run%create()
    status = run%set('model', 'serial')
    status = run%set('x_cells', '2')
    status = run%set('y_cells', '3')
    status = run%set('z_cells', '4')
    status = run%set('boundary_zmin', 'temperature=1')
    status = run%set('boundary_zmax', 'temperature=0')
    status = run%set('tl_steady', 'true')
    status = run%set('tl_solver', 'cg')
    status = run%set('tl_eps', '1e-14')
    status = run%start(conductivity=spaced(::2, :, :), temperature=cold)
    if (run%step() /= tealeaf_ok) error stop 'no step in 3D'
    outcome = run%last_result()
    print '(a, f0.13)', 'The slab passes ', outcome%heat_flow(5)
    call run%tile(first, last)
    if (any(first /= 1 .or. last /= [2, 3, 4])) error stop 'the wrong tile'
    if (run%read(tealeaf_temperature, u) /= tealeaf_ok) error stop 'no temperature'
    print '(a, f15.13)', 'Its first layer is at ', u(2, 3, 1)
    if (run%matrix(neighbours, rows) /= tealeaf_ok) error stop 'no matrix in 3D'
    if (maxval(neighbours(:, 1, 1, 1)) /= 7) error stop 'the wrong neighbour along z'
    if (run%read(tealeaf_temperature, b) == tealeaf_bad_input) print *, run%error()
    if (run%matrix(columns, values) == tealeaf_bad_input) print *, run%error()
    call run%destroy()
  end subroutine
end program
