! TeaLeaf for Fortran: tealeaf.h, with Fortran's strings and arrays. Compile it with your program,
! and link with -ltealeaf. An array is (x, y) or (x, y, z), and holds this rank's tile. Each
! function's result is tealeaf_ok, or else run%error() says why not.
module tealeaf
  use, intrinsic :: iso_c_binding
  implicit none
  private

  integer, parameter, public :: tealeaf_ok = 0, tealeaf_inaccurate = 1, tealeaf_bad_input = 2, &
                                tealeaf_failed = 3, tealeaf_interrupted = 4
  integer(c_int), parameter, public :: tealeaf_density = 0, tealeaf_energy = 1, &
                                       tealeaf_temperature = 2, tealeaf_conductivity = 3, &
                                       tealeaf_capacity = 4, tealeaf_source = 5, &
                                       tealeaf_right_hand_side = 6, tealeaf_outside = 7

  type, bind(c) :: box
    integer(c_int) :: lo(3), hi(3)
  end type

  type, bind(c) :: info
    type(box) :: mesh, tile
    integer(c_int) :: ranks(3) = 0, row_length = 0
    type(c_ptr) :: model = c_null_ptr, device = c_null_ptr, compiler = c_null_ptr
    integer(c_int) :: device_number = 0, device_count = 0, threads = 0
    logical(c_bool) :: is_gpu = .false., is_tuned = .false., is_staged = .false.
    type(c_ptr) :: stop_formula = c_null_ptr, transport = c_null_ptr
    logical(c_bool) :: loops_back = .false.
    integer(c_int) :: axes = 0
    integer(c_signed_char) :: device_identity(16) = 0
  end type

  integer(c_int), parameter :: of_int32 = 3

  type, bind(c) :: array
    type(c_ptr) :: values
    integer(c_int) :: element
    logical(c_bool) :: is_on_gpu = .false.
    integer(c_int64_t) :: strides(3) = 0
  end type

  type, bind(c), public :: tealeaf_result
    integer(c_int) :: iterations
    logical(c_bool) :: converged
    real(c_double) :: residual, measure, initial_residual, true_residual, error_bound, seconds
    type(c_ptr) :: history
    integer(c_int) :: history_length
    logical(c_bool) :: switched
    integer(c_int) :: cg_iterations, estimated_iterations
    integer(c_int64_t) :: inner_iterations
    real(c_double) :: switch_norm, lowest_eigenvalue, highest_eigenvalue, seconds_after_switch
    real(c_double) :: heat_flow(6), heat_made ! in through xmin, xmax, ymin, ymax, zmin and zmax
    integer(c_int) :: extra_iterations, extra_multigrid_iterations
    real(c_double) :: timestep
    integer(c_int) :: solves
  end type

  type, bind(c), public :: tealeaf_summary
    real(c_double) :: volume, mass, energy, u, capacity, spread, drift
  end type

  type, bind(c), public :: tealeaf_range
    real(c_double) :: lowest, highest
  end type

  type, bind(c) :: raw_surface
    type(c_ptr) :: name
    real(c_double) :: heat_flow
    type(tealeaf_range) :: temperatures
  end type

  type, bind(c) :: raw_probe
    type(c_ptr) :: name
    real(c_double) :: temperature
  end type

  type, bind(c) :: raw_readings
    type(tealeaf_range) :: body
    type(c_ptr) :: surfaces, probes
    integer(c_int) :: surface_count, probe_count
  end type

  type, public :: tealeaf_surface
    character(:), allocatable :: name
    real(c_double) :: heat_flow
    type(tealeaf_range) :: temperatures
  end type

  type, public :: tealeaf_probe
    character(:), allocatable :: name
    real(c_double) :: temperature
  end type

  type, public :: tealeaf_readings
    type(tealeaf_range) :: body
    type(tealeaf_surface), allocatable :: surfaces(:)
    type(tealeaf_probe), allocatable :: probes(:)
  end type

  type, public :: tealeaf_run
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create, destroy, error, next_notice, deck_file, set, plan, tile, start, update
    procedure :: step, solve, solve_from, apply, precondition, is_over, last_result
    procedure :: summarise, readings, mean, sensitivity, edges
    procedure, private :: read_2d, read_3d, matrix_2d, matrix_3d
    generic :: read => read_2d, read_3d
    generic :: matrix => matrix_2d, matrix_3d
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
    integer(c_int) function c_give_labels(run, labels, conductivities, count) &
      bind(c, name='tealeaf_give_labels')
      import
      type(c_ptr), value :: run, conductivities
      type(array), intent(in) :: labels
      integer(c_int), value :: count
    end function
    integer(c_int) function c_solve(run, b, x) bind(c, name='tealeaf_solve')
      import
      type(c_ptr), value :: run, b, x
    end function
    integer(c_int) function c_solve_from(run, b, x) bind(c, name='tealeaf_solve_from')
      import
      type(c_ptr), value :: run, b, x
    end function
    integer(c_int) function c_apply(run, x, y) bind(c, name='tealeaf_apply')
      import
      type(c_ptr), value :: run, x, y
    end function
    integer(c_int) function c_precondition(run, r, z) bind(c, name='tealeaf_precondition')
      import
      type(c_ptr), value :: run, r, z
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
    integer(c_int) function c_readings(run, readings) bind(c, name='tealeaf_readings')
      import
      type(c_ptr), value :: run
      type(c_ptr), intent(out) :: readings
    end function
    integer(c_int) function c_mean(run, field, mean) bind(c, name='tealeaf_mean')
      import
      type(c_ptr), value :: run
      integer(c_int), value :: field
      real(c_double), intent(out) :: mean
    end function
    integer(c_int) function c_sensitivity(run, values) bind(c, name='tealeaf_sensitivity')
      import
      type(c_ptr), value :: run, values
    end function
    integer(c_int) function c_edges(run, axis, edges) bind(c, name='tealeaf_edges')
      import
      type(c_ptr), value :: run
      integer(c_int), value :: axis
      real(c_double), intent(out) :: edges(*)
    end function
    integer(c_int) function c_read(run, field, cells, values) bind(c, name='tealeaf_read')
      import
      type(c_ptr), value :: run, values
      integer(c_int), value :: field
      type(box), value :: cells
    end function
    integer(c_int) function c_matrix(run, cells, columns, values) bind(c, name='tealeaf_matrix')
      import
      type(c_ptr), value :: run, values
      type(box), value :: cells
      integer(c_int64_t), intent(out) :: columns(*)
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
    integer(c_int) function c_update(run) bind(c, name='tealeaf_update')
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
    info_of = info(box(0, 0), box(0, 0))
    if (.not. c_associated(run%handle)) return
    call c_f_pointer(c_info(run%handle), found)
    info_of = found
  end function

  ! The library refuses a null array, on every rank, so one of the wrong shape is passed as that.
  type(c_ptr) function address_if_tile(run, values)
    class(tealeaf_run), intent(in) :: run
    type(*), target, contiguous, intent(in) :: values(..)
    type(info) :: found
    integer :: sides(3)
    found = info_of(run)
    sides = found%tile%hi - found%tile%lo
    address_if_tile = c_null_ptr
    if (rank(values) /= found%axes .or. size(values) == 0) return
    if (all(shape(values) == sides(:found%axes))) address_if_tile = c_loc(values)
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

  ! After the plan: this rank's first and last cells along two or three axes, counted from 1.
  subroutine tile(run, first, last)
    class(tealeaf_run), intent(in) :: run
    integer, intent(out) :: first(:), last(:)
    type(info) :: found
    integer :: axes
    found = info_of(run)
    axes = min(3, size(first), size(last))
    first(:axes) = found%tile%lo(:axes) + 1
    last(:axes) = found%tile%hi(:axes)
  end subroutine

  ! The library keeps only the addresses, and an array may be a copy that the compiler made for one
  ! call. So they are given and used within start or update, which return any failure here too.
  subroutine give(run, density, energy, temperature, conductivity, capacity, source)
    class(tealeaf_run), intent(in) :: run
    real(c_double), optional, target, contiguous, intent(in) :: density(..), energy(..), &
      temperature(..), conductivity(..), capacity(..), source(..)
    if (present(density)) call give_one(tealeaf_density, address_if_tile(run, density))
    if (present(energy)) call give_one(tealeaf_energy, address_if_tile(run, energy))
    if (present(temperature)) call give_one(tealeaf_temperature, address_if_tile(run, temperature))
    if (present(conductivity)) &
      call give_one(tealeaf_conductivity, address_if_tile(run, conductivity))
    if (present(capacity)) call give_one(tealeaf_capacity, address_if_tile(run, capacity))
    if (present(source)) call give_one(tealeaf_source, address_if_tile(run, source))
  contains
    subroutine give_one(field, address)
      integer(c_int), intent(in) :: field
      type(c_ptr), intent(in) :: address
      integer :: status
      status = c_give(run%handle, field, address)
    end subroutine
  end subroutine

  ! From the deck's states; or from the density, the conductivity or labels, with the energy or the
  ! temperature, and any of the rest. Label 0 has the first of the conductivities.
  integer function start(run, density, energy, temperature, conductivity, capacity, source, &
                         labels, conductivities)
    class(tealeaf_run), intent(in) :: run
    real(c_double), optional, target, contiguous, intent(in) :: density(..), energy(..), &
      temperature(..), conductivity(..), capacity(..), source(..), conductivities(:)
    integer(c_int32_t), optional, target, contiguous, intent(in) :: labels(..)
    type(array) :: cells
    start = c_plan(run%handle)
    call give(run, density, energy, temperature, conductivity, capacity, source)
    cells = array(c_null_ptr, of_int32)
    if (present(labels)) cells%values = address_if_tile(run, labels)
    if (present(conductivities)) then
      start = c_give_labels(run%handle, cells, c_loc(conductivities), size(conductivities))
    else if (present(labels)) then
      start = c_give_labels(run%handle, cells, c_null_ptr, 0)
    end if
    start = c_start(run%handle)
  end function

  ! Takes these fields, and the settings since the start or the last update: all of them, or none.
  integer function update(run, density, energy, temperature, conductivity, capacity, source)
    class(tealeaf_run), intent(in) :: run
    real(c_double), optional, target, contiguous, intent(in) :: density(..), energy(..), &
      temperature(..), conductivity(..), capacity(..), source(..)
    call give(run, density, energy, temperature, conductivity, capacity, source)
    update = c_update(run%handle)
  end function

  integer function step(run)
    class(tealeaf_run), intent(in) :: run
    step = c_step(run%handle)
  end function

  integer function solve(run, b, x)
    class(tealeaf_run), intent(in) :: run
    real(c_double), target, contiguous, intent(in) :: b(..)
    real(c_double), target, contiguous, intent(inout) :: x(..)
    solve = c_solve(run%handle, address_if_tile(run, b), address_if_tile(run, x))
  end function

  ! x holds the first guess.
  integer function solve_from(run, b, x)
    class(tealeaf_run), intent(in) :: run
    real(c_double), target, contiguous, intent(in) :: b(..)
    real(c_double), target, contiguous, intent(inout) :: x(..)
    solve_from = c_solve_from(run%handle, address_if_tile(run, b), address_if_tile(run, x))
  end function

  ! y = A x.
  integer function apply(run, x, y)
    class(tealeaf_run), intent(in) :: run
    real(c_double), target, contiguous, intent(in) :: x(..)
    real(c_double), target, contiguous, intent(inout) :: y(..)
    apply = c_apply(run%handle, address_if_tile(run, x), address_if_tile(run, y))
  end function

  ! z = M r, where M is one multigrid cycle.
  integer function precondition(run, r, z)
    class(tealeaf_run), intent(in) :: run
    real(c_double), target, contiguous, intent(in) :: r(..)
    real(c_double), target, contiguous, intent(inout) :: z(..)
    precondition = c_precondition(run%handle, address_if_tile(run, r), address_if_tile(run, z))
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

  integer function readings(run, copy)
    class(tealeaf_run), intent(in) :: run
    type(tealeaf_readings), intent(out) :: copy
    type(raw_readings), pointer :: found
    type(raw_surface), pointer :: surfaces(:)
    type(raw_probe), pointer :: probes(:)
    type(c_ptr) :: address
    integer :: n
    readings = c_readings(run%handle, address)
    if (readings /= tealeaf_ok) return
    call c_f_pointer(address, found)
    call c_f_pointer(found%surfaces, surfaces, [found%surface_count])
    call c_f_pointer(found%probes, probes, [found%probe_count])
    copy%body = found%body
    allocate (copy%surfaces(found%surface_count), copy%probes(found%probe_count))
    do n = 1, found%surface_count
      copy%surfaces(n)%name = string_at(surfaces(n)%name)
      copy%surfaces(n)%heat_flow = surfaces(n)%heat_flow
      copy%surfaces(n)%temperatures = surfaces(n)%temperatures
    end do
    do n = 1, found%probe_count
      copy%probes(n)%name = string_at(probes(n)%name)
      copy%probes(n)%temperature = probes(n)%temperature
    end do
  end function

  integer function mean(run, field, found)
    class(tealeaf_run), intent(in) :: run
    integer(c_int), intent(in) :: field
    real(c_double), intent(out) :: found
    mean = c_mean(run%handle, field, found)
  end function

  integer function sensitivity(run, values)
    class(tealeaf_run), intent(in) :: run
    real(c_double), target, contiguous, intent(inout) :: values(..)
    sensitivity = c_sensitivity(run%handle, address_if_tile(run, values))
  end function

  ! Along axis 1, 2 or 3 of the whole mesh, cell n lies between places(n - 1) and places(n).
  integer function edges(run, axis, places)
    class(tealeaf_run), intent(in) :: run
    integer, intent(in) :: axis
    real(c_double), allocatable, intent(out) :: places(:)
    type(info) :: found
    found = info_of(run)
    allocate (places(0:found%mesh%hi(max(1, min(3, axis)))))
    edges = c_edges(run%handle, axis - 1, places)
  end function

  ! The bounds of `values` become those of the tile.
  integer function read_2d(run, field, values)
    class(tealeaf_run), intent(in) :: run
    integer(c_int), intent(in) :: field
    real(c_double), allocatable, target, intent(out) :: values(:, :)
    type(info) :: found
    found = info_of(run)
    associate (lo => found%tile%lo + 1, hi => found%tile%hi)
      allocate (values(lo(1):hi(1), lo(2):hi(2)))
    end associate
    read_2d = c_read(run%handle, field, found%tile, address_if_tile(run, values))
  end function

  integer function read_3d(run, field, values)
    class(tealeaf_run), intent(in) :: run
    integer(c_int), intent(in) :: field
    real(c_double), allocatable, target, intent(out) :: values(:, :, :)
    type(info) :: found
    found = info_of(run)
    associate (lo => found%tile%lo + 1, hi => found%tile%hi)
      allocate (values(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
    end associate
    read_3d = c_read(run%handle, field, found%tile, address_if_tile(run, values))
  end function

  ! Both become (entry, x, y) or (entry, x, y, z). Columns count from 1, and are 0 for an entry that
  ! a row lacks.
  integer function matrix_2d(run, columns, values)
    class(tealeaf_run), intent(in) :: run
    integer(c_int64_t), allocatable, intent(out) :: columns(:, :, :)
    real(c_double), allocatable, target, intent(out) :: values(:, :, :)
    type(info) :: found
    found = info_of(run)
    associate (lo => found%tile%lo + 1, hi => found%tile%hi)
      allocate (values(found%row_length, lo(1):hi(1), lo(2):hi(2)))
      allocate (columns(found%row_length, lo(1):hi(1), lo(2):hi(2)))
    end associate
    matrix_2d = c_matrix(run%handle, found%tile, columns, address_if_rows(found, values))
    if (matrix_2d == tealeaf_ok) columns = columns + 1
  end function

  integer function matrix_3d(run, columns, values)
    class(tealeaf_run), intent(in) :: run
    integer(c_int64_t), allocatable, intent(out) :: columns(:, :, :, :)
    real(c_double), allocatable, target, intent(out) :: values(:, :, :, :)
    type(info) :: found
    found = info_of(run)
    associate (lo => found%tile%lo + 1, hi => found%tile%hi)
      allocate (values(found%row_length, lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
      allocate (columns(found%row_length, lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
    end associate
    matrix_3d = c_matrix(run%handle, found%tile, columns, address_if_rows(found, values))
    if (matrix_3d == tealeaf_ok) columns = columns + 1
  end function

  type(c_ptr) function address_if_rows(found, values)
    type(info), intent(in) :: found
    real(c_double), target, contiguous, intent(in) :: values(..)
    address_if_rows = c_null_ptr
    if (rank(values) == found%axes + 1 .and. size(values) > 0) address_if_rows = c_loc(values)
  end function
end module
