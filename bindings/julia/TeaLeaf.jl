"""
TeaLeaf for Julia. An array is (x, y) or (x, y, z), and holds this rank's tile. The library is
sought by the loader, unless TEALEAF_LIBRARY names it.
"""
module TeaLeaf

export Simulation, TeaLeafError, step!, solve, temperature, sums, is_over

const LIBRARY = get(ENV, "TEALEAF_LIBRARY", "libtealeaf.so.1")
const DENSITY, ENERGY, TEMPERATURE, CONDUCTIVITY, CAPACITY, SOURCE = 0:5

struct TeaLeafError <: Exception
    message::String
end

struct Box
    lo::NTuple{3,Cint}
    hi::NTuple{3,Cint}
end

struct Info
    mesh::Box
    tile::Box
    ranks::NTuple{3,Cint}
    row_length::Cint
    model::Cstring
    device::Cstring
    compiler::Cstring
    device_number::Cint
    device_count::Cint
    threads::Cint
    is_gpu::Bool
    is_tuned::Bool
    is_staged::Bool
    stop_formula::Cstring
    transport::Cstring
    loops_back::Bool
    axes::Cint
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
    history::Ptr{Cvoid}
    history_length::Cint
    switched::Bool
    cg_iterations::Cint
    estimated_iterations::Cint
    inner_iterations::Int64
    switch_norm::Cdouble
    lowest_eigenvalue::Cdouble
    highest_eigenvalue::Cdouble
    seconds_after_switch::Cdouble
    heat_flow::NamedTuple{(:xmin, :xmax, :ymin, :ymax, :zmin, :zmax),NTuple{6,Cdouble}}
    heat_made::Cdouble
    extra_iterations::Cint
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

info(run) = unsafe_load(@ccall LIBRARY.tealeaf_info(run::Ptr{Cvoid})::Ptr{Info})

"This rank's cells along each axis."
tile(run) = (box = info(run).tile; ntuple(axis -> (box.lo[axis] + 1):box.hi[axis], info(run).axes))

# The library refuses a null array, on every rank, so one of the wrong size is passed as that.
if_tile(run, values) = size(values) == length.(tile(run)) ? values : C_NULL

"""
    Simulation([deck]; density, energy, temperature, conductivity, capacity, source, boundaries,
               comm, keywords...)

`boundaries` is like `(xmin = (temperature = 100, transfer = 5),)`. Other keywords are the deck's, or
model, kernels and device. `comm` is a Fortran handle. On several ranks, give the mesh's size, and
each field as a function of the cell's indices.
"""
function Simulation(deck::Union{AbstractString,Nothing} = nothing; density = nothing,
                    energy = nothing, temperature = nothing, conductivity = nothing,
                    capacity = nothing, source = nothing, boundaries = (;), comm = nothing,
                    keywords...)
    handle = comm === nothing ? C_NULL : Ref{Cint}(comm)
    run = Simulation(@ccall LIBRARY.tealeaf_create_from_handle(handle::Ptr{Cint})::Ptr{Cvoid})
    deck === nothing || @ccall LIBRARY.tealeaf_deck_file(run::Ptr{Cvoid}, deck::Cstring)::Cint
    fields = (DENSITY => density, ENERGY => energy, TEMPERATURE => temperature,
              CONDUCTIVITY => conductivity, CAPACITY => capacity, SOURCE => source)
    sizes = [size(given) for (_, given) in fields if given isa AbstractArray]
    mesh = deck === nothing && !isempty(sizes) ? zip((:x_cells, :y_cells, :z_cells), sizes[1]) : ()
    sides = ("boundary_$side" => join(("$key=$value" for (key, value) in pairs(rule)), " ")
             for (side, rule) in pairs(boundaries))
    for (key, value) in (mesh..., sides..., keywords...)
        @ccall LIBRARY.tealeaf_set(run::Ptr{Cvoid}, key::Cstring, string(value)::Cstring)::Cint
    end
    check(run, @ccall LIBRARY.tealeaf_plan(run::Ptr{Cvoid})::Cint)
    cells(given) = Array{Cdouble}(given)
    cells(given::Function) = Cdouble[given(place...) for place in Iterators.product(tile(run)...)]
    cells(given::Real) = fill(Cdouble(given), length.(tile(run)))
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
    given, x = if_tile(run, Array{Cdouble}(b)), zeros(length.(tile(run)))
    check(run, @ccall LIBRARY.tealeaf_solve(run::Ptr{Cvoid}, given::Ptr{Cdouble}, x::Ptr{Cdouble})::Cint)
    x
end

function temperature(run)
    values, box = zeros(length.(tile(run))), info(run).tile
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
