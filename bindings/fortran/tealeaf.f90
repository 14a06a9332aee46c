! TeaLeaf for Fortran: tealeaf.h, with Fortran's strings and arrays. Compile it with your program,
! and link with -ltealeaf. An array is (x, y), and holds this rank's tile. Each function's result is
! tealeaf_ok, or else run%error() says why not.
module tealeaf
  use, intrinsic :: iso_c_binding
  implicit none
  private

  integer, parameter, public :: tealeaf_ok = 0, tealeaf_bad_input = 2, tealeaf_failed = 3
  integer(c_int), parameter, public :: tealeaf_density = 0, tealeaf_energy = 1, &
                                       tealeaf_temperature = 2

  type, bind(c) :: box
    integer(c_int) :: lo(3), hi(3)
  end type

  type, bind(c) :: info
    type(box) :: mesh, tile
    integer(c_int) :: ranks(3), row_length
  end type

  type, bind(c), public :: tealeaf_result
    integer(c_int) :: iterations
    logical(c_bool) :: converged
    real(c_double) :: residual, measure, initial_residual, true_residual, error_bound, seconds
  end type

  type, bind(c), public :: tealeaf_summary
    real(c_double) :: volume, mass, energy, u
  end type

  type, public :: tealeaf_run
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create, destroy, error, next_notice, deck_file, set, plan, tile, start, step
    procedure :: solve, is_over, last_result, summarise, read, matrix
  end type

  interface
    type(c_ptr) function c_create(comm) bind(c, name='tealeaf_create_from_handle')
      import
      integer(c_int), optional, intent(in) :: comm
    end function
    subroutine c_destroy(run) bind(c, name='tealeaf_destroy')
      import
      type(c_ptr), value :: run
    end subroutine
    type(c_ptr) function c_next_notice(run, is_warning) bind(c, name='tealeaf_next_notice')
      import
      type(c_ptr), value :: run
      logical(c_bool), intent(inout) :: is_warning
    end function
    integer(c_int) function c_deck_file(run, path) bind(c, name='tealeaf_deck_file')
      import
      type(c_ptr), value :: run
      character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_int) function c_set(run, key, text) bind(c, name='tealeaf_set')
      import
      type(c_ptr), value :: run
      character(kind=c_char), intent(in) :: key(*), text(*)
    end function
    integer(c_int) function c_give(run, field, values) bind(c, name='tealeaf_give')
      import
      type(c_ptr), value :: run, values
      integer(c_int), value :: field
    end function
    integer(c_int) function c_solve(run, b, x) bind(c, name='tealeaf_solve')
      import
      type(c_ptr), value :: run, b, x
    end function
    logical(c_bool) function c_is_over(run) bind(c, name='tealeaf_is_over')
      import
      type(c_ptr), value :: run
    end function
    integer(c_int) function c_summarise(run, summary) bind(c, name='tealeaf_summarise')
      import
      type(c_ptr), value :: run
      type(c_ptr), intent(out) :: summary
    end function
    integer(c_int) function c_read(run, field, cells, values) bind(c, name='tealeaf_read')
      import
      type(c_ptr), value :: run
      integer(c_int), value :: field
      type(box), value :: cells
      real(c_double), intent(out) :: values(*)
    end function
    integer(c_int) function c_matrix(run, cells, columns, values) bind(c, name='tealeaf_matrix')
      import
      type(c_ptr), value :: run
      type(box), value :: cells
      integer(c_int64_t), intent(out) :: columns(*)
      real(c_double), intent(out) :: values(*)
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function c_plan(run) bind(c, name='tealeaf_plan')
      import
      type(c_ptr), value :: run
    end function
    integer(c_int) function c_start(run) bind(c, name='tealeaf_start')
      import
      type(c_ptr), value :: run
    end function
    integer(c_int) function c_step(run) bind(c, name='tealeaf_step')
      import
      type(c_ptr), value :: run
    end function
    type(c_ptr) function c_error(run) bind(c, name='tealeaf_error')
      import
      type(c_ptr), value :: run
    end function
    type(c_ptr) function c_info(run) bind(c, name='tealeaf_info')
      import
      type(c_ptr), value :: run
    end function
    type(c_ptr) function c_result(run) bind(c, name='tealeaf_result')
      import
      type(c_ptr), value :: run
    end function
  end interface

