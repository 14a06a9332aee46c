"""Reads what each family of programs prints."""

import re
from dataclasses import dataclass, field
from typing import Any

from tealeaf_study.pipe import AXES, PHASES, Case

REAL = r"([-+]?(?:[\d.]+(?:[Ee][-+]?\d+)?|NaN|nan|Infinity|inf))"
HISTORY_POINTS = 500
WORK_COUNTS = (
    "operator_applications",
    "halo_exchanges",
    "global_sums",
    "messages",
    "message_bytes",
)


class Unreadable(Exception):
    pass


@dataclass(frozen=True)
class Reading:
    seconds: float
    steps: int
    iterations: int
    u: float
    energy: float | None = None
    true_residual: float | None = None
    error_bound: float | None = None
    doubts: list[str] | None = None  # its own warnings that the answer may be wrong
    ranks: int | None = None
    nodes: int | None = None
    ran: dict[str, Any] = field(default_factory=dict)  # what the program says that it ran
    details: dict[str, Any] = field(default_factory=dict)  # columns of a Result


def _last(pattern: str, text: str, name: str) -> Any:
    found = re.findall(pattern, text, re.MULTILINE)
    if not found:
        raise Unreadable(f"its output has no {name}")
    return found[-1]


def _iterations_done(counts: list[int], case: Case) -> int:
    """Both families print one less than they did, unless they stop at the limit."""
    if not case.fixed_iterations and max(counts, default=0) >= case.most_iterations:
        raise Unreadable("a step did not converge")
    return sum(min(count + 1, case.most_iterations) for count in counts)


def read_reference(tea_out: str, case: Case) -> Reading:
    counts = [int(count) for count in re.findall(r"^Iteration count *(\d+)", tea_out, re.MULTILINE)]
    sums = _last(r"^ step: *\d+" + rf" +{REAL}" * 5, tea_out, "summary")
    return Reading(
        seconds=float(_last(rf"^ Wall clock +{REAL}", tea_out, "wall clock")),
        steps=len(counts),
        iterations=_iterations_done(counts, case),
        u=float(sums[4]),
        energy=float(sums[3]),
    )


def read_bristol(output: str, case: Case) -> Reading:
    steps = re.split(r"^ Timestep \d+", output, flags=re.MULTILINE)[1:]
    counted = r"^ ?(?:CG|Cheby|PPCG|Jacobi):\s+(\d+) iterations"
    parts = [[int(n) for n in re.findall(counted, step, re.MULTILINE)] for step in steps]
    counts = [sum(part) - (len(part) > 1) for part in parts]  # two counts are not one short
    return Reading(
        seconds=float(_last(rf"^ Wallclock:\s+{REAL}s", output, "wall clock")),
        steps=len(steps),
        iterations=_iterations_done(counts, case),
        u=float(_last(rf"^ Actual +{REAL}", output, "final U")),
    )


def read_hypre(output: str, case: Case) -> Reading:
    iterations, u, seconds = _last(rf"^iterations (\d+) U {REAL} seconds {REAL}", output, "result")
    return Reading(float(seconds), case.steps, int(iterations), float(u))


def load_report(text: str) -> Any:
    import yaml  # here, so that --help works without it

    return yaml.safe_load(text)


def _history(step: dict[str, Any]) -> str:
    """Thinned evenly on a logarithmic axis, to fit a cell of a spreadsheet."""
    pairs = list(
        zip(step.get("history_iterations", ()), step.get("residual_history", ()), strict=True)
    )
    kept = {round(len(pairs) ** (n / HISTORY_POINTS)) - 1 for n in range(1, HISTORY_POINTS + 1)}
    return " ".join(f"{n}:{r:.3e}" for at, (n, r) in enumerate(pairs) if at in kept and n and r)


def history_points(history: str) -> tuple[list[float], list[float]]:
    """Iterations, and residuals."""
    numbers = list(map(float, re.split("[: ]", history)))
    return numbers[::2], numbers[1::2]


def _what_ran(report: Any) -> dict[str, Any]:
    problem, solver = report["problem"], report["solver"]
    stood_in = report["work"]["extra_multigrid_iterations"] and solver["name"] != "multigrid"
    return {
        "solver": solver["name"] + " and then multigrid" * bool(stood_in),
        "preconditioner": solver["preconditioner"],
        "form of CG": solver.get("cg_form", ""),
        "stopping rule": solver["stopping_rule"],
        "mesh": [problem[f"{axis}_cells"] for axis in AXES if f"{axis}_cells" in problem],
        "medium": problem.get("medium", "none"),
        "periodicity": problem["periodic_x"] or problem["periodic_y"],
        "model": report["platform"]["model"],
    }


