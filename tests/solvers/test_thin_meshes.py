"""Meshes that are a few cells thick, whose fields lie in memory another way than the user's."""

import ctypes

import numpy as np
import pytest

import field_files
import tealeaf as package
from built_models import each_model
from heat import assert_close, rough_problem, with_materials


@pytest.mark.parametrize("cells", [(1, 40000), (70000, 1), (2, 1, 4001)])
def test_a_thin_mesh_runs_without_the_margins_of_tuned_kernels(tmp_path, cells):
    problem = rough_problem(*cells, dt=50)
    run, found = problem.run(tmp_path, "--solver", "mg", ranks=2 if len(cells) == 2 else 1)
    assert run.report["platform"]["kernels"] == "portable"
    assert_close(found, problem.exact(), 1e-11)


@pytest.mark.parametrize("cells", [(1, 200000), (200000, 1), (1, 1, 200000), (1, 200000, 1)])
def test_a_line_of_cells_takes_little_more_memory_than_they_do(tealeaf, cells):
    mesh = [word for axis, n in zip("xyz", cells, strict=False) for word in (f"-{axis}", n)]
    run = tealeaf("--medium", "uniform", *mesh, "--set", "end_step=1")
    assert run.report["memory"]["field_bytes_per_rank"] < 130 * 200000


@pytest.mark.parametrize("cells", [(37, 1), (11, 1, 7), (11, 7, 1), (1, 1, 1)])
@pytest.mark.parametrize(
    "settings",
    [
        {"tl_solver": "mg", "tl_multigrid_levels": "blocks"},
        {"tl_solver": "mg", "tl_multigrid_levels": "aggregates"},
        {"tl_solver": "cg", "tl_preconditioner_type": "jac_block"},
        {"tl_solver": "ppcg", "tl_preconditioner_type": "jac_diag", "tl_ch_cg_presteps": 4},
    ],
)
def test_a_cell_may_be_its_own_neighbour(cells, settings):
    plain = rough_problem(*cells, dt=20)
    for problem in plain, with_materials(plain):
        portable, tuned = (
            simulation_of(problem, kernels=kernels, **settings) for kernels in ("portable", "tuned")
        )
        assert portable.step().iterations == pytest.approx(tuned.step().iterations, abs=2)
        assert_close(portable.temperature, problem.exact(), 1e-11)
        assert abs(portable.matrix() - problem.matrix).max() < 1e-11


def simulation_of(problem, **settings):
    for axis, cells, h in problem.axes:
        settings |= {f"{axis}max": cells * h, f"periodic_{axis}": axis in problem.periodic}
    return package.Simulation(
        density=problem.density,
        temperature=problem.temperature,
        **problem.materials,
        boundaries=problem.sides,
        initial_timestep=problem.dt,
        tl_eps=1e-15,
        **{"model": "serial"} | settings,
    )


@pytest.mark.parametrize(
    ("cells", "periodic"), [((3, 11003), ""), ((2, 3, 5501), "x"), ((3, 5501, 2), "y")]
)
def test_the_library_keeps_the_users_axes(monkeypatch, cells, periodic):
    problem = with_materials(rough_problem(*cells, dt=5, periodic=periodic))
    run, expected = simulation_of(problem), problem.exact()
    b = problem.right_hand_side(problem.temperature)
    assert abs(run.matrix() - problem.matrix).max() < 1e-12
    assert_close(run.right_hand_side.ravel(), b, 1e-14)
    assert_close(run.solve(b.reshape(expected.shape)), expected, 1e-12)
    assert run.step().heat_flow == pytest.approx(problem.heat_flows(expected), rel=1e-9)
    assert_close(run.temperature, expected, 1e-12)
    assert (run.conductivity == problem.materials["conductivity"]).all()

    info = type(run._info).from_buffer_copy(run._info)
    info.is_gpu = True  # a CPU's memory stands in for a GPU's
    monkeypatch.setattr(package.Simulation, "_info", info)
    interface = run.device_temperature.__cuda_array_interface__
    first = np.ctypeslib.as_array(ctypes.c_double.from_address(interface["data"][0]))
    view = np.lib.stride_tricks.as_strided(first, interface["shape"], interface["strides"])
    assert np.array_equal(view, run.temperature)
    assert interface["strides"][np.argmax(expected.shape)] == 8


def test_so_does_a_complaint_about_a_cell():
    problem = rough_problem(3, 11003)
    problem.density[7001, 2] = -1
    with pytest.raises(package.Error, match=r"density\[7001, 2\]"):
        simulation_of(problem)


@pytest.mark.parametrize(
    ("cells", "split", "periodic", "solver"),
    [((5, 7001), "2x3", "xy", "mg"), ((4, 3, 2801), "2x1x3", "z", "cg")],
)
def test_so_do_files_and_ranks(tmp_path, cells, split, periodic, solver):
    problem = with_materials(rough_problem(*cells, dt=5, periodic=periodic))
    arguments = "--solver", solver, "--reproducible"
    _, expected = problem.run(tmp_path, *arguments)
    assert_close(expected, problem.exact(), 1e-11)
    _, found = problem.run(tmp_path, *arguments, "--decomposition", split, ranks=6)
    assert (found == expected).all()


@pytest.mark.parametrize("model", each_model())
@pytest.mark.parametrize("medium", [(), ("--medium", "porous")])
def test_so_does_painting(deck, tealeaf, tmp_path, model, medium):
    """jac_block's blocks lie along y, so with it the axes stay where they are."""
    deck(x_cells=9, y_cells=4001, end_step=1, initial_timestep=1e-9)
    fields = []
    for preconditioner in "jac_diag", "jac_block":
        how = "--solver", "cg", "--set", f"tl_preconditioner_type={preconditioner}"
        tealeaf("tea.in", *model, *medium, *how, "--dump", "end.h5")
        fields.append(field_files.read(tmp_path / "end.h5"))
    assert len(np.unique(fields[0]["density"])) == 2
    assert (fields[0]["density"] == fields[1]["density"]).all()
    assert_close(fields[0]["temperature"], fields[1]["temperature"], 1e-12)
