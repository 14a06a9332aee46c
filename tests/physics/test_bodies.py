"""Outside states, zones, contacts and tables, against direct solves and closed forms."""

import csv

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq
from scipy.special import erf

from bodies import SIGMA, assert_right, edges_along, random_deck, run_deck
from built_models import each_model
from field_files import read

SOLVERS = "mg", "cg", "ppcg", "mg", "cheby"
BAR = {"x_cells": 50, "y_cells": 1, "xmax": 1, "ymax": 1}


def box(xmin, xmax, ymin=0, ymax=1):
    return {"geometry": "rectangle", "xmin": xmin, "xmax": xmax, "ymin": ymin, "ymax": ymax}


def centres(deck, axis):
    edges = edges_along(deck, axis)
    return (edges[1:] + edges[:-1]) / 2


@pytest.mark.parametrize(
    "seed", [*range(10), *(pytest.param(n, marks=pytest.mark.thorough) for n in range(10, 30))]
)
def test_random_bodies_are_right(tmp_path, seed):
    arguments = "--solver", SOLVERS[seed % 5]
    assert_right(tmp_path, random_deck(seed), *arguments, ranks=(1, 3, 1, 1, 5, 1, 1)[seed % 7])


def test_jacobi_gets_there_too(tmp_path):
    deck = random_deck(4) | {"tl_solver": "jacobi", "tl_max_iters": 100000, "tl_soft_limit": True}
    assert_right(tmp_path, deck)


def marooned_plate(**more):
    """A ring that does not conduct cuts off two parts that touch, and they lie across ranks."""
    ring = {"conductivity": 0, "temperature": 0.25} | box(1, 4.5, 0.5, 3.5)
    states = [
        {"conductivity": 2},
        ring,
        {"conductivity": 9, "temperature": 0.9, **box(1.5, 4, 1, 2), **more},
        {"conductivity": 1, "capacity": 3, "temperature": 0.1} | box(1.5, 4, 2, 2.5),
    ]
    sides = {"xmin": {"temperature": 1}, "xmax": {"temperature": 0, "transfer": 3, "flux": 0.2}}
    mesh = {"x_cells": 53, "y_cells": 41, "xmax": 5.3, "ymax": 4.1}
    return mesh | {"tl_steady": True, "boundaries": sides, "states": states}


@pytest.mark.parametrize("model", each_model())
def test_every_model_solves_bodies(tmp_path, model):
    probe = {"probes": {"inside": {"x": 2, "y": 2}}}
    run = assert_right(tmp_path, marooned_plate() | probe, *model)
    assert run.report["probes"]["inside"] == pytest.approx((0.9 + 1.5 * 0.1) / 2.5, rel=1e-14)
    assert_right(tmp_path, random_deck(7), *model)


def test_a_marooned_part_has_the_same_bits_on_any_ranks(tmp_path):
    found = [run_deck(tmp_path, marooned_plate(), "--reproducible", ranks=n)[1] for n in (1, 7)]
    np.testing.assert_array_equal(*found)


def test_heat_that_enters_a_marooned_part_is_an_error(tmp_path):
    run, _ = run_deck(tmp_path, marooned_plate(source=1), ranks=3, status=2)
    assert "no temperature reaches" in run.error


def test_a_winding_path_is_followed_to_its_end(tmp_path):
    """Heat crosses 15 channels of 40 cells, each joined to the next at one end."""
    walls = [box(n % 2, 39 + n % 2, 2 * n + 1, 2 * n + 2) | {"outside": True} for n in range(14)]
    deck = {"x_cells": 40, "y_cells": 29, "xmax": 40, "ymax": 29, "tl_steady": True}
    deck |= {"boundaries": {"ymin": {"temperature": 1}, "ymax": {"flux": -0.01}}}
    assert_right(tmp_path, deck | {"states": [{"conductivity": 1}, *walls]}, ranks=5)


@pytest.mark.thorough
def test_a_thin_body_is_right_along_its_swapped_axes(tmp_path):
    deck = random_deck(4, cells=[5, 6600]) | {"end_step": 1, "probes": {"p": {"x": 0.2, "y": 0.5}}}
    assert_right(tmp_path, deck, ranks=3)


# ---- Closed forms ----