def _remarks(report: Any) -> str:
    """Its warnings, and the notes which say that the time is not all the named solver's."""
    notes = [note for note in report["notes"] if re.search("CG presteps|extra iterations", note)]
    # A run that the study cuts short is not meant to be right.
    is_capped = report["solver"]["stopping_rule"] == "fixed"
    warnings = [w for w in report["warnings"] if not (is_capped and "may be wrong" in w)]
    return "\n".join([*(f"Warning: {w}" for w in warnings), *(f"Note: {n}" for n in notes)])


def _where_it_ran(report: Any) -> dict[str, Any]:
    program, platform = report["program"], report["platform"]
    return {
        "device": f"{platform['device']} ({platform['model']})",
        "is_gpu": int(platform["is_gpu"]),
        "kernels": platform["kernels"],
        "nodes_used": platform["nodes"],
        "commit": program["commit"],
        "build": f"TeaLeaf {program['version']}; {program['compiler']}; {program['flags']}; "
        f"{program['mpi']}",
        "host": platform["host"],
    }


def read_report(text: str) -> Reading:
    report = load_report(text)
    platform, work, summary = report["platform"], report["work"], report["summaries"][-1]
    if platform["idle_ranks"]:
        raise Unreadable(f"the mesh is too small: {platform['idle_ranks']} ranks had no cells")
    if work["unconverged_steps"] and report["solver"]["stopping_rule"] != "fixed":
        limit = report["problem"]["tl_max_iters"]
        raise Unreadable(f"a step did not converge within tl_max_iters={limit}")
    activities = report.get("profile", {}).get("activities", [])
    return Reading(
        seconds=report["seconds"]["solve"],
        steps=work["steps"],
        iterations=work["iterations"] + work["extra_iterations"],
        u=summary["u"],
        energy=summary["energy"],
        true_residual=report["checks"]["true_residual"],
        error_bound=report["checks"]["error_bound"],
        doubts=[warning for warning in report["warnings"] if "may be wrong" in warning],
        ranks=platform["ranks"],
        nodes=platform["nodes"],
        ran=_what_ran(report),
        details={
            **{name: work[name] for name in WORK_COUNTS},
            **_where_it_ran(report),
            "form_ran": report["solver"].get("cg_form", ""),
            "warnings": _remarks(report),
            "verdict": report["verdict"],
            "joules": report["joules"]["solve"] or 0.0,
            "history": _history(report["steps"][0]),
            "field_bytes": float(report["memory"]["field_bytes_per_rank"]),
            "bytes_moved": float(sum(a["bytes"] for a in activities if a["kind"] == "kernel")),
            "most_step_iterations": max(step["iterations"] for step in report["steps"]),
            "solves": work.get("solves", work["steps"]),
            "output_seconds": report["seconds"]["output"],
        },
    )


def read_benchmark(text: str) -> Reading:
    report = load_report(text)
    if "benchmark" not in report:
        raise Unreadable("its report has no benchmark")
    platform, benchmark = report["platform"], report["benchmark"]
    phases = benchmark["phases"]
    slow = (rank for rank in report["ranks"] if rank["rank"] in report["slow_ranks"])
    return Reading(
        seconds=sum(phase["seconds"] for phase in phases.values()),
        steps=0,
        iterations=0,
        u=0.0,
        ranks=platform["ranks"],
        nodes=platform["nodes"],
        ran={"model": platform["model"]},
        details={
            **_where_it_ran(report),
            **{f"{name}_rate": float(phases[name]["rate"]) for name in PHASES},
            "figure_of_merit": float(benchmark["figure_of_merit"]),
            "benchmark_cells": benchmark["cells"],
            "valid": int(benchmark["valid"]),
            "why_invalid": benchmark["why_invalid"] or "",
            "form_ran": phases["cg"]["cg_form"],
            "largest_error": max(phase["largest_error"] for phase in phases.values()),
            "slow_ranks": "\n".join("rank {rank} on {host}, {device}".format(**r) for r in slow),
            "warnings": "\n".join(f"Warning: {warning}" for warning in report["warnings"]),
            "verdict": report["verdict"],
        },
    )


def read_bandwidth(text: str) -> float:
    return 1e9 * float(load_report(text)["bandwidth"]["gigabytes_per_second"])
