"""Reading decks: both dialects and YAML, as people save them, and what is refused."""

import re

import pytest
import yaml

import support
from support import PIPE_STATES, deck_text

CLEAN = deck_text()
ONE_STATE = "*tea\nstate 1 density=1 energy=1\n{}\n*endtea\n"

# Written by hand, so that it owes nothing to the program's own writer.
YAML_DECK = """\
x_cells: 23
y_cells: 17
xmax: &side 10
ymax: *side
initial_timestep: 4e-3
end_step: 3
tl_use_cg: yes
tl_eps: 1.0e-15
tl_max_iters: 10000
states:
  - density: 100
    energy: 0.0001
  - &pipe {state: 3, density: 0.1, energy: 0.1, geometry: rectangle,
           xmin: 1, xmax: 6, ymin: 1, ymax: 2}
  - {state: 2, energy: 25, xmin: 0, xmax: 1, <<: *pipe}
  - {<<: *pipe, state: 4, xmin: 5, ymax: 8}
  - {<<: [{xmin: 5, xmax: 10}, *pipe], state: 5, ymin: 7, ymax: 8}
"""

SAVED_FORMS = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n") + "\x1a",
    "old mac, no final newline": CLEAN.strip().replace("\n", "\r"),
    "capitals, tabs and commas": CLEAN.upper().replace(" ", ",\t").replace("=", " = "),
    "pasted from the web": CLEAN.replace(" ", "\xa0"),
    "text outside and comments": "A title: *tea, café \\\n! *tea\n"
    + CLEAN.replace("\n", " ! x_cells=5 \\\n; a\n# b\n")
    + "x_cells=99\n",
    "continued and long lines": CLEAN.replace(" geometry", " \\ ! more\n" + " " * 5000 + "geometry")
    .replace("\ny_cells=", " y_cells ")
    .replace("\n*endtea", " *endtea"),
    "fortran numbers": CLEAN.replace("ymax=10", "ymax=1.0D1").replace("x_cells=23", "x_cells=+23."),
    "states out of order": "*tea\n" + "\n".join(CLEAN.splitlines()[-2:0:-1]) + "\n*endtea\n",
    "yaml": YAML_DECK,
    "yaml from windows": "\ufeff" + YAML_DECK.replace("\n", "\r\n"),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    support.write_deck(folder)
    return support.run(folder)


@pytest.fixture
def read(tmp_path, tealeaf):
    """Run this text, or these bytes, as tea.in."""

    def run(content, *arguments, **options):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / "tea.in").write_bytes(data)
        return tealeaf(*arguments, **options)

    return run


def test_a_clean_deck_is_read_as_written(clean):
    problem = clean.report["problem"]
    assert problem["states"] == [{"state": n, **s} for n, s in enumerate(PIPE_STATES, 1)]
    for key, value in support.PIPE_SETTINGS.items():
        assert problem["tl_solver"] == "cg" if key == "tl_use_cg" else problem[key] == value


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_give_the_clean_result(read, clean, form):
    run = read(SAVED_FORMS[form], "--strict")
    assert run.report["problem"] == clean.report["problem"]
    assert run.summary == clean.summary
    assert run.report["warnings"] == []


def test_defaults_of_each_dialect(read):
    defaults = {
        "dialect": ("reference", "bristol"),
        "x_cells": (10, 10),
        "ymax": (100, 100),
        "initial_timestep": (0.1, 0.1),
        "end_time": ("none", "none"),
        "tl_solver": ("multigrid", "cg"),
        "tl_stop": ("relative", "absolute"),
        "tl_eps": (1e-10, 1e-15),
        "tl_max_iters": (1000, 10000),
        "tl_ch_cg_presteps": (25, 30),
        "tl_ch_cg_epslim": (1, 1e-5),
        "tl_ppcg_inner_steps": (12, 10),
        "tl_check_result": (False, True),
        "summary_frequency": (10, 10),
    }
    for column, word in enumerate(["", "coefficient_density"]):
        problem = read(ONE_STATE.format(f"end_step=1 {word}")).report["problem"]
        assert {key: problem[key] for key in defaults} == {
            key: values[column] for key, values in defaults.items()
        }


@pytest.mark.parametrize(
    ("words", "arguments", "dialect"),
    [
        ("use_cg tl_eps=1e-9", [], "reference"),
        ("use_cg tl_stop=relative tl_use_multigrid", [], "bristol"),
        ("use_cg", ["--set", "tl_eps=1e-9"], "bristol"),
        ("", ["--set", "eps=1e-9"], "reference"),
    ],
)
def test_what_decides_the_dialect(read, words, arguments, dialect):
    run = read(ONE_STATE.format(f"end_step=1 {words}"), *arguments)
    assert run.report["problem"]["dialect"] == dialect