def test_a_wall_of_layers_has_their_resistances_in_series(tmp_path):
    """Where the temperature is straight in each layer, graded cells, faces and probes are exact."""
    zones = [{"to": 0.3, "cells": 5, "growth": 1.7}, {"to": 0.8, "cells": 6, "growth": 0.6}]
    states = [
        {"conductivity": 99, "conductivity_x": 2},
        {"conductivity": 0.5} | box(0.3, 0.8),
        {"outside": True, "temperature": 20, "transfer": 4} | box(0.8, 1),
    ]
    places = {"first": 0.11, "joint": 0.3, "second": 0.62, "skin": 0.8, "held": 0}
    deck = {
        "zones": {"x": [*zones, {"to": 1, "cells": 2}]},
        "y_cells": 3,
        "ymax": 1,
        "tl_steady": True,
        "boundaries": {"xmin": {"temperature": 100}},
        "states": states,
        "contacts": [{"states": [1, 2], "resistance": 0.6}],
        "probes": {name: {"x": x, "y": 0.4} for name, x in places.items()},
    }
    report = run_deck(tmp_path, deck, ranks=3)[0].report
    flow = 80 / (0.15 + 0.6 + 1 + 0.25)
    drops = {"first": 0.055, "joint": 0.45, "second": 1.39, "skin": 1.75, "held": 0}
    assert report["heat_flow"] == pytest.approx({"xmin": flow, "state_3": -flow})
    assert report["probes"] == pytest.approx({n: 100 - flow * drop for n, drop in drops.items()})
    assert report["surface_temperature"]["state_3"] == pytest.approx({"lowest": 30, "highest": 30})
    assert report["temperature"] == pytest.approx({"lowest": 30, "highest": 100})
    assert report["summaries"][-1]["volume"] == pytest.approx(0.8)


def test_a_smoothly_graded_mesh_is_of_second_order(tmp_path):
    """A source in a square whose sides are held, by its Fourier series."""
    odd = np.arange(1, 1600, 2)[:, None]

    def exact(x, y):
        ends = np.exp(-np.pi * odd * y) + np.exp(np.pi * odd * (y - 1))
        decay = ends / (1 + np.exp(-np.pi * odd))
        return x * (1 - x) / 2 - decay.T @ (4 / (np.pi * odd) ** 3 * np.sin(np.pi * odd * x))

    errors = []
    for n in 4, 8, 16:
        zones = {"x": [{"to": 1, "cells": 18 * n, "growth": 6 ** (1 / 18 / n)}]}
        zones |= {"y": [{"to": 1, "cells": 14 * n, "growth": 0.2 ** (1 / 14 / n)}]}
        deck = {"zones": zones, "tl_steady": True, "states": [{"conductivity": 1, "source": 1}]}
        deck["boundaries"] = {a + e: {"temperature": 0} for a in "xy" for e in ("min", "max")}
        expected = exact(centres(deck, "x"), centres(deck, "y"))
        errors.append(abs(run_deck(tmp_path, deck)[1] - expected).max())
    np.testing.assert_allclose(np.log2(np.divide(errors[:-1], errors[1:])), 2, atol=0.1)


def radiating_lump(**settings):
    """One cell, of so good a conductor that it is its own surface, whose source follows a table."""
    side = {"temperature": 300, "emissivity": 0.9, "transfer": 5}
    state = {"conductivity": 1e12, "capacity": "@c", "temperature": 900, "source": "@q"}
    tables = {"q": [[0, 0], [20, 4e4]], "c": [[0, 500], [2000, 2500]]}
    deck = BAR | {"x_cells": 1, "boundaries": {"xmin": side}, "states": [state], "tables": tables}

    def rate(t, u):
        return (2e3 * t + 5 * (300 - u) + 0.9 * SIGMA * (300**4 - u**4)) / (500 + u)

    exact = solve_ivp(rate, (0, 16), [900], rtol=1e-11).y[0, -1]
    return deck | {"end_time": 16} | settings, exact


@pytest.mark.parametrize("order", [1, 2])
def test_the_order_in_time_is_as_asked(tmp_path, order):
    errors = []
    for timestep in 1, 0.5, 0.25:
        deck, exact = radiating_lump(initial_timestep=timestep, tl_time_order=order)
        errors.append(abs(run_deck(tmp_path, deck)[1].item() - exact))
    np.testing.assert_allclose(np.log2(np.divide(errors[:-1], errors[1:])), order, atol=0.1)


def quenched(x, time):
    waves = np.pi * (np.arange(300)[:, None] + 0.5)
    return 1 - (2 / waves * np.sin(waves * x) * np.exp(-(waves**2) * time)).sum(0)


@pytest.mark.parametrize(("tolerance", "most_steps"), [(1e-3, 49), (1e-4, 99)])
@pytest.mark.parametrize("first_step", [1e-6, 10])
def test_a_tolerance_is_met_over_a_time_constant(tmp_path, tolerance, most_steps, first_step):
    constant = 4 / np.pi**2
    deck = BAR | {"x_cells": 400, "states": [{"conductivity": 1, "temperature": 0}]}
    deck |= {"boundaries": {"xmin": {"temperature": 1}}, "tl_time_tolerance": tolerance}
    run, found = run_deck(tmp_path, deck | {"end_time": constant, "initial_timestep": first_step})
    error = abs(found[0] - quenched(centres(deck, "x"), constant)).max()
    assert tolerance / 30 < error < 3 * tolerance
    assert len(run.report["steps"]) <= most_steps
    assert run.report["steps"][-1]["time"] == constant
    assert abs(run.report["checks"]["energy_drift"]) < 1e-9


