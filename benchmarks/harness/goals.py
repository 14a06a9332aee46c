"""The project's targets for speed and memory, and the runs that measure each."""

import itertools
import math
import os
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from harness.bench import Bench, Run
from harness.columns import ran_on, ratio
from harness.pipe import ABSOLUTE, Case
from harness.programs import Ours, Program, our_program
from harness.results import Point, Result, write_results
from harness.tables import MISSING, duration, figure, percent

HEADER = ("Target", "Ours", "Ran on", "Against", "Ratio", "Goal", "Outcome", "Check")
CPU_CG_ITERATIONS = 200
LEAST_SIDE = 20
SECONDS_TO_SETTLE = 4

# Each model's time per iteration, at most, as a multiple of that of the model beside it.
MODEL_GOALS = {
    "hip": ("cuda", 1.03),
    "opencl": ("cuda:portable", 1.1),
    "kokkos": ("cuda:portable", 1.1),
    "raja": ("cuda:portable", 1.1),
    "sycl": ("cuda:portable", 1.1),
    "omp-target": ("cuda:portable", 1.3),
    "openacc": ("cuda:portable", 1.3),
}

# The least share of its speed that a periodic mesh keeps in loopback, with CG, PPCG and multigrid.
# A goal below a millisecond is instead the most time for an iteration.
LOOPBACK_GOALS = {
    (4000, "nccl"): (0.92, 0.90, 0.75),
    (4000, "mpi"): (0.85, 0.80, 0.55),
    (1000, "nccl"): (40e-6, 0.55, 0.45),
}
SCALABLE_SOLVERS = ("cg", "ppcg", "multigrid")

Row = list[str]


@dataclass(frozen=True)
class Value:
    """A figure, and the run that vouches for it."""

    name: str
    amount: float
    text: str
    run: Result

    @property
    def ok(self) -> bool:
        return self.run.ok

    def __str__(self) -> str:
        return self.text if self.ok else "FAILED"


def _on(ranks: int) -> str:
    return f"{ranks} rank{'s' * (ranks > 1)}"


def _row(target: str, ours: Value, against: str, found: str, goal: str, met: bool | None) -> Row:
    outcome = "no peer" if met is None else "met" if met else "missed"
    if not ours.ok:
        found, outcome = MISSING, "FAILED"
    return [target, str(ours), ran_on(ours.run), against, found, goal, outcome, ours.run.check]


def _beside(ours: Value, peers: list[Value]) -> tuple[float, str, str]:
    """The gain over the fastest peer, then the peers and the gain as text."""
    gain = min((peer.amount for peer in peers if peer.ok), default=math.nan) / ours.amount
    against = "; ".join(f"{peer.name}: {peer}" for peer in peers) or MISSING
    return gain, against, figure(gain, "× faster")


def faster(target: str, ours: Value, peers: list[Value], times: float) -> Row:
    gain, against, found = _beside(ours, peers)
    met = None if math.isnan(gain) else gain >= times
    return _row(target, ours, against, found, f"{times:g}× faster", met)


def within(target: str, ours: Value, other: Value, times: float) -> Row:
    share = ours.amount / other.amount if other.ok else math.nan
    met = share <= times if other.ok else None
    return _row(
        target, ours, f"{other.name}: {other}", figure(share, "×"), f"at most {times:g}×", met
    )


