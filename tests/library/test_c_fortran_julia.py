"""libtealeaf from C, Fortran and Julia, and what the executable gains from it."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from scipy.io import mmread

import support
from built_models import each_model
from field_files import BODIES
from heat import assert_close, rough_problem

LIBRARY = support.LIBRARY
EXAMPLES = support.ROOT / "examples"
SHRINKING = 1 / (1 + 20 * (2 * np.sin(np.pi / 120)) ** 2)  # of the examples' cosine, in a step

# Layers of conductivity 1, 2, 3 and 4 along z, each 100 by 100 by 25, between sides at 1 and 0.
SLAB_FLOW = 100 * 100 / sum(25 / conductivity for conductivity in (1, 2, 3, 4))
SLAB_FIRST_LAYER = 1 - SLAB_FLOW / (100 * 100) * 12.5

# Two layers along x, which meet at x = 1.
LAYERS_DECK = """*tea
x_cells=24 y_cells=10 xmax=3 ymax=2 tl_steady tl_eps=1e-13
boundary xmin temperature=10
boundary xmax temperature=0
probe inner x=2.2 y=0.7
*endtea
"""


def readings_of_layers(near, far, cold, film):
    """xmax's heat flow and temperature, the probe's, and the body's lowest and highest."""
    flux = (10 - cold) / (1 / near + 2 / far + film)
    face = cold + flux * film
    return [-2 * flux, face, 10 - flux * (1 / near + 1.2 / far), face, 10]


# At the start, after an update that is refused, and after a good one.
LAYERS_READINGS = 2 * readings_of_layers(2, 5, 0, 0) + readings_of_layers(8, 0.5, -4, 0.5)

needs_julia = pytest.mark.skipif(not shutil.which("julia"), reason="there is no julia")


def output_of(*command, folder=None, **variables):
    env = support.ENVIRONMENT | {"PKG_CONFIG_PATH": str(LIBRARY.parent / "pkgconfig")} | variables
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def figure(text, words):
    return float(re.search(rf"{words} (\S+)", text)[1])


def numbers_in(text):
    return [float(word) for word in text.split()]


def julia_output(script, folder=None):
    module = f'include("{support.ROOT}/bindings/julia/TeaLeaf.jl"); using .TeaLeaf\n'
    return output_of("julia", "--startup-file=no", "-e", module + script, folder=folder)


def run_program(folder, name, *arguments, **options):
    if not (support.BUILT / name).exists():
        pytest.skip(f"{name} is built by `make test`")
    return support.run(folder, *arguments, executable=support.BUILT / name, report=False, **options)


@pytest.mark.parametrize("example", ["cosine.c", "cosine.f90"])
def test_a_compiled_example_builds_as_its_comment_says(tmp_path, example):
    shutil.copy(EXAMPLES / example, tmp_path)
    text = (EXAMPLES / example).read_text()
    compiler, rest = re.search(r"   (mpi\w+) (.*?)(?: &&|$)", text, re.M).groups()
    if subprocess.run(f"{compiler} --version", shell=True, capture_output=True).returncode:
        pytest.skip(f"{compiler} does not work here")
    output_of("sh", "-c", f"{compiler} -Wall -Werror {rest}", folder=tmp_path)
    env = {"LD_LIBRARY_PATH": str(LIBRARY.parent)}
    run = support.run(tmp_path, executable=tmp_path / "a.out", report=False, ranks=3, env=env)
    assert figure(run.stdout, "shrunk to") == pytest.approx(SHRINKING**5, abs=1e-11)