def test_steps_end_on_jumps_and_frames_and_miss_no_pulse(tmp_path):
    power = [[0.13, 0], [0.13, 2], [0.31, 2], [0.31, 0], [0.7, 0], [0.701, 500], [0.702, 0]]
    deck = BAR | {"x_cells": 3, "states": [{"conductivity": 1, "temperature": 0, "source": "@p"}]}
    deck |= {"tables": {"p": power}, "tl_time_tolerance": 1e-3, "end_time": 1}
    run, found = run_deck(tmp_path, deck | {"initial_timestep": 0.125, "dump_frequency": 2})
    assert {0.13, 0.25, 0.31, 0.5, 0.75, 1} <= {step["time"] for step in run.report["steps"]}
    frames = sorted(read(path)["time"] for path in tmp_path.glob("body.0*.h5"))
    assert frames == [0, 0.25, 0.5, 0.75, 1]
    np.testing.assert_allclose(found, 0.18 * 2 + 0.5, rtol=1e-9)


def test_rounding_carries_no_step_past_a_jump(tmp_path):
    """Three steps of 0.1 end just after 0.3."""
    deck = BAR | {"states": [{"conductivity": 1, "temperature": 0, "source": "@p"}], "end_step": 5}
    found = run_deck(tmp_path, deck | {"tables": {"p": [[0.3, 10], [0.3, 0]]}})[1]
    np.testing.assert_allclose(found, 3, rtol=1e-9)


def test_kirchhoffs_flow_is_the_integral_of_the_conductivity(tmp_path):
    """Picard's method alone would swing to and fro on so steep a table."""
    deck = BAR | {"x_cells": 400, "tl_steady": True, "states": [{"conductivity": "@k"}]}
    deck |= {"boundaries": {"xmin": {"temperature": 100}, "xmax": {"temperature": 0}}}
    run, _ = run_deck(tmp_path, deck | {"tables": {"k": [[0, 50], [30, 1], [60, 1], [100, 20]]}})
    assert run.report["heat_flow"]["xmin"] == pytest.approx(765 + 30 + 420, rel=2e-3)


def test_a_front_melts_as_stefan_says_and_no_heat_is_lost(tmp_path):
    deck = BAR | {"x_cells": 120, "xmax": 1.2, "initial_timestep": 0.01, "end_step": 40}
    deck |= {"boundaries": {"xmin": {"temperature": 1}}}
    deck |= {"tables": {"heat": [[-0.01, 1], [0, 101], [0.01, 1]]}}
    deck |= {"states": [{"conductivity": 1, "capacity": "@heat", "temperature": -0.01}]}
    run, found = run_deck(tmp_path, deck, ranks=3)
    speed = brentq(lambda s: np.sqrt(np.pi) * s * np.exp(s * s) * erf(s) - 1, 0.1, 1)
    front = np.interp(0, -found[0], centres(deck, "x"))
    assert front == pytest.approx(2 * speed * np.sqrt(0.4), rel=0.01)
    entered = sum(0.01 * step["heat_flow"]["xmin"] for step in run.report["steps"])
    held = run.report["summaries"][-1]["energy"] - run.report["summaries"][0]["energy"]
    assert held == pytest.approx(entered, rel=1e-9)
    assert run.report["work"]["solves"] <= 8 * 40


@pytest.mark.parametrize("space", [0, 3, 300])
def test_radiation_alone_holds_a_steady_body_that_is_given_no_first_guess(tmp_path, space):
    deck = BAR | {"tl_steady": True, "states": [{"conductivity": 200, "source": 40}]}
    run, _ = run_deck(
        tmp_path, deck | {"boundaries": {"xmax": {"temperature": space, "emissivity": 0.8}}}
    )
    skin = (40 / 0.8 / SIGMA + space**4) ** 0.25
    assert run.report["surface_temperature"]["xmax"]["highest"] == pytest.approx(skin, rel=1e-6)


# ---- Whole runs ----


