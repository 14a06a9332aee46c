"""With default settings, any problem comes out right, whatever the solver."""

import os
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import splu

import tealeaf
from heat import Problem

METHODS = [(None, "none"), ("jacobi", "none"), ("mg", "none")] + [
    (solver, preconditioner)
    for solver in ("cg", "cheby", "ppcg")
    for preconditioner in ("none", "jac_diag", "jac_block")
]
# More are drawn with, for instance, PROBLEMS=20000.
PROBLEMS = int(os.environ.get("PROBLEMS", 50 * len(METHODS)))
HARD_SEEDS = [5176]  # the flow falls 3,000 times in a step, and the error in it only 9 times
ROUNDING = 8 * np.finfo(float).eps


def patches(random, shape, values):
    """The first value, under boxes of the others."""
    field = np.full(shape, values[0])
    for value in values[1:]:
        corners = [np.sort(random.integers(0, n, 2)) for n in shape]
        field[tuple(slice(low, high + 1) for low, high in corners)] = value
    return field


def random_sides(random, axes, temperature, transfer, flux):
    sides = {}
    for side in (axis + end for axis in axes for end in ("min", "max")):
        rules = [
            {"temperature": temperature()},
            {"temperature": temperature(), "transfer": transfer * 10 ** random.uniform(-3, 3)},
            {"flux": flux * random.uniform(-1, 1)},
        ]
        if (kind := random.integers(6)) < len(rules):
            sides[side] = rules[kind]
    return sides


def random_problem(seed):
    """Each unit has its own scale, and the temperatures may lie close together far from zero."""
    random = np.random.default_rng(seed)
    shape = random.integers(1, 8, 3) if random.random() < 0.4 else random.integers(1, 24, 2)
    degrees, conductivity, capacity = 10 ** random.uniform(-12, 12, 3)
    sizes = 10 ** (random.uniform(-6, 3) + random.uniform(-1, 1, 3))
    offset = degrees * random.choice([0, 0, 1, -1]) * 10 ** random.uniform(0, 7)
    contrast, fourier = 10 ** random.uniform([0, -3], [7, 6])
    length = sizes[0] * shape[-1]

    def temperature(count=None):
        return offset + degrees * random.uniform(-1, 1, count)

    k = patches(random, shape, conductivity * contrast ** random.random(4))
    start = patches(random, shape, temperature(3))
    cells = dict(zip(("dx", "dy", "dz"), sizes, strict=True))
    dt = fourier * sizes.min() ** 2 / conductivity
    if random.random() < 0.3:
        return Problem(1 / k, start, **cells, dt=dt)

    dt *= capacity
    steady = random.random() < 0.35
    heating = degrees * (conductivity / length**2 + capacity / dt * (not steady))
    materials = {
        "conductivity": k,
        "capacity": patches(random, shape, capacity * 10 ** random.uniform(0, 3, 3)),
        "source": patches(random, shape, heating * random.uniform(-1, 1, 2) * random.integers(2)),
    }
    axes = "xyz"[: len(shape)]
    periodic = "y" * (random.random() < 0.15)
    sides = random_sides(
        random, axes.replace(periodic, ""), temperature, conductivity / length, heating * length
    )
    if steady and not any("temperature" in rule for rule in sides.values()):
        sides["xmin"] = {"temperature": temperature()}
    rest = {"materials": materials, "sides": sides, "steady": steady, "periodic": periodic}
    return Problem(np.ones(shape), start, **cells, dt=dt, **rest)


@dataclass
class Answer:
    temperature: np.ndarray
    range: float
    magnitude: float
    flows: dict
    unresolvable: (
        float  # a flow below this may be lost in the rounding of the cells along the sides
    )