def test_bristol_spellings_and_switch_values(read):
    words = """use_ppcg use_cheby eps 1e-7 max_iters 77 presteps 9 epslim 0.5 errswitch
        ppcg_inner_steps 6 preconditioner_on coefficient_inverrse_density check_result=false
        verbose_on off reflective_boundary end_step 1"""
    expected = {
        "tl_solver": "chebyshev",
        "tl_eps": 1e-7,
        "tl_max_iters": 77,
        "tl_ch_cg_presteps": 9,
        "tl_ch_cg_epslim": 0.5,
        "tl_ch_cg_errswitch": True,
        "tl_ppcg_inner_steps": 6,
        "tl_preconditioner_type": "jac_diag",
        "tl_coefficient": "inverse_density",
        "tl_check_result": False,
        "verbose_on": False,
        "reflective_boundary": True,
    }
    assert expected.items() <= read(ONE_STATE.format(words), "--strict").report["problem"].items()


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        ({"end_time": 0.01, "end_step": None}, 3),
        ({"end_time": 0.008, "end_step": 9}, 2),
        ({"end_time": 0}, 1),
        ({"end_step": 0}, 1),
    ],
)
def test_when_the_run_ends(read, settings, steps):
    assert read(deck_text(**settings)).summary["step"] == steps


def test_words_of_other_ports(read, clean):
    foreign = "use_cuda_kernels opencl_vendor nvidia tiles_per_task=4 use_petsc\n*endtea"
    run = read(CLEAN.replace("*endtea", foreign), "--strict")
    assert run.report["solver"]["name"] == "multigrid"
    assert run.summary == pytest.approx(clean.summary, rel=1e-12)
    (note,), (warning,) = run.report["notes"], run.report["warnings"]
    assert note.endswith("no effect: use_cuda_kernels, opencl_vendor, tiles_per_task")
    assert re.search("line 16: use_petsc .* multigrid", warning)


def test_warnings_do_not_flood(read):
    warnings = read(CLEAN.replace("*endtea", "what " * 5000)).report["warnings"]
    assert len(warnings) == 22
    assert "without *endtea" in warnings[0] and "4980 more" in warnings[-1]


def changed(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new, 1)


def merge_bomb():
    lines = ["a0: &a0 {xmin: 0}"]
    lines += [f"a{n}: &a{n} {{<<: [{', '.join([f'*a{n - 1}'] * 9)}]}}" for n in range(1, 13)]
    return "\n".join([*lines, "states: [*a12]"])


MANY_STATES = "\n".join(f"state {n} density=1 energy=1" for n in range(2, 100002))

