"""Carries out a list of runs with warm-up and repeats, saving each result so that it can resume."""

from dataclasses import replace
from pathlib import Path

from harness.bench import Bench, Run
from harness.results import Result, latest, read_results, write_results
from harness.tables import duration
from harness.verify import cross_checked


def run_sweep(
    bench: Bench, runs: list[Run], warmups: int, repeats: int, csv_path: Path, bandwidth: bool
) -> list[Result]:
    """Returns all the rows of the CSV file. Repeats that it holds as verified are not run again."""
    results = read_results(csv_path) if csv_path.exists() else []
    done = {(result.setting, result.repeat) for result in results if result.ok}
    for number, run in enumerate(runs, 1):
        heading = f"[{number}/{len(runs)}] {run.describe()}"
        setting = bench.blank(run, 0).setting
        wanted = [repeat for repeat in range(1, repeats + 1) if (setting, repeat) not in done]
        if not wanted:
            print(f"{heading}: done before", flush=True)
            continue
        bytes_moved = max((bench.bytes_moved(run) for _ in range(warmups)), default=0.0)
        measured_bandwidth = bench.bandwidth(run) if bandwidth else 0.0
        for repeat in wanted:
            result = bench.measure(run, repeat)
            result = replace(result, bytes_moved=bytes_moved, bandwidth=measured_bandwidth)
            results = latest([*results, result])
            write_results(csv_path, results)
            outcome = duration(result.seconds) if result.ok else f"FAILED: {result.check}"
            print(f"{heading}: {outcome}", flush=True)
            if not result.ok:
                break
    results = cross_checked(results)
    write_results(csv_path, results)
    return results