def exact_answer(problem, steps):
    """SciPy's LU, refined in extended precision. Its sides and steps enter as differences."""
    jump, k = problem.differences
    solve = splu(problem.matrix, diag_pivot_thresh=0, permc_spec="MMD_AT_PLUS_A").solve
    capacity = problem.material("capacity") * (not problem.steady)
    given = [rule["temperature"] for rule in problem.sides.values() if "temperature" in rule]
    seen = given + [problem.temperature.min(), problem.temperature.max()] * (not problem.steady)

    def gains(u, tail):
        for side, (gain, leak) in problem.side_terms.items():
            outside = problem.sides[side].get("temperature")
            yield side, gain if outside is None else leak * (outside - u - tail)

    # The answer is u + tail, which has more digits than either.
    u = problem.temperature.ravel().astype(np.longdouble)
    for _ in range(steps):
        old, tail = u, np.zeros_like(u)
        for round_number in range(12):
            heating = problem.material("source") + sum(gain for _, gain in gains(u, tail))
            lost = jump.T @ (k * (jump @ u + jump @ tail))
            change = solve(
                (capacity * (old - u - tail) + problem.span * heating - lost).astype(float)
            )
            u, tail = (u + change, tail) if round_number < 8 else (u, tail + change)
        seen += [u.min(), u.max()]
    volume = np.prod([h for _, _, h in problem.axes])
    flows = {side: float(gain.sum() * volume) for side, gain in gains(u, tail)}
    magnitude = float(np.abs(seen).max())
    leaks = sum(leak.sum() for _, leak in problem.side_terms.values()) * volume
    made = abs(problem.material("source")).sum() * volume
    unresolvable = 1e4 * ROUNDING * (steps * leaks * magnitude + made)
    return Answer(u.astype(float), float(np.ptp(seen)), magnitude, flows, unresolvable)


def simulate(problem, steps, **keywords):
    for axis, cells, h in problem.axes:
        keywords |= {f"{axis}max": cells * h, f"periodic_{axis}": axis in problem.periodic}
    with tealeaf.Simulation(
        density=problem.density,
        temperature=problem.temperature,
        boundaries=problem.sides,
        **problem.materials,
        **{"initial_timestep": problem.dt, "end_step": steps, "tl_steady": problem.steady},
        **{"model": "serial"} | keywords,
    ) as run:
        for _ in range(steps):
            result = run.step()
        return run.temperature.ravel(), result.heat_flow


def faults(temperature, flows, exact, steps):
    error = abs(temperature - exact.temperature).max()
    if not error <= 1e-5 * exact.range + steps * ROUNDING * exact.magnitude:
        yield f"the temperature is off by {error / exact.range:.1e} of its range"
    largest = max(map(abs, exact.flows.values()), default=0)
    for side, flow in exact.flows.items():
        if np.isnan(flows[side]):
            is_right = largest <= exact.unresolvable
        elif flows[side] == 0:
            is_right = abs(flow) <= max(1e-4 * largest, 1e-8 * exact.unresolvable)
        else:
            is_right = abs(flows[side] - flow) <= 1e-4 * largest
        if not is_right:
            yield f"{flows[side]} enters at {side}, and not {flow}"


def method_for(seed):
    solver, preconditioner = METHODS[seed % len(METHODS)]
    dialect = "bristol" if seed // len(METHODS) % 3 == 0 else "reference"
    return {"tl_solver": solver, "tl_preconditioner_type": preconditioner, "dialect": dialect}


def test_no_random_problem_is_wrong_and_few_fail_or_warn():
    wrong, refused = [], []
    for seed in {*range(PROBLEMS), *HARD_SEEDS}:
        problem = random_problem(seed)
        steps = 1 if problem.steady else 1 + seed % 5
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", tealeaf.SimulationWarning)
                found = simulate(problem, steps, **method_for(seed))
        except (tealeaf.Error, tealeaf.SimulationWarning) as complaint:
            refused.append(f"seed {seed}: {complaint}")
            continue
        wrong += [f"seed {seed}: {f}" for f in faults(*found, exact_answer(problem, steps), steps)]
    print(f"Of {PROBLEMS} problems, {len(refused)} failed or warned", *refused, sep="\n")
    assert wrong == []
    assert len(refused) < 0.02 * PROBLEMS
