"""Arrays on their way to the device and back, and the checks of their values there."""

import re

import numpy as np
import pytest

import support
import tealeaf
from built_models import EMULATOR, each_model

SHAPE = (3, 200, 131)
QUICK = {"model": "omp", "tl_solver": "jacobi"}


def with_cells(usual, *cells):
    values = np.full(SHAPE, float(usual))
    for place, value in cells:
        values[place] = value
    return values


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"density": with_cells(1, ((2, 199, 130), 0))}, "density[2, 199, 130] is 0; it must be p"),
        ({"density": with_cells(1, ((1, 64, 0), np.nan))}, "density[1, 64, 0] is nan"),
        ({"capacity": with_cells(1, ((0, 63, 7), -np.nan))}, "capacity[0, 63, 7] is -nan"),
        ({"capacity": -2}, "capacity[0, 0, 0] is -2; it must be positive and finite"),
        ({"source": with_cells(0, ((1, 2, 3), -np.inf))}, "source[1, 2, 3] is -inf; it must be fi"),
        (
            {"source": with_cells(0, ((0, 9, 9), np.inf), ((0, 9, 8), np.nan)), "capacity": 1},
            "source[0, 9, 8] is nan",
        ),
        (
            {"density": with_cells(1, ((1, 0, 5), 1e200)), "energy": 1e200},
            "temperature[1, 0, 5] is inf",
        ),
        ({"density": with_cells(1, ((1, 1, 1), 1e-310))}, "density[1, 1, 1] is 1e-310"),
        ({"energy": 1e-310}, "the largest temperature, 1e-310, is too small"),
        ({"energy": None, "temperature": -1e-310}, "the largest temperature, 1e-310, is too small"),
    ],
)
def test_the_first_wrong_cell_is_named(arrays, message):
    with pytest.raises(tealeaf.Error, match=re.escape(message)):
        tealeaf.Simulation(**{"density": np.ones(SHAPE), "energy": 1} | arrays, **QUICK)


def test_a_wrong_cell_is_found_among_many_columns():
    """Their extremes take a second round on the device."""
    shape = (130, 3, 70)
    for place in (0, 0, 0), (64, 1, 33), (129, 2, 69):
        temperature = np.zeros(shape)
        temperature[place] = np.inf
        with pytest.raises(tealeaf.Error, match=re.escape(f"temperature{list(place)} is inf")):
            tealeaf.Simulation(density=1, temperature=temperature, **QUICK)


def test_a_wrong_b_is_named_and_costs_only_its_call():
    run = tealeaf.Simulation(density=np.ones(SHAPE), temperature=2, model="omp")
    with pytest.raises(tealeaf.Error, match=re.escape("b[2, 70, 1] is nan; it must be finite")):
        run.solve(with_cells(1, ((2, 70, 1), np.nan)))
    run.step()
    assert (run.temperature == 2).all()


@pytest.mark.parametrize("model", each_model())
def test_arrays_come_back_as_they_went(model):
    """The larger crosses to a device in pieces: for a GPU, enough to go through pinned memory."""
    shape = (4, 1031, 1019) if model[1] in ("cuda", "hip", EMULATOR) else (3, 701, 1009)
    support.run_python(f"""
import numpy, tealeaf
chosen = dict(zip(["model", "device"], {model[1::2]}), tl_solver="jacobi")
random = numpy.random.default_rng(2)
large, small = random.normal(size={shape}), random.uniform(1, 2, (3, 37, 11))
assert (tealeaf.Simulation(density=3, temperature=large, **chosen).temperature == large).all()
run = tealeaf.Simulation(density=small[0], energy=small[1], source=small[2], capacity=0.1, **chosen)
assert (run.density == small[0]).all() and (run.temperature == small[0] * small[1]).all()
assert (run.conductivity == 1 / small[0]).all() and (run.source == small[2]).all()
assert (run.capacity == 0.1).all()""")