@dataclass
class Goals:
    bench: Bench
    tealeaf: str
    cpu_peers: list[Program]
    gpu_peers: list[Program]
    ranks: list[int]
    models: list[str]
    cap: int
    shrink: int
    repeats: int
    results: list[Result] = field(default_factory=list)
    _points: dict[Run, Point] = field(default_factory=dict)

    def _ours(self, model: str) -> Ours:
        return our_program(self.tealeaf, model)

    def _case(self, solver: str, cells: int, steps: int = 10, iterations: int = 0) -> Case:
        cells = max(cells // self.shrink, LEAST_SIDE)
        if iterations:
            return Case(solver, cells, 1, fixed_iterations=max(iterations // self.shrink, 1))
        return Case(solver, cells, steps)

    def _record(self, result: Result) -> Result:
        self.results.append(result)
        write_results(self.bench.out / "runs.csv", self.results)
        return result

    def _measure(self, run: Run, least_repeats: int = 1) -> Result:
        """Several targets may ask for one run."""
        if run not in self._points:
            repeats = range(1, max(self.repeats, least_repeats) + 1)
            self._points[run] = Point([self._record(self.bench.measure(run, n)) for n in repeats])
        return self._points[run].run

    def _whole(self, run: Run, least_repeats: int = 1) -> Value:
        result = self._measure(run, least_repeats)
        name = f"{run.program.name} ({run.case.solver})"
        return Value(name, result.seconds or math.nan, duration(result.seconds), result)

    def _iteration(self, run: Run) -> Value:
        if not run.program.can_run(run.case):
            run = replace(run, case=replace(run.case, stop=ABSOLUTE))
        result = self._measure(run)
        seconds, cap = result.seconds_per_iteration, run.case.fixed_iterations
        text = duration(seconds) + (f" (first {cap:,} iterations)" if cap else "")
        return Value(run.program.name, seconds, text, result)

    def _late_iteration(self, program: Program, case: Case) -> Value:
        """From two capped runs, so that the CG steps at the start cancel."""
        case = replace(case, stop=program.stop)
        short = self._measure(Run(program, case))
        long = self._measure(
            Run(program, replace(case, fixed_iterations=3 * case.fixed_iterations))
        )
        seconds = ratio(long.seconds - short.seconds, long.iterations - short.iterations)
        text = f"{duration(seconds)} (iterations {short.iterations:,} to {long.iterations:,})"
        if short.ok and long.ok and not seconds > 0:
            long = replace(long, status="failed", check="the longer run took no more time")
        return Value(program.name, seconds, text, long if short.ok else short)

    def _tealeaf_peers(self, peers: list[Program]) -> list[Program]:
        return [peer for peer in peers if peer.family != "hypre"]

    def _cg_iterations(self, peers: list[Program], case: Case, ranks: int = 1) -> list[Value]:
        return [self._iteration(Run(peer, case, ranks)) for peer in self._tealeaf_peers(peers)]

    def _whole_runs(self, peers: list[Program], cases: list[Case], ranks: int = 1) -> list[Value]:
        """Only a peer that stops by the relative rule does the same work."""
        return [self._whole(Run(p, c, ranks)) for c in cases for p in peers if p.can_run(c)]

    def gpu_cg(self) -> Iterator[Row]:
        for cells, times, cap in ((4000, 2.2, self.cap), (1000, 3, 0)):
            case = self._case("cg", cells)
            ours = self._iteration(Run(self._ours("cuda"), case))
            peers = self._cg_iterations(self.gpu_peers, self._case("cg", cells, iterations=cap))
            yield faster(f"GPU, CG, {case.cells}², an iteration", ours, peers, times)

        run = Run(self._ours("cuda"), self._case("cg", 4000, iterations=self.cap or 2000))
        result, bandwidth = self._measure(run), self.bench.bandwidth(run)
        rate = ratio(self.bench.bytes_moved(run), result.seconds)
        ours = Value("cuda", rate, figure(rate / 1e9, " GB/s"), result)
        share = ratio(rate, bandwidth)
        against = f"--bandwidth: {figure(bandwidth / 1e9, ' GB/s')}"
        target = f"GPU, CG, {run.case.cells}², memory traffic"
        yield _row(target, ours, against, percent(share), "at least 85%", share >= 0.85)

    def gpu_models(self) -> Iterator[Row]:
        case = self._case("cg", 4000, iterations=self.cap)

        def timed(model: str) -> Value:
            return self._iteration(Run(self._ours(model), case))

        target = f"GPU, CG, {case.cells}², an iteration"
        peers = self._cg_iterations(self.gpu_peers, case)
        yield faster(f"{target}, cuda:portable", timed("cuda:portable"), peers, 1.4)
        for model in self.models:
            other, times = MODEL_GOALS[model.partition(":")[0]]
            yield within(f"{target}, {model}", timed(model), timed(other), times)

    def gpu_ppcg(self) -> Iterator[Row]:
        case = self._case("ppcg", 4000)
        ours = self._whole(Run(self._ours("cuda"), case))
        peers = self._whole_runs(self.gpu_peers, [case])
        yield faster(f"GPU, PPCG, {case.cells}², whole run", ours, peers, 4)

    def gpu_chebyshev(self) -> Iterator[Row]:
        case = self._case("chebyshev", 4000, iterations=1500)
        ours = self._late_iteration(self._ours("cuda"), case)
        peers = [self._late_iteration(peer, case) for peer in self.gpu_peers]
        yield faster(f"GPU, Chebyshev, {case.cells}², an iteration", ours, peers, 4)

    def gpu_multigrid(self) -> Iterator[Row]:
        for cells, solvers, most in ((4000, ["ppcg"], 0.14), (1000, ["cg", "ppcg"], 0.02)):
            case = self._case("multigrid", cells)
            ours = self._whole(Run(self._ours("cuda"), case), least_repeats=3)
            peers = self._whole_runs(self.gpu_peers, [replace(case, solver=s) for s in solvers])
            target, goal = f"GPU, multigrid, {case.cells}², whole run", f"at most {duration(most)}"
            yield _row(target, ours, *_beside(ours, peers)[1:], goal, ours.amount <= most)

    def gpu_large(self) -> Iterator[Row]:
        def per_cell(cells: int) -> Value:
            result = self._measure(Run(self._ours("cuda"), self._case("multigrid", cells)))
            seconds = result.seconds_per_iteration / result.case.total_cells
            return Value(f"{result.cells}²", seconds, figure(1e12 * seconds, " ps"), result)

        large = per_cell(24000)
        yield within(
            f"GPU, multigrid, {large.name}, a cell's iteration", large, per_cell(8000), 1.15
        )

    def _cuda_with(self, *options: str) -> Ours:
        return our_program(self.tealeaf, "cuda", variant=options)

    def _short_case(self, solver: str, cells: int) -> Case:
        if solver == "cg":
            return self._case(solver, cells, iterations=self.cap or 2000)
        return self._case(solver, cells, steps=2 if solver == "ppcg" else 10)

    def gpu_loopback(self) -> Iterator[Row]:
        for (cells, transport), goals in LOOPBACK_GOALS.items():
            looped = self._cuda_with("--loopback", "--transport", transport)
            for solver, goal in zip(SCALABLE_SOLVERS, goals, strict=True):
                closed = self._short_case(solver, cells)
                case = replace(closed, periodic=1)
                target = f"GPU, {solver}, {case.cells}², an iteration"
                alone = self._iteration(Run(self._ours("cuda"), case))
                if transport == "nccl":
                    plain = self._iteration(Run(self._ours("cuda"), closed))
                    yield within(f"{target}, periodic", alone, plain, 1.05)
                ours = self._iteration(Run(looped, case))
                share = alone.amount / ours.amount
                wanted, met = f"at least {percent(goal)}", share >= goal
                if goal < 1e-3:
                    wanted, met = f"at most {duration(goal)}", ours.amount <= goal
                target += f", loopback over {transport}"
                yield _row(target, ours, f"periodic: {alone}", f"{share:.1%}", wanted, met)

    def gpu_reproducible(self) -> Iterator[Row]:
        for cells, solver in itertools.product((4000, 1000), SCALABLE_SOLVERS):
            case = self._short_case(solver, cells)
            ours = self._iteration(Run(self._cuda_with("--reproducible"), case))
            portable = self._iteration(Run(self._ours("cuda:portable"), case))
            yield within(f"GPU, {solver}, {case.cells}², --reproducible", ours, portable, 1.5)

    def cpu_cg(self) -> Iterator[Row]:
        case = self._case("cg", 4000, iterations=CPU_CG_ITERATIONS)
        for ranks in self.ranks:
            ours = self._iteration(Run(self._ours("omp"), case, ranks))
            peers = self._cg_iterations(self.cpu_peers, case, ranks)
            yield faster(f"CPU, {_on(ranks)}, CG, {case.cells}², an iteration", ours, peers, 1.8)

    def _cpu_whole_run(self, name: str, case: Case, ranks: int, times: float) -> Row:
        ours = self._whole(Run(self._ours("omp"), case, ranks))
        peers = self._whole_runs(self.cpu_peers, [case], ranks)
        return faster(f"CPU, {_on(ranks)}, {name}, {case.cells}², whole run", ours, peers, times)

    def cpu_ppcg(self) -> Iterator[Row]:
        for ranks in self.ranks:
            yield self._cpu_whole_run("PPCG", self._case("ppcg", 1000), ranks, 2.5)

    def cpu_multigrid(self) -> Iterator[Row]:
        for ranks in self.ranks:
            case = self._case("multigrid", 4000 if ranks >= 16 else 2000)
            yield self._cpu_whole_run("multigrid", case, ranks, 4)

    def _resident(self, program: Program, case: Case) -> Value:
        result = self._measure(Run(program, replace(case, stop=program.stop)))
        per_cell = result.resident_bytes / case.total_cells
        text = figure(per_cell, " bytes")
        if result.field_bytes:
            text += f" (fields: {figure(result.field_bytes / case.total_cells)})"
        return Value(program.name, per_cell, text, result)

    def memory(self) -> Iterator[Row]:
        """The peak resident memory of one rank on the CPU, libraries and all."""
        for solver, iterations, most in (
            ("cg", 28, 64),
            ("chebyshev", 28, 96),
            ("ppcg", 28, 96),
            ("multigrid", 2, 88),
        ):
            case = replace(self._case(solver, 4000), steps=1, fixed_iterations=iterations)
            ours = self._resident(self._ours("omp"), case)
            peers = self._tealeaf_peers(self.cpu_peers) if solver == "cg" else []
            against = "; ".join(f"{p.name}: {self._resident(p, case)}" for p in peers) or MISSING
            target = f"Memory, {solver}, {case.cells}², a cell"
            yield _row(target, ours, against, MISSING, f"at most {most} bytes", ours.amount <= most)

    def _plain_write(self, size: int) -> float:
        # On a virtual machine, pages that a run has just freed are several times quicker to fill
        # than those that its own dump got.
        time.sleep(SECONDS_TO_SETTLE / self.shrink)
        folder = self.bench.new_folder()
        block = memoryview(os.urandom(4 << 20))
        began = time.perf_counter()
        with (folder / "bytes").open("wb") as stream:
            for offset in range(0, size, len(block)):
                stream.write(block[: size - offset])
            stream.flush()
            os.fsync(stream.fileno())
        seconds = time.perf_counter() - began
        (folder / "bytes").unlink()
        folder.rmdir()
        return seconds

    def dump(self) -> Iterator[Row]:
        """Both end with their bytes on the disk. They take turns, and the medians are compared."""
        case = self._case("cg", 4000, iterations=1)
        program = self._ours("omp")
        dumper = replace(program.with_options("--dump", "dump.h5"), name="omp --dump")
        size = 3 * 8 * case.total_cells
        for ranks in self.ranks:
            without = self._measure(Run(program, case, ranks))
            dumps, writes = [], []
            for repeat in range(1, max(self.repeats, 3) + 1):
                dumps.append(self._record(self.bench.measure(Run(dumper, case, ranks), repeat)))
                writes.append(self._plain_write(size))
            seconds = statistics.median(d.output_seconds for d in dumps) - without.output_seconds
            run, plain = Point(dumps).run, statistics.median(writes)
            text = f"{duration(plain)} ({duration(min(writes))} to {duration(max(writes))})"
            yield within(
                f"Dump, {_on(ranks)}, {case.cells}², {figure(size / 1e6)} MB",
                Value("omp", seconds, duration(seconds), run),
                Value("write and fsync", plain, text, without),
                1.5,
            )


GROUPS: dict[str, Callable[[Goals], Iterator[Row]]] = {
    "gpu-multigrid": Goals.gpu_multigrid,
    "gpu-cg": Goals.gpu_cg,
    "gpu-ppcg": Goals.gpu_ppcg,
    "gpu-chebyshev": Goals.gpu_chebyshev,
    "gpu-models": Goals.gpu_models,
    "gpu-large": Goals.gpu_large,
    "gpu-loopback": Goals.gpu_loopback,
    "gpu-reproducible": Goals.gpu_reproducible,
    "cpu-multigrid": Goals.cpu_multigrid,
    "cpu-cg": Goals.cpu_cg,
    "cpu-ppcg": Goals.cpu_ppcg,
    "memory": Goals.memory,
    "dump": Goals.dump,
}
