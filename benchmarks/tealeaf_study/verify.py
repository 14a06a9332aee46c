"""Decides whether a run's answer is right, without taking the program's word for it."""

import math
import statistics
from collections.abc import Hashable
from dataclasses import replace

from tealeaf_study.outputs import Reading
from tealeaf_study.pipe import BENCHMARK, PHASES, Case, total_energy
from tealeaf_study.results import Result, grouped
from tealeaf_study.traits import traits_of

TOLERANCE = 1e-5  # the 0.001% of both families
UNCONVERGED_TOLERANCE = 1e-3  # rounding moves an unfinished solve further
NO_U = 1e-9  # where hot and cold cancel, U is only rounding
MOST_TRUE_RESIDUAL = 1e-6
MOST_ERROR_BOUND = 1e-5


class WrongAnswer(Exception):
    pass


def _require_close(name: str, value: float, expected: float) -> None:
    if not math.isclose(value, expected, rel_tol=TOLERANCE):
        raise WrongAnswer(f"{name} is {value:.9g}, not {expected:.9g}")


def _error_bound(reading: Reading) -> str:
    if reading.doubts:
        raise WrongAnswer(reading.doubts[0])
    if reading.error_bound is not None and reading.error_bound <= MOST_ERROR_BOUND:
        return "error bound"
    # The program has solved for the error, and found that rounding explains so large a bound.
    if reading.doubts == [] and reading.error_bound is not None:
        return "error bound less rounding"
    raise WrongAnswer(f"the error bound is {reading.error_bound}")


def _require_what_was_asked(case: Case, reading: Reading) -> None:
    """An option, or a script around the program, can override anything."""
    asked = {
        "solver": case.solver,
        "preconditioner": case.preconditioner or "none",
        "form of CG": case.cg_form or reading.ran.get("form of CG"),
        "stopping rule": "fixed" if case.fixed_iterations else case.stop,
        "mesh": case.whole_sides,
        "medium": case.medium or "none",
        "periodicity": reading.ran.get("periodicity") if case.deck else bool(case.periodic),
    }
    for name, value in asked.items():
        if reading.ran.get(name, value) != value:
            raise WrongAnswer(f"its {name} was {reading.ran[name]}, not {value}")
    if reading.steps != case.steps:
        raise WrongAnswer(f"it took {reading.steps} steps, not {case.steps}")
    counts_alike = reading.ran or not traits_of(case.solver).starts_with_cg
    fixed = case.steps * case.fixed_iterations
    if fixed and counts_alike and reading.iterations != fixed:
        raise WrongAnswer(f"it took {reading.iterations} iterations, not {fixed}")


def _check_benchmark(reading: Reading) -> str:
    """Only the program has the cells. Its figure can be held against its rates."""
    if reading.details["verdict"] != "PASSED":
        raise WrongAnswer(f"its verdict is {reading.details['verdict']}")
    rates = [reading.details[f"{name}_rate"] for name in PHASES]
    if not all(0 < rate < math.inf for rate in rates):
        raise WrongAnswer(f"its rates are {rates}")
    mean = statistics.geometric_mean(rates)
    _require_close("the figure of merit", reading.details["figure_of_merit"], mean)
    return "every cell"


def check(case: Case, reading: Reading) -> str:
    """Returns what the answer was held against, or raises WrongAnswer."""
    if case.solver == BENCHMARK:
        return _check_benchmark(reading)
    if not math.isfinite(reading.u) or (reading.u <= 0 and not case.deck):
        raise WrongAnswer(f"U is {reading.u}")
    if not reading.seconds > 0:
        raise WrongAnswer("the run was too short for the program's clock")
    _require_what_was_asked(case, reading)

    checks = []
    if case.fixed_iterations:
        checks.append("capped")
    elif case.published_u:
        _require_close("U", reading.u, case.published_u * case.copies)
        checks.append("published U")
    elif reading.details.get("verdict") == "PASSED":
        checks.append("known U")
    # Other problems may soon be uniform, and the first residual is then mostly rounding.
    is_pipe = not (case.medium or case.deck)
    if reading.true_residual is not None and is_pipe and not case.fixed_iterations:
        if not reading.true_residual < MOST_TRUE_RESIDUAL:
            raise WrongAnswer(f"the true residual is {reading.true_residual:.3g}")
        checks.append("residual")
    if (case.materials or not is_pipe) and not case.fixed_iterations:
        checks.append(_error_bound(reading))
    is_weighted = case.materials or case.preconditioner
    conserves = traits_of(case.solver).conserves_energy and not is_weighted
    if reading.energy is not None and is_pipe and (conserves or not case.fixed_iterations):
        energy = total_energy(case.cells, case.dimensions, case.materials)
        _require_close("the total energy", reading.energy, energy * case.copies)
        checks.append("energy")
    return ", ".join(checks) or "finite U"


def _answer(result: Result) -> Hashable:
    """The same for runs whose U, for each copy, must be."""
    copies = result.copies if result.medium or result.deck else 1  # only the pipe is mirrored
    case = replace(result.case, cg_form="")
    problem = replace(
        case, solver="", stop="", fixed_iterations=0, copies=copies, preconditioner=""
    )
    if not result.fixed_iterations:
        return problem
    traits = traits_of(result.solver)
    if traits.is_in_peers and not traits.starts_with_cg:
        return (problem, result.solver, result.preconditioner, result.fixed_iterations)
    return (case, result.family)


def have_same_answer(first: Result, second: Result) -> bool:
    tolerance = UNCONVERGED_TOLERANCE if first.fixed_iterations else TOLERANCE
    u = second.u * first.copies / second.copies
    return math.isclose(first.u, u, rel_tol=tolerance, abs_tol=NO_U)


def must_agree(first: Result, second: Result) -> bool:
    """Two solvers that are cut short need not."""
    return _answer(first) == _answer(second)


def cross_checked(results: list[Result]) -> list[Result]:
    """Fails each run whose U is not the median of those that solved the same problem."""
    medians = {
        answer: statistics.median(result.u / result.copies for result in group)
        for answer, group in grouped((r for r in results if r.ok), _answer).items()
    }

    def held(result: Result) -> Result:
        if not result.ok:
            return result
        expected = medians[_answer(result)] * result.copies
        if have_same_answer(result, replace(result, u=expected)):
            return result
        reason = f"U is {result.u:.9g}, but the median of like runs is {expected:.9g}"
        return replace(result, status="failed", check=reason)

    return [held(result) for result in results]
