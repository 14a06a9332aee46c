"""Carries out runs with warm-up and repeats, saving each result so that a study can resume."""

import textwrap
import threading
from dataclasses import replace
from pathlib import Path

from tealeaf_study.bench import Bench, Run
from tealeaf_study.columns import measured
from tealeaf_study.results import Result, latest, read_results, write_results
from tealeaf_study.verify import cross_checked


class Sweep:
    def __init__(self, bench: Bench, measures_bandwidth: bool, keeps_history: bool = False):
        self.bench = bench
        self.measures_bandwidth, self.keeps_history = measures_bandwidth, keeps_history
        self.path: Path = bench.out / f"{bench.study}.csv"
        self.results = read_results(self.path) if self.path.exists() else []
        bench.out.mkdir(parents=True, exist_ok=True)
        self._saving = threading.Lock()  # runs on different nodes may go on at once

    def done(self, run: Run) -> list[Result]:
        """Its verified repeats."""
        setting = self.bench.blank(run, 0).setting
        rows = [result for result in self.results if result.ok and result.setting == setting]
        return [row for row in rows if row.history or not self.keeps_history or not run.is_ours]

    def _record(self, result: Result, title: str, shows_warnings: bool = True) -> None:
        outcome = measured(result) if result.ok else f"FAILED: {result.check}"
        with self._saving:
            self.results = latest([*self.results, result])
            write_results(self.path, self.results)
            print(f"{title}: {outcome}", flush=True)
            if result.warnings and shows_warnings:
                print(textwrap.indent(result.warnings, "    "), flush=True)

    def carry_out(self, run: Run, warmups: int, repeats: int, heading: str) -> None:
        """Makes the repeats that are missing, until one fails."""
        earlier, title = self.done(run), f"{heading} {run.describe()}"
        wanted = sorted(set(range(1, repeats + 1)) - {result.repeat for result in earlier})
        if not wanted:
            print(f"{title}: done before", flush=True)
            return
        counted = earlier[0] if earlier else self.bench.blank(run, 0)
        for _ in range(max(warmups, self.keeps_history)):
            counted = self.bench.warm_up(run, self.keeps_history)
            if not counted.ok:  # the timed runs would lack its bytes and its residuals
                self._record(replace(counted, repeat=wanted[0]), title)
                return
        bandwidth = self.bench.bandwidth(run) if self.measures_bandwidth else 0.0
        for repeat in wanted:
            result = replace(
                self.bench.measure(run, repeat),
                bytes_moved=counted.bytes_moved,
                history=counted.history,
                bandwidth=bandwidth,
            )
            self._record(result, title, shows_warnings=repeat == wanted[0])
            if not result.ok:
                break

    def finish(self) -> list[Result]:
        """Returns all the rows of the CSV file."""
        self.results = cross_checked(self.results)
        write_results(self.path, self.results)
        return self.results
