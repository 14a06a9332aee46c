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
end program