def test_the_rest_of_the_fortran_module(tmp_path):
    if not shutil.which("gfortran"):
        pytest.skip("there is no gfortran")
    sources = support.ROOT / "bindings/fortran/tealeaf.f90", support.ROOT / "tests/data/calls.f90"
    output_of("gfortran", "-std=f2018", "-fcheck=all", *sources, LIBRARY, folder=tmp_path)
    support.write_deck(tmp_path, x_cells=10, y_cells=10, end_step=10)
    text = output_of("./a.out", folder=tmp_path, LD_LIBRARY_PATH=str(LIBRARY.parent))
    assert figure(text, "U is") == pytest.approx(157.55084183279294, rel=1e-12)
    assert figure(text, "A x - b is") < 1e-12
    assert text.count("NULL") == 4 and "x_cells must be" in text
    assert figure(text, "The slab passes") == pytest.approx(SLAB_FLOW, rel=1e-10)
    assert figure(text, "Its first layer is at") == pytest.approx(SLAB_FIRST_LAYER, rel=1e-10)


def test_fortran_updates_a_run_and_takes_its_readings(tmp_path):
    if subprocess.run("mpifort --version", shell=True, capture_output=True).returncode:
        pytest.skip("mpifort does not work here")
    sources = support.ROOT / "bindings/fortran/tealeaf.f90", support.ROOT / "tests/data/updates.f90"
    output_of("mpifort", "-O2", "-fcheck=bounds,pointer", *sources, LIBRARY, folder=tmp_path)
    (tmp_path / "tea.in").write_text(LAYERS_DECK)
    options = {"executable": tmp_path / "a.out", "env": {"LD_LIBRARY_PATH": str(LIBRARY.parent)}}
    for ranks in (1, 3):
        run = support.run(tmp_path, report=False, ranks=ranks, **options)
        assert numbers_in(run.stdout) == pytest.approx(LAYERS_READINGS, abs=1e-8)


def test_the_python_example():
    text = output_of(sys.executable, EXAMPLES / "cosine.py")
    assert figure(text, "shrunk to") == pytest.approx(SHRINKING**5, abs=1e-11)
    assert figure(text, "within") < 1e-12


@needs_julia
def test_the_julia_example():
    text = output_of("julia", "--startup-file=no", EXAMPLES / "cosine.jl")
    assert figure(text, "shrunk to") == pytest.approx(SHRINKING**5, abs=1e-11)
    assert figure(text, "shrinks it to") == pytest.approx(SHRINKING, abs=1e-11)
    assert figure(text, "mass is") == pytest.approx(6000)


@needs_julia
def test_julia_has_three_axes_materials_and_sides():
    script = """
slab = Simulation(conductivity = [k for i in 1:2, j in 1:3, k in 1:4], temperature = 0,
    capacity = (i, j, k) -> i, boundaries = (zmin = (temperature = 1,), zmax = (temperature = 0,)),
    tl_steady = true, tl_solver = "cg", tl_eps = 1e-14, model = "serial")
println(step!(slab).heat_flow.zmin, " ", temperature(slab)[2, 3, 1])"""
    found = numbers_in(julia_output(script))
    assert found == pytest.approx([SLAB_FLOW, SLAB_FIRST_LAYER], rel=1e-10)


@needs_julia
def test_julia_updates_a_run_and_takes_its_readings(tmp_path):
    (tmp_path / "tea.in").write_text(LAYERS_DECK)
    script = """using Test
wall = Simulation("tea.in", conductivity = (i, j) -> i > 8 ? 5 : 2, model = "serial")
function report()
    @test step!(wall).solves == 1
    seen = readings(wall)
    far = seen.surfaces["xmax"]
    foreach(println, (far.heat_flow, far.temperatures.highest, seen.probes["inner"], seen.body...))
end
report()
hot = (xmax = (temperature = 99,),)
for fault in ((x_cells = 5,), (source = ones(2, 2),), (conductivity = -1,), (model = "omp",))
    @test_throws TeaLeafError update!(wall; boundaries = hot, fault...)
    update!(wall)
end
report()
update!(wall, conductivity = [i > 8 ? 0.5f0 : 8f0 for i in 1:24, j in 1:10],
        boundaries = (xmax = (temperature = -4, transfer = 2),))
GC.gc()
report()
step!(update!(wall, boundaries = (xmax = (;),)))
@test temperature(wall) ≈ fill(10, 24, 10)

cosine = [cospi((i - 0.5) / 60) for i in 1:60, j in 1:35]
rod = Simulation(density = 1, temperature = cosine, xmax = 60, tl_eps = 1e-14, model = "serial")
@test step!(update!(rod, initial_timestep = 20)).timestep == 20
@test isempty(readings(rod).surfaces) && isempty(readings(rod).probes)
@test sums(rod).capacity ≈ 6000
println(temperature(rod)[1, 1] / cosine[1, 1])"""
    found = numbers_in(julia_output(script, tmp_path))
    assert found == pytest.approx([*LAYERS_READINGS, SHRINKING], abs=1e-8)