@pytest.mark.parametrize("settings", [{}, {"tl_time_tolerance": 1e-3, "tl_time_order": 2}])
@pytest.mark.parametrize("seed", [4, 7])
def test_a_restart_goes_on_bit_for_bit(tmp_path, seed, settings):
    deck = random_deck(seed) | {"end_step": 5, "tl_reproducible": True} | settings
    whole, expected = run_deck(tmp_path, deck | {"checkpoint_frequency": 3})
    rest, found = run_deck(tmp_path, deck, "--restart", "tea.checkpoint.h5", ranks=3)
    np.testing.assert_array_equal(found, expected)
    assert rest.report["heat_flow"] == whole.report["heat_flow"]
    assert not rest.report["warnings"]


def test_a_restart_refuses_other_zones(tmp_path):
    deck = BAR | {"states": [{"conductivity": 1, "temperature": 0}], "end_step": 1}
    run_deck(tmp_path, deck | {"zones": {"x": [{"to": 1, "cells": 50, "growth": 1.01}]}})
    (tmp_path / "body.h5").rename(tmp_path / "first.h5")
    run, _ = run_deck(tmp_path, deck | {"end_step": 2}, "--restart", "first.h5", status=2)
    assert "same zones" in run.error


def test_a_step_that_will_not_converge_fails_and_keeps_the_steps_before(tmp_path):
    """Its source lifts the cell above 1 while it conducts poorly; there it conducts too well."""
    state = {"conductivity": "@k", "temperature": 0, "source": "@q"}
    deck = BAR | {"x_cells": 1, "initial_timestep": 1, "end_step": 4, "states": [state]}
    deck |= {"tables": {"k": [[1, 0.1], [1, 100]], "q": [[2, 0.1], [2, 10]]}}
    deck |= {"boundaries": {"xmin": {"temperature": 0}}}
    run, _ = run_deck(tmp_path, deck, status=1)
    assert "step 3 does not converge" in run.error
    assert "conductivity's table" in run.error
    kept = read(tmp_path / "tea.checkpoint.h5")
    assert kept["step"] == 2
    assert kept["temperature"].item() == pytest.approx(0.1 / 1.2 + 0.1 / 1.2**2)


def test_the_history_has_every_step_and_agrees_with_the_report(tmp_path):
    deck = random_deck(4) | {"probes": {"No": {"x": 0, "y": 0}, "7": {"x": 1.1, "y": 1.1}}}
    run, _ = run_deck(tmp_path, deck, "--history-csv", "history.csv", ranks=3)
    with open(tmp_path / "history.csv") as file:
        first, *rows = csv.DictReader(file)
    assert (first["step"], first["time"], first["xmin_heat_flow"]) == ("0", "0.0", "")
    for row, step in zip(rows, run.report["steps"], strict=True):
        expected = {"step": step["step"], "time": step["time"]}
        expected |= {f"{end}_temperature": value for end, value in step["temperature"].items()}
        expected |= {f"probe_{name}": step["probes"][name] for name in ("No", "7")}
        for name, ends in step["surface_temperature"].items():
            expected |= {f"{name}_{end}": value for end, value in ends.items()}
            expected[f"{name}_heat_flow"] = step["heat_flow"][name]
        assert {key: float(text) if text else None for key, text in row.items()} == expected


def test_a_probe_changes_nothing_in_a_family_deck(tealeaf, deck, tmp_path):
    text = deck().read_text()
    plain = tealeaf()
    deck().write_text(
        text.replace("*endtea", f"probe centre x={10 * 2.5 / 23} y={10 * 2.5 / 17}\n*endtea")
    )
    probed = tealeaf("--dump", "end.h5")
    assert probed.summary == plain.summary
    assert probed.report["probes"]["centre"] == pytest.approx(
        read(tmp_path / "end.h5")["temperature"][2, 2]
    )


@pytest.mark.parametrize("axes", ["xy", "xyz"])
@pytest.mark.parametrize("kind", ["outside", "insulator", "graded"])
def test_multigrid_needs_few_iterations(tmp_path, axes, kind):
    cells = 200 if axes == "xy" else 34
    deck = {a + "_cells": cells + n for n, a in enumerate(axes)} | {a + "max": 1 for a in axes}
    deck |= {"tl_steady": True, "states": [{"conductivity": 1}]}
    deck |= {"boundaries": {"xmin": {"temperature": 1}, "ymax": {"temperature": 0, "transfer": 9}}}
    ball = {"geometry": "circle", "radius": 0.3} | {a + "min": 0.5 for a in axes}
    if kind == "graded":
        deck["zones"] = {
            a: [{"to": 1, "cells": deck[a + "_cells"], "growth": 300 ** (1 / cells)}] for a in axes
        }
    else:
        deck["states"].append(
            ball
            | ({"outside": True, "temperature": 2} if kind == "outside" else {"conductivity": 0})
        )
    work = run_deck(tmp_path, deck)[0].report["work"]
    assert work["iterations"] + work["extra_iterations"] <= 20
