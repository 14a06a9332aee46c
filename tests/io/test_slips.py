"""A slip in a deck is an error, unless the deck may be another port's."""

import re

import pytest

FAMILY = """\
*tea
state 1 density=1 energy=1
state 2 density=2 energy=5 geometry=rectangle xmin=0 xmax=50 ymin=0 ymax=20
end_step=1 {}
*endtea
"""

# A layer of 20 micrometres, on cells of 100.
LAYER = """\
*tea
state 1 conductivity=400
state 2 conductivity=4 geometry=rectangle xmin=490e-6 xmax=510e-6 ymin=0 ymax=1
x_cells=10 y_cells=1 xmax=1e-3 ymax=1
boundary xmin temperature=1
boundary xmax temperature=0
tl_steady
*endtea
"""
DRAWN = LAYER.replace("x_cells=10", "x_cells=100")


@pytest.fixture
def read(tmp_path, tealeaf):
    def run(text, *arguments, **options):
        (tmp_path / "tea.in").write_text(text)
        return tealeaf(*arguments, **options)

    return run


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("tl_max_itres=5", "tl_max_iters"),
        ("XCELLS=5", "x_cells"),
        ("timestep=5", "initial_timestep"),
        ("steady", "tl_steady"),
        ("xamx=5", "xmax"),
        ("use_hypr", "use_hypre"),
        ("stat 3 density=2", "state"),
        ("boundry xmin temperature=1", "boundary"),
        ("conductivity=3", "conductivity, which belongs on a state's line"),
    ],
)
def test_a_near_miss_is_refused_with_what_was_meant(read, words, meant):
    error = read(FAMILY.format(words), status=2).error
    assert re.search(f"line 4: unknown word .*; the nearest keyword is {meant}$", error)


def test_any_other_word_is_a_warning_only_outside_the_states_of_a_family_deck(read):
    run = read(FAMILY.format("frobnicate=3"))
    (warning,) = run.report["warnings"]
    assert "line 4: unknown word 'frobnicate'" in warning
    assert warning in run.stderr and warning in run.log
    for text, *arguments in (
        (FAMILY.format("frobnicate=3"), "--strict"),
        (FAMILY.format("frobnicate=3"), "--set", "boundary_xmin=flux=1"),
        (FAMILY.format("frobnicate=3").replace("energy=5", "temperature=5"),),
        (FAMILY.format("").replace("energy=5", "energy=5 frobnicate=3"),),
    ):
        assert "unknown word 'frobnicate'" in read(text, *arguments, status=2).error


def test_a_missing_end_is_an_error_only_if_strict(read):
    cut_short = FAMILY.format("").replace("*endtea", "")
    assert "without *endtea" in read(cut_short).report["warnings"][0]
    assert "without *endtea" in read(cut_short, "--strict", status=2).error


def test_a_box_that_the_mesh_cannot_draw_gets_both_volumes_and_a_mesh_that_can(read):
    error = read(LAYER, status=2).error
    assert re.search(r"line 3: .* state 2: .* 2e-05, .* 0\.0002\. ", error)
    assert "zones auto" in error
    run = read(LAYER, "--set", "zones=auto")
    assert run.report["heat_flow"]["xmin"] == pytest.approx(1 / (980e-6 / 400 + 20e-6 / 4))


@pytest.mark.parametrize(
    "shape",
    [
        "rectangle xmin=2e-3 xmax=3e-3 ymin=0 ymax=1",
        "circle xmin=5e-4 ymin=0.1 radius=0.3",
        "point xmin=-1 ymin=0.5",
    ],
)
def test_a_state_that_paints_nothing_is_refused(read, shape):
    text = re.sub("rectangle.*", shape, DRAWN)
    assert "line 3: state 2 paints no cell" in read(text, status=2).error


def test_a_family_deck_paints_as_the_families_do(read):
    for edges in "xmin=200 xmax=300", "xmin=9 xmax=11":
        assert read(FAMILY.format("").replace("xmin=0 xmax=50", edges)).report["warnings"] == []


def test_once_one_state_has_a_conductivity_all_need_one(read):
    text = DRAWN.replace("conductivity=4 ", "density=8960 ")
    assert "line 3: state 2 has no conductivity" in read(text, status=2).error