@pytest.mark.parametrize(
    ("settings", "ranks"),
    [
        ("tl_solver mg", 1),
        ("tl_solver mg z_cells 5 zmax 1", 3),
        ("tl_solver cg tl_preconditioner_type jac_block", 3),
        ("tl_solver ppcg tl_ch_cg_presteps 5", 1),
    ],
)
def test_an_updated_run_goes_on_as_a_fresh_one_would(tmp_path, settings, ranks):
    run_program(tmp_path, "changing_runs", "fresh", *settings.split(), ranks=ranks)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_bad_update_changes_nothing_and_the_run_goes_on(tmp_path, ranks):
    run_program(tmp_path, "changing_runs", "refused", ranks=ranks)


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("body", ["layers", "hole"])
def test_an_updated_steady_body_has_its_exact_profile_and_readings(tmp_path, body, ranks):
    run_program(tmp_path, "changing_runs", body, ranks=ranks)


@pytest.mark.parametrize(("settings", "ranks"), [("tl_solver cg", 1), ("z_cells 5 zmax 1", 3)])
def test_the_operator_is_the_matrix_and_its_cycle_is_symmetric(tmp_path, settings, ranks):
    run_program(tmp_path, "changing_runs", "algebra", *settings.split(), ranks=ranks)


def test_the_library_exports_its_header_and_nothing_else():
    declared = re.findall(r"\b(tealeaf_\w+)\(\w", (support.ROOT / "include/tealeaf.h").read_text())
    exported = re.findall(r" [A-Z] (\w+)", output_of("nm", "-D", "--defined-only", LIBRARY))
    assert set(exported) == set(declared)
    assert "libtealeaf.so.1]" in output_of("readelf", "-d", LIBRARY)


def test_the_library_has_no_mutable_global_and_no_way_to_print_or_exit():
    writable = re.findall(
        r" O \.t?(?:data|bss)\s+\w+\s+(?:\.hidden )?(\S+)", output_of("objdump", "-t", LIBRARY)
    )
    others = r"completed\.|__|nvtxGlobals|InitializeInjectionNvtx"  # the compiler's, and NVTX's
    assert [name for name in writable if not re.match(others, name)] == []
    imported = set(
        re.findall(r" U (?:__)?([a-zA-Z_]+?)(?:_chk)?\b", output_of("nm", "-D", LIBRARY))
    )
    assert {"calloc", "MPI_Allreduce"} <= imported
    forbidden = (
        "exit _exit abort assert_fail MPI_Abort MPI_Init MPI_Init_thread MPI_Finalize signal"
    )
    forbidden += " sigaction printf fprintf puts fputs fwrite perror stdout stderr setenv chdir"
    assert imported.isdisjoint(forbidden.split())


def test_the_executable_runs_on_the_shared_library(tmp_path):
    assert "PASSED" in run_program(tmp_path, "tealeaf-on-shared-library", ranks=2).stdout


@pytest.mark.thorough
@pytest.mark.parametrize(("solver", "ranks"), [("cg", 1), ("cheby", 2), ("ppcg", 3), ("mg", 2)])
def test_each_allocation_can_fail_on_one_rank_and_comes_back_on_all(tmp_path, solver, ranks):
    run = run_program(tmp_path, "failing_calls", "tl_solver", solver, ranks=ranks)
    assert int(run.stdout) > 40


