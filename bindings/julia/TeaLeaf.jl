"""
TeaLeaf for Julia. An array is (x, y) or (x, y, z), and holds this rank's tile. The library is
sought by the loader, unless TEALEAF_LIBRARY names it.
"""
module TeaLeaf

export Simulation, TeaLeafError, step!, update!, solve, temperature, sums, readings, is_over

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
    device_identity::NTuple{16,UInt8}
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
    extra_multigrid_iterations::Cint
    timestep::Cdouble
    solves::Cint
end

const Summary = NamedTuple{(:volume, :mass, :energy, :u, :capacity, :spread, :drift),NTuple{7,Cdouble}}
const Range = NamedTuple{(:lowest, :highest),NTuple{2,Cdouble}}

struct Surface
    name::Cstring
    heat_flow::Cdouble
    temperatures::Range
end

struct Probe
    name::Cstring
    temperature::Cdouble
end

struct Readings
    body::Range
    surfaces::Ptr{Surface}
    probes::Ptr{Probe}
    surface_count::Cint
    probe_count::Cint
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
    status == 0 || throw(last_error(run))
    nothing
end

last_error(run) = TeaLeafError(unsafe_string(@ccall LIBRARY.tealeaf_error(run::Ptr{Cvoid})::Cstring))

info(run) = unsafe_load(@ccall LIBRARY.tealeaf_info(run::Ptr{Cvoid})::Ptr{Info})

"This rank's cells along each axis."
tile(run) = (box = info(run).tile; ntuple(axis -> (box.lo[axis] + 1):box.hi[axis], info(run).axes))

# The library refuses a null array, on every rank, so one of the wrong size is passed as that.
if_tile(run, values) = size(values) == length.(tile(run)) ? values : C_NULL

cells(run, given) = Array{Cdouble}(given)
cells(run, given::Function) = Cdouble[given(place...) for place in Iterators.product(tile(run)...)]
cells(run, given::Real) = fill(Cdouble(given), length.(tile(run)))

# `fields` are in the order of their numbers.
arrays_of(run, fields) = [n - 1 => cells(run, given) for (n, given) in enumerate(fields) if given !== nothing]

function settings_of(boundaries, keywords)
    sides = ("boundary_$side" => words(rule) for (side, rule) in pairs(boundaries))
    [string(key) => string(value) for (key, value) in (sides..., keywords...)]
end

words(rule) = isempty(rule) ? "insulated" : join(("$key=$value" for (key, value) in pairs(rule)), " ")

set(run, key, value) = @ccall LIBRARY.tealeaf_set(run::Ptr{Cvoid}, key::Cstring, value::Cstring)::Cint

give(run, field, values) = @ccall LIBRARY.tealeaf_give(run::Ptr{Cvoid}, field::Cint, values::Ptr{Cdouble})::Cint

# The library keeps only the arrays' addresses, until `use` has read them.
function giving(use, run, arrays)
    GC.@preserve arrays begin
        foreach(((field, values),) -> give(run, field, if_tile(run, values)), arrays)
        use()
    end
end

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
    fields = (density, energy, temperature, conductivity, capacity, source)
    sizes = [size(given) for given in fields if given isa AbstractArray]
    mesh = deck === nothing && !isempty(sizes) ? zip((:x_cells, :y_cells, :z_cells), sizes[1]) : ()
    for (key, value) in settings_of(boundaries, (mesh..., keywords...))
        set(run, key, value)
    end
    check(run, @ccall LIBRARY.tealeaf_plan(run::Ptr{Cvoid})::Cint)
    giving(run, arrays_of(run, fields)) do
        check(run, @ccall LIBRARY.tealeaf_start(run::Ptr{Cvoid})::Cint)
    end
    run
end

"""
    update!(run; density, energy, temperature, conductivity, capacity, source, boundaries,
            keywords...)

Makes all these changes, or if one is bad, none. A side that is `(;)` becomes insulated. The keywords
are initial_timestep, end_time, end_step and tl_drop_x, y and z.
"""
function update!(run; density = nothing, energy = nothing, temperature = nothing,
                 conductivity = nothing, capacity = nothing, source = nothing, boundaries = (;),
                 keywords...)
    arrays = arrays_of(run, (density, energy, temperature, conductivity, capacity, source))
    for (key, value) in settings_of(boundaries, keywords)
        set(run, key, value) == 0 && continue
        refusal = last_error(run)
        @ccall LIBRARY.tealeaf_update(run::Ptr{Cvoid})::Cint # which drops the other changes
        throw(refusal)
    end
    giving(run, arrays) do
        check(run, @ccall LIBRARY.tealeaf_update(run::Ptr{Cvoid})::Cint)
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
    found = Ref{Ptr{Summary}}()
    check(run, @ccall LIBRARY.tealeaf_summarise(run::Ptr{Cvoid}, found::Ptr{Ptr{Summary}})::Cint)
    GC.@preserve run unsafe_load(found[])
end

"The body's range of temperatures, and by name each open surface and each probe's temperature."
function readings(run)
    address = Ref{Ptr{Readings}}()
    check(run, @ccall LIBRARY.tealeaf_readings(run::Ptr{Cvoid}, address::Ptr{Ptr{Readings}})::Cint)
    by_name(value, list, count) =
        Dict(unsafe_string(item.name) => value(item) for item in unsafe_load.(list, 1:count))
    GC.@preserve run begin
        found = unsafe_load(address[])
        surfaces = by_name(s -> (; s.heat_flow, s.temperatures), found.surfaces, found.surface_count)
        (; found.body, surfaces, probes = by_name(p -> p.temperature, found.probes, found.probe_count))
    end
end

end
