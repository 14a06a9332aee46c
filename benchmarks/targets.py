#!/usr/bin/env python3
"""Measure TeaLeaf against its targets for speed and memory, beside any peers that are given."""

import argparse
import sys
from pathlib import Path

from tealeaf_study import command_line as cli
from tealeaf_study import offers
from tealeaf_study.bench import Bench, Run
from tealeaf_study.document import Block, as_markdown, markdown_row, table, write_markdown
from tealeaf_study.goals.groups import GROUPS
from tealeaf_study.goals.meter import Meter
from tealeaf_study.goals.rows import HEADER, Row
from tealeaf_study.launch import cores_here
from tealeaf_study.pipe import Case
from tealeaf_study.programs import ON_CPU, HyprePeer, executable, our_program
from tealeaf_study.results import write_rows
from tealeaf_study.verify import cross_checked


def group_names(text: str) -> list[str]:
    names = []
    for word in cli.words(text):
        matches = [name for name in GROUPS if word in (name, name.partition("-")[0])]
        if not matches:
            raise argparse.ArgumentTypeError(f"'{word}' is none of gpu, cpu, {', '.join(GROUPS)}")
        names += matches
    return list(dict.fromkeys(names))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, default=cli.REPOSITORY / "build" / "bench", metavar="DIR")
    add(
        "--groups",
        type=group_names,
        help=f"a list from gpu, cpu, {', '.join(GROUPS)} (default: all that can run here)",
    )
    cli.add_run_options(parser)
    add(
        "--gpu-peer",
        action="append",
        default=[],
        type=cli.named_path,
        metavar="NAME=PATH",
        help="like --peer, for the GPU groups",
    )
    add("--hypre", metavar="PATH", help="a peer for multigrid on the CPU; see docs/targets.md")
    add("--ranks", type=cli.positives, help="for the CPU groups (default: 2, and 16 if they fit)")
    add("--models", type=cli.labels, help="for gpu-models (default: all that find a GPU)")
    add(
        "--cap",
        type=cli.count,
        default=0,
        metavar="N",
        help="time the GPU's CG on 4000² over its first N iterations",
    )
    add("--repeats", type=cli.positive, default=1, help="the median is shown (default: 1)")
    add(
        "--shrink",
        type=cli.positive,
        default=1,
        metavar="N",
        help="divide each side by N, to try the tool; the goals then mean nothing",
    )
    return parser.parse_args()


def runs_on(bench: Bench, tealeaf: str, model: str, gpu: bool = True) -> bool:
    program = our_program(tealeaf, model, () if gpu else ON_CPU)
    result = bench.measure(Run(program, Case("cg", 10)), keep_failure=False)
    runs = result.ok and bool(result.is_gpu) == gpu
    if not runs:
        print(f"Leaving out {model}: {result.device if result.ok else result.check}", flush=True)
    return runs


def open_meter(options: argparse.Namespace, bench: Bench, groups: list[str]) -> Meter:
    tealeaf = cli.our_executable(options)
    uses_gpu, uses_cpu = (any(g.startswith("gpu") == gpu for g in groups) for gpu in (True, False))
    cpu_peers = [bench.peer(*peer) for peer in options.peer if uses_cpu]
    cpu_peers += [HyprePeer("hypre", executable(options.hypre))] if options.hypre else []
    gpu_peers = [bench.peer(*peer) for peer in options.gpu_peer if uses_gpu]
    cli.require_distinct_names([*cpu_peers, *gpu_peers])
    models, cpu_models = options.models or [], []
    if {"gpu-models", "cpu-models"}.intersection(groups):
        listing = offers.listing(tealeaf, "--list-models")
        # The others are measured against cuda and omp, and serial is omp without its threads.
        others = [m for m in offers.usable_models(listing) if m not in ("serial", "omp", "cuda")]
        if "gpu-models" in groups and not models:
            models = [model for model in others if runs_on(bench, tealeaf, model)]
        if "cpu-models" in groups:
            tried = ("omp:portable", *others)
            cpu_models = [model for model in tried if runs_on(bench, tealeaf, model, gpu=False)]
    ranks = options.ranks or ([2, 16] if cores_here() >= 16 else [2])
    return Meter(
        bench,
        tealeaf,
        cpu_peers,
        gpu_peers,
        ranks,
        models,
        cpu_models,
        options.cap,
        options.shrink,
        options.repeats,
    )


def write_tables(meter: Meter, rows: list[Row]) -> None:
    commits = ", ".join(sorted({result.commit for result in meter.results if result.commit}))
    blocks: list[Block] = [
        f"Measured on {meter.bench.platform}, at commit {commits or 'unknown'}.",
        *([f"Sides are divided by {meter.shrink}: the goals do not apply."] * (meter.shrink > 1)),
        table(HEADER, rows),
    ]
    write_markdown(meter.bench.out / "targets.md", "Targets", blocks)
    write_rows(meter.bench.out / "targets.csv", HEADER, rows)


def main() -> int:
    options = parse_options()
    cli.require_packages("yaml")
    bench = cli.open_bench("targets", options)
    groups = options.groups or list(GROUPS)
    if not options.groups and not runs_on(bench, cli.our_executable(options), "cuda"):
        groups = [group for group in groups if not group.startswith("gpu")]
    meter = open_meter(options, bench, groups)

    rows = []
    print(as_markdown(table(HEADER, [])), flush=True)
    for group in groups:
        for row in GROUPS[group](meter):
            rows.append(row)
            print(markdown_row(row), flush=True)
            write_tables(meter, rows)

    failures = [result for result in cross_checked(meter.results) if not result.ok]
    for result in failures:
        name = f"{result.application}, {result.case.describe()}"
        print(f"FAILED: {name}: {result.check}", file=sys.stderr)
    print(f"Wrote targets.md, targets.csv and runs.csv in {bench.out}")
    return cli.FAILED_RUNS if failures else 0


if __name__ == "__main__":
    cli.run_tool(main)