@pytest.mark.thorough
def test_so_can_each_that_going_on_needs(tmp_path):
    settings = ["tl_solver", "jacobi", "tl_max_iters", 2, "tl_soft_limit", "true", "tl_eps", 1e-10]
    plain = run_program(tmp_path, "failing_calls", *settings[:4])
    assert int(run_program(tmp_path, "failing_calls", *settings, ranks=2).stdout) > 2 * int(
        plain.stdout
    )


@pytest.mark.parametrize("model", each_model())
@pytest.mark.parametrize(
    ("mesh", "ranks", "split", "periodic"),
    [((41, 37, 39), 8, [2, 2, 2], "xz"), ((5, 7, 19), 3, [1, 1, 3], "y")],
)
def test_layouts_transfers_and_launches_have_three_axes(
    tmp_path, model, mesh, ranks, split, periodic
):
    if ranks > 3 and model[1] != "omp":
        mesh, ranks, split = (131, 9, 5), 1, [1, 1, 1]
    device = "cpu" if "cpu" in model else "gpu"
    run = run_program(tmp_path, "three_axes", model[1], device, *mesh, periodic, ranks=ranks)
    *found, checked, wrong, total = map(int, run.stdout.split())
    cells = np.prod(mesh)
    assert (found, wrong, total) == (split, 0, cells * (cells + 1) // 2)
    assert checked >= 2 * cells


def test_the_matrix_and_its_right_hand_side_do_not_depend_on_the_ranks(tmp_path):
    problem = rough_problem(13, 9, dt=2)
    problem.run(tmp_path, "--matrix", "one.mtx")
    _, found = problem.run(tmp_path, "--matrix", "six", ranks=6)
    matrix, b = mmread(tmp_path / "one.mtx"), mmread(tmp_path / "one_b.mtx")
    assert abs(matrix - problem.matrix).max() < 1e-13
    assert_close(b.ravel(), problem.temperature.ravel(), 1e-15)
    assert_close(matrix @ found.ravel(), b.ravel(), 1e-12)
    assert (tmp_path / "six").read_text() == (tmp_path / "one.mtx").read_text()
    assert (tmp_path / "six_b.mtx").read_text() == (tmp_path / "one_b.mtx").read_text()
    run, _ = problem.run(tmp_path, "--matrix", "a.mtx", "-o", "a_b.mtx", status=2)
    assert "would overwrite a_b.mtx" in run.error


def test_the_matrix_has_three_axes_materials_and_sides(tealeaf, tmp_path):
    body = BODIES["3d materials"]
    body.write(tmp_path, end_step=1)
    tealeaf("--initial", "start.h5", "--matrix", "A.mtx", "--decomposition", "2x1x2", ranks=4)
    matrix, b = body.system(body.fields["temperature"])
    assert abs(mmread(tmp_path / "A.mtx") - matrix).max() < 1e-13
    assert_close(mmread(tmp_path / "A_b.mtx").ravel(), b, 1e-14)
    assert "on 7 x 9 x 5 cells" in (tmp_path / "A.mtx").read_text()


@pytest.mark.parametrize("solver", ["jacobi", "cg", "cheby", "ppcg", "mg"])
def test_the_report_has_the_residual_history_on_request(tealeaf, deck, solver):
    deck(x_cells=90, y_cells=70, end_step=2, tl_eps=1e-7, tl_ch_cg_presteps=9)
    assert "residual_history" not in tealeaf("-s", solver).report["steps"][0]
    for step in tealeaf("-s", solver, "--history", ranks=3).report["steps"]:
        iterations, residuals = step["history_iterations"], step["residual_history"]
        assert (iterations[-1], residuals[-1]) == (step["iterations"], step["residual"])
        assert len(iterations) == len(residuals) and iterations == sorted(set(iterations))
        assert solver == "cheby" or len(iterations) == step["iterations"]
