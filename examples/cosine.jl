# A cosine along x is an eigenvector of A, so each step shrinks it by a known factor.
include(joinpath(@__DIR__, "..", "bindings", "julia", "TeaLeaf.jl"))
using .TeaLeaf

before = [cospi((i - 0.5) / 60) for i in 1:60, j in 1:35]
simulation = Simulation(density = ones(60, 35), temperature = before, xmax = 60,
                        initial_timestep = 20, tl_solver = "mg", tl_eps = 1e-14)
for _ in 1:5
    println(step!(simulation).iterations, " iterations")
end
println("The cosine has shrunk to ", temperature(simulation)[1, 1] / before[1, 1])
println("One solve shrinks it to ", solve(simulation, before)[1, 1] / before[1, 1])
println("The mass is ", sums(simulation).mass)
