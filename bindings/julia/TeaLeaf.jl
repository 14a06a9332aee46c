"""
TeaLeaf for Julia. A matrix is (x, y), and holds this rank's tile. The library is sought by the
loader, unless TEALEAF_LIBRARY names it.
"""
module TeaLeaf

export Simulation, TeaLeafError, step!, solve, temperature, sums, is_over

const LIBRARY = get(ENV, "TEALEAF_LIBRARY", "libtealeaf.so.1")
const DENSITY, ENERGY, TEMPERATURE = 0, 1, 2

struct TeaLeafError <: Exception
    message::String
end

struct Box
    lo::NTuple{3,Cint}
    hi::NTuple{3,Cint}
end

struct Result
    iterations::Cint
    converged::Bool
    residual::Cdouble
    measure::Cdouble
    initial_residual::Cdouble
    true_residual::Cdouble
    error_bound::Cdouble
    seconds::Cdouble
end

mutable struct Simulation
    handle::Ptr{Cvoid}
    Simulation(handle::Ptr{Cvoid}) = finalizer(close, new(handle))
end

function Base.unsafe_convert(::Type{Ptr{Cvoid}}, run::Simulation)
    run.handle == C_NULL && throw(TeaLeafError("the simulation is closed"))
    run.handle
end

function Base.close(run::Simulation)
    @ccall LIBRARY.tealeaf_destroy(run.handle::Ptr{Cvoid})::Cvoid
    run.handle = C_NULL
    nothing
end

function check(run, status)
    is_warning = Ref(false)
    while true
        notice = @ccall LIBRARY.tealeaf_next_notice(run::Ptr{Cvoid}, is_warning::Ref{Bool})::Cstring
        notice == C_NULL && break
        is_warning[] ? @warn(unsafe_string(notice)) : @info(unsafe_string(notice))
    end
    status == 0 && return
    throw(TeaLeafError(unsafe_string(@ccall LIBRARY.tealeaf_error(run::Ptr{Cvoid})::Cstring)))
end

tile_box(run) = unsafe_load((@ccall LIBRARY.tealeaf_info(run::Ptr{Cvoid})::Ptr{Box}), 2)

"This rank's cells along x and y."
tile(run) = (box = tile_box(run); ntuple(axis -> (box.lo[axis] + 1):box.hi[axis], 2))

# The library refuses a null array, on every rank, so one of the wrong size is passed as that.
if_tile(run, values) = size(values) == length.(tile(run)) ? values : C_NULL

"""
    Simulation([deck]; density, energy, temperature, comm, keywords...)

Other keywords are the deck's, or model, kernels and device. `comm` is a Fortran handle. On several
ranks, give the mesh's size, and each field as a function of the cell's x and y index.
"""
function Simulation(deck::Union{AbstractString,Nothing} = nothing; density = nothing,
                    energy = nothing, temperature = nothing, comm = nothing, keywords...)
    handle = comm === nothing ? C_NULL : Ref{Cint}(comm)
    run = Simulation(@ccall LIBRARY.tealeaf_create_from_handle(handle::Ptr{Cint})::Ptr{Cvoid})
    deck === nothing || @ccall LIBRARY.tealeaf_deck_file(run::Ptr{Cvoid}, deck::Cstring)::Cint
    mesh = deck === nothing && density isa AbstractMatrix ? zip((:x_cells, :y_cells), size(density)) : ()
    for (key, value) in (mesh..., keywords...)
        @ccall LIBRARY.tealeaf_set(run::Ptr{Cvoid}, key::Cstring, string(value)::Cstring)::Cint
    end
    check(run, @ccall LIBRARY.tealeaf_plan(run::Ptr{Cvoid})::Cint)
    cells(given) = Matrix{Cdouble}(given)
    cells(given::Function) = Cdouble[given(i, j) for i in tile(run)[1], j in tile(run)[2]]
    fields = (DENSITY => density, ENERGY => energy, TEMPERATURE => temperature)
    arrays = [field => cells(given) for (field, given) in fields if given !== nothing]
    GC.@preserve arrays begin
        for (field, values) in arrays
            @ccall LIBRARY.tealeaf_give(run::Ptr{Cvoid}, field::Cint, if_tile(run, values)::Ptr{Cdouble})::Cint
        end
        check(run, @ccall LIBRARY.tealeaf_start(run::Ptr{Cvoid})::Cint)
    end
    run
end

last_result(run) = unsafe_load(@ccall LIBRARY.tealeaf_result(run::Ptr{Cvoid})::Ptr{Result})

is_over(run) = @ccall LIBRARY.tealeaf_is_over(run::Ptr{Cvoid})::Bool

function step!(run)
    check(run, @ccall LIBRARY.tealeaf_step(run::Ptr{Cvoid})::Cint)
    last_result(run)
end

"x, where A x = b."
function solve(run, b)
    given, x = if_tile(run, Matrix{Cdouble}(b)), zeros(length.(tile(run)))
    check(run, @ccall LIBRARY.tealeaf_solve(run::Ptr{Cvoid}, given::Ptr{Cdouble}, x::Ptr{Cdouble})::Cint)
    x
end

function temperature(run)
    values, box = zeros(length.(tile(run))), tile_box(run)
    check(run, @ccall LIBRARY.tealeaf_read(run::Ptr{Cvoid}, TEMPERATURE::Cint, box::Box, values::Ptr{Cdouble})::Cint)
    values
end

"The sums of tea.out."
function sums(run)
    found = Ref{Ptr{NTuple{4,Cdouble}}}()
    check(run, @ccall LIBRARY.tealeaf_summarise(run::Ptr{Cvoid}, found::Ptr{Ptr{NTuple{4,Cdouble}}})::Cint)
    NamedTuple{(:volume, :mass, :energy, :u)}(unsafe_load(found[]))
end

end