contains

  function string_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    text = ''
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(' ', size(letters)))
  end function

  type(info) function info_of(run)
    class(tealeaf_run), intent(in) :: run
    type(info), pointer :: found
    info_of = info(box(0, 0), box(0, 0), 0, 0)
    if (.not. c_associated(run%handle)) return
    call c_f_pointer(c_info(run%handle), found)
    info_of = found
  end function

  ! The library refuses a null array, on every rank, so one of the wrong shape is passed as that.
  type(c_ptr) function address_if_tile(run, values)
    class(tealeaf_run), intent(in) :: run
    real(c_double), target, contiguous, intent(in) :: values(:, :)
    integer :: first(2), last(2)
    call run%tile(first, last)
    address_if_tile = c_null_ptr
    if (size(values) > 0 .and. all(shape(values) == last - first + 1)) address_if_tile = c_loc(values)
  end function

  ! comm is an integer handle, such as comm%MPI_VAL from mpi_f08. Without it, MPI is not needed.
  subroutine create(run, comm)
    class(tealeaf_run), intent(out) :: run
    integer(c_int), optional, intent(in) :: comm
    run%handle = c_create(comm)
  end subroutine

  subroutine destroy(run)
    class(tealeaf_run), intent(inout) :: run
    call c_destroy(run%handle)
    run%handle = c_null_ptr
  end subroutine

  function error(run) result(text)
    class(tealeaf_run), intent(in) :: run
    character(:), allocatable :: text
    text = string_at(c_error(run%handle))
  end function

  ! Takes the oldest note or warning. False if there is none.
  logical function next_notice(run, text, is_warning)
    class(tealeaf_run), intent(in) :: run
    character(:), allocatable, intent(out) :: text
    logical, optional, intent(out) :: is_warning
    logical(c_bool) :: warns
    warns = .false.
    text = string_at(c_next_notice(run%handle, warns))
    if (present(is_warning)) is_warning = warns
    next_notice = len(text) > 0
  end function

  integer function deck_file(run, path)
    class(tealeaf_run), intent(in) :: run
    character(*), intent(in) :: path
    deck_file = c_deck_file(run%handle, trim(path)//c_null_char)
  end function

  integer function set(run, key, text)
    class(tealeaf_run), intent(in) :: run
    character(*), intent(in) :: key, text
    set = c_set(run%handle, trim(key)//c_null_char, trim(adjustl(text))//c_null_char)
  end function

  integer function plan(run)
    class(tealeaf_run), intent(in) :: run
    plan = c_plan(run%handle)
  end function

  ! After the plan: this rank's first and last cells along x and y, counted from 1.
  subroutine tile(run, first, last)
    class(tealeaf_run), intent(in) :: run
    integer, intent(out) :: first(2), last(2)
    type(info) :: found
    found = info_of(run)
    first = found%tile%lo(1:2) + 1
    last = found%tile%hi(1:2)
  end subroutine

  ! From the deck's states, or from the density with the energy or the temperature.
  integer function start(run, density, energy, temperature)
    class(tealeaf_run), intent(in) :: run
    real(c_double), optional, target, contiguous, intent(in) :: density(:, :), energy(:, :), &
                                                                temperature(:, :)
    start = c_plan(run%handle)
    if (present(density)) start = c_give(run%handle, tealeaf_density, address_if_tile(run, density))
    if (present(energy)) start = c_give(run%handle, tealeaf_energy, address_if_tile(run, energy))
    if (present(temperature)) &
      start = c_give(run%handle, tealeaf_temperature, address_if_tile(run, temperature))
    start = c_start(run%handle)
  end function

  integer function step(run)
    class(tealeaf_run), intent(in) :: run
    step = c_step(run%handle)
  end function

  integer function solve(run, b, x)
    class(tealeaf_run), intent(in) :: run
    real(c_double), target, contiguous, intent(in) :: b(:, :)
    real(c_double), target, contiguous, intent(inout) :: x(:, :)
    solve = c_solve(run%handle, address_if_tile(run, b), address_if_tile(run, x))
  end function

  logical function is_over(run)
    class(tealeaf_run), intent(in) :: run
    is_over = c_is_over(run%handle)
  end function

  ! After a step or a solve that succeeded.
  type(tealeaf_result) function last_result(run)
    class(tealeaf_run), intent(in) :: run
    type(tealeaf_result), pointer :: found
    call c_f_pointer(c_result(run%handle), found)
    last_result = found
  end function

  integer function summarise(run, summary)
    class(tealeaf_run), intent(in) :: run
    type(tealeaf_summary), intent(out) :: summary
    type(tealeaf_summary), pointer :: found
    type(c_ptr) :: address
    summarise = c_summarise(run%handle, address)
    if (summarise /= tealeaf_ok) return
    call c_f_pointer(address, found)
    summary = found
  end function

  ! The bounds of `values` become those of the tile.
  integer function read(run, field, values)
    class(tealeaf_run), intent(in) :: run
    integer(c_int), intent(in) :: field
    real(c_double), allocatable, intent(out) :: values(:, :)
    type(info) :: found
    found = info_of(run)
    associate (lo => found%tile%lo, hi => found%tile%hi)
      allocate (values(lo(1) + 1:hi(1), lo(2) + 1:hi(2)))
    end associate
    read = c_read(run%handle, field, found%tile, values)
  end function

  ! Both become (entry, x, y). Columns count from 1, and are 0 for an entry that a row lacks.
  integer function matrix(run, columns, values)
    class(tealeaf_run), intent(in) :: run
    integer(c_int64_t), allocatable, intent(out) :: columns(:, :, :)
    real(c_double), allocatable, intent(out) :: values(:, :, :)
    type(info) :: found
    found = info_of(run)
    associate (lo => found%tile%lo + 1, hi => found%tile%hi, length => found%row_length)
      allocate (columns(length, lo(1):hi(1), lo(2):hi(2)), values(length, lo(1):hi(1), lo(2):hi(2)))
    end associate
    matrix = c_matrix(run%handle, found%tile, columns, values)
    if (matrix == tealeaf_ok) columns = columns + 1
  end function
end module