REFUSED = {
    "not a number": (changed("x_cells=23", "x_cells=2e"), "line 7: x_cells must be a finite"),
    "not finite": (changed("energy=25", "energy=1e999"), "line 3: energy must be a finite"),
    "not whole": (changed("y_cells=17", "y_cells=1.5"), "line 8: y_cells must be a whole"),
    "too many cells": (changed("y_cells=17", "y_cells=4294967313"), "line 8: .* to 1073741824"),
    "no value": (changed("end_step=3", "end_step"), "line 12: end_step needs a value"),
    "zero density": (changed("density=100", "density=0"), "line 2: density must be greater"),
    "overflow": (changed("energy=0.0001", "energy=1e308"), "line 2: .*double precision"),
    "empty domain": (changed("\nxmax=10", "\nxmax=0"), r"line 9: xmax \(0\) must be greater"),
    "empty shape": (changed("xmin=5 xmax=6", "xmin=7 xmax=6"), r"line 5: xmax \(6\) must"),
    "state twice": (changed("state 4", "state 2"), "line 5: state 2 is defined twice.* line 3"),
    "no state 1": (changed("state 1 ", "! "), "line 3: there is no state 1"),
    "no radius": (changed("rectangle", "circle"), "line 3: state 2 has no radius"),
    "no coordinate": (changed(" ymax=8", ""), "line 5: state 4 has no ymax"),
    "unknown shape": (changed("rectangle", "star"), "line 3: geometry must be rectangle, .*'star'"),
    "setting in a state": (changed("\nx_cells", " x_cells"), "line 6: x_cells cannot be part of"),
    "3D shape": (changed("rectangle", "cuboid"), "line 3: state 2 has no zmin, .*3D"),
    "hydrodynamics": (changed("tl_use_cg", "hydro_on"), "line 13: hydro_on .*hydrodynamics"),
    "decimal comma": (changed("0.004", "0,004"), "line 11: .*decimal comma"),
    "thousands point": (changed("=10000", "=10.000"), "line 15: .*thousands separator"),
    "thousands space": (changed("=10000", "=10 000"), "line 15: the number 000 .*splitting"),
    "endless": (changed("end_step=3", "end_time=none"), "line 12: .*needs an end_time or"),
    "utf-16": (CLEAN.encode("utf-16"), "UTF-16"),
    "utf-16 with no mark": (YAML_DECK.encode("utf-16-be"), "UTF-16"),
    "binary": (b"\x89HDF\r\n\x1a\n\0\0\0", "not a text file"),
    "empty": ("", "the deck is empty"),
    "no block": (changed("*tea", ""), r"no line starts with \*tea"),
    "too large": (CLEAN + " " * 2**23, "limit of 8 MiB"),
    "too many states": (ONE_STATE.format(MANY_STATES), "line 100002: .*at most 100000 states"),
    "yaml syntax": (YAML_DECK.replace("end_step: 3", "end_step: 3: 4"), "line 6: not valid YAML"),
    "yaml latin-1": (("x_cells: 3\n# café\n" + YAML_DECK).encode("latin-1"), "line 2: .*UTF-8"),
    "yaml no-break space": (YAML_DECK.replace(": ", ":\xa0", 1), "no-break space"),
    "yaml decimal comma": (YAML_DECK.replace("energy: 25", "energy: 2,5"), "line 15: .*comma"),
    "yaml list for a value": (YAML_DECK.replace(": 17", ": [17]"), "line 2: y_cells must be one"),
    "yaml two documents": (YAML_DECK + "---\nx_cells: 9\n", "line 19: a second YAML document"),
    "yaml nesting": ("states: " + "[" * 100000, "nested at most 16"),
    "yaml aliases": ("a: &a 1\nstates: [" + "*a," * 20000 + "]", "at most 10000 anchors"),
    "yaml nodes": ("states: [" + "1," * 600000 + "]", "at most 500000 keys"),
    "yaml merge cycle": ("states: [&a {<<: *a}]", "merges may be nested at most"),
    "yaml merge bomb": (merge_bomb(), "aliases expand to too many"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_bad_deck_gets_one_message_that_names_the_cause(read, tmp_path, fault):
    content, message = REFUSED[fault]
    assert re.search(message, read(content, status=2, timeout=30).error)
    assert [path.name for path in tmp_path.iterdir()] == ["tea.in"]


def test_a_bad_deck_gets_one_message_on_many_ranks(read):
    run = read(changed("=10000", "=many"), ranks=3, status=2)
    assert "line 15: tl_max_iters" in run.error
    assert read(changed("tl_use_cg", "oops"), ranks=3).stderr.count("'oops'") == 1


def test_a_run_is_repeated_by_its_report_its_problem_and_its_log(read, tmp_path, tealeaf):
    circle = {"density": 1 / 3, "energy": 1e-7, "geometry": "circle"}
    states = [*PIPE_STATES, circle | {"xmin": 2 / 7, "ymin": 8.1, "radius": 3e0}]
    bristol = {"tl_use_cg": None, "tl_eps": None, "tl_max_iters": None, "use_ppcg": True}
    first = read(deck_text(states, **bristol), "-x", 19, "--fixed-iterations", 40)
    assert first.report["problem"]["states"][-1] == {"state": 6, **states[-1]}

    problem = yaml.safe_dump(first.report["problem"])
    for text in (first.report_text, problem, first.log):
        (tmp_path / "again").write_text(text)
        again = tealeaf("again", "--strict")
        assert again.report["problem"] == first.report["problem"]
        assert (again.summary, again.iterations) == (first.summary, [40] * 3)


def test_the_manual_has_every_setting_and_its_examples_run(read, clean):
    manual = (support.ROOT / "docs/deck.md").read_text()
    assert [key for key in clean.report["problem"] if f"`{key}`" not in manual] == []
    examples = re.findall(r"^    \*tea.*?\*endtea", manual, re.M | re.S)
    examples += re.findall("```yaml(.*?)```", manual, re.S)
    for example, states in zip(examples, (2, 2, 3), strict=True):
        run = read(example, "--strict", "-x", 14, "-y", 9)
        assert len(run.report["problem"]["states"]) == states
