"""Makes the runs that the targets ask for, each once, and turns them into figures."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tealeaf_study.bench import Bench, Run
from tealeaf_study.columns import ratio
from tealeaf_study.figures import duration
from tealeaf_study.goals.rows import Value
from tealeaf_study.pipe import ABSOLUTE, Case
from tealeaf_study.programs import Ours, Program, our_program
from tealeaf_study.results import Point, Result, write_results

LEAST_SIDE = 20
HARD_MEDIUM, HARD_ITERATIONS = "lognormal", 4000
ORIGINAL_CG_MARGIN = 1.05  # over the time of a peer that does the same work


@dataclass
class Meter:
    bench: Bench
    tealeaf: str
    cpu_peers: list[Program]
    gpu_peers: list[Program]
    ranks: list[int]
    models: list[str]
    cpu_models: list[str]
    cap: int
    shrink: int
    repeats: int
    results: list[Result] = field(default_factory=list)
    _points: dict[Run, Point] = field(default_factory=dict)

    def ours(self, model: str) -> Ours:
        return our_program(self.tealeaf, model)

    def original_cg(self, model: str) -> Ours:
        """With the three kernels that the peers have."""
        return our_program(self.tealeaf, model, variant=("--cg-form", "original"))

    def case(
        self, solver: str, cells: int, steps: int = 10, iterations: int = 0, dimensions: int = 2
    ) -> Case:
        case = Case(solver, max(cells // self.shrink, LEAST_SIDE), steps, dimensions=dimensions)
        if iterations:
            return replace(case, steps=1, fixed_iterations=max(iterations // self.shrink, 1))
        return case

    def on_deck(self, model: str, case: Case, text: str, *options: str) -> Run:
        """A run of a deck that a target has written. `case` names it, and gives its mesh."""
        path = (self.bench.shelf / f"{case.deck}.in").resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        program = our_program(self.tealeaf, model, variant=options)
        return Run(replace(program, deck_arguments=(str(path),)), case)

    def record(self, result: Result) -> Result:
        self.results.append(result)
        self.bench.out.mkdir(parents=True, exist_ok=True)
        write_results(self.bench.out / "runs.csv", self.results)
        return result

    def measure(self, run: Run, least_repeats: int = 1) -> Result:
        """Several targets may ask for one run."""
        if run not in self._points:
            repeats = range(1, max(self.repeats, least_repeats) + 1)
            self._points[run] = Point([self.record(self.bench.measure(run, n)) for n in repeats])
        return self._points[run].run

    def whole(self, run: Run, least_repeats: int = 1) -> Value:
        result = self.measure(run, least_repeats)
        name = f"{run.program.name} ({run.case.solver})"
        return Value(name, result.seconds or math.nan, duration(result.seconds), result)

    def best(self, run: Run, least_repeats: int) -> Value:
        median = self.whole(run, least_repeats)
        times = [result.seconds for result in self._points[run].repeats]
        text = f"{duration(min(times))} (best of {len(times)}; median {median.text})"
        return replace(median, amount=min(times), text=text) if median.ok else median

    def iteration(self, run: Run) -> Value:
        if not run.program.can_run(run.case):
            run = replace(run, case=replace(run.case, stop=ABSOLUTE))
        result = self.measure(run)
        seconds, cap = result.seconds_per_iteration, run.case.fixed_iterations
        steps = f" of {run.case.steps} steps" * (run.case.steps > 1)
        text = duration(seconds) + (f" (first {cap:,} iterations{steps})" if cap else "")
        return Value(run.program.name, seconds, text, result)

    def late_iteration(self, program: Program, case: Case) -> Value:
        """From two capped runs, so that the CG steps at the start cancel."""
        case = replace(case, stop=program.stop)
        short = self.measure(Run(program, case))
        long = self.measure(Run(program, replace(case, fixed_iterations=3 * case.fixed_iterations)))
        seconds = ratio(long.seconds - short.seconds, long.iterations - short.iterations)
        text = f"{duration(seconds)} (iterations {short.iterations:,} to {long.iterations:,})"
        if short.ok and long.ok and not seconds > 0:
            long = replace(long, status="failed", check="the longer run took no more time")
        return Value(program.name, seconds, text, long if short.ok else short)

    def iterations(self, model: str, case: Case, ranks: int = 1) -> Iterator[tuple[str, Value]]:
        """On the pipe, and on a medium with no cold or uniform cells, each after its label."""
        yield "", self.iteration(Run(self.ours(model), case, ranks))
        cap = case.fixed_iterations or max(HARD_ITERATIONS // self.shrink, 1)
        hard = replace(case, medium=HARD_MEDIUM, steps=1, fixed_iterations=cap)
        yield f" of {HARD_MEDIUM}", self.iteration(Run(self.ours(model), hard, ranks))

    def tealeaf_peers(self, peers: list[Program], case: Case) -> list[Program]:
        return [p for p in peers if p.family != "hypre" and p.dimensions == case.dimensions]

    def cg_iterations(self, peers: list[Program], case: Case, ranks: int = 1) -> list[Value]:
        return [self.iteration(Run(peer, case, ranks)) for peer in self.tealeaf_peers(peers, case)]

    def whole_runs(self, peers: list[Program], cases: list[Case], ranks: int = 1) -> list[Value]:
        """Only a peer that stops by the relative rule does the same work."""
        return [self.whole(Run(p, c, ranks)) for c in cases for p in peers if p.can_run(c)]
