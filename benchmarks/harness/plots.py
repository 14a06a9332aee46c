"""What the plots share."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

# Names of platforms and peers are text, whatever signs they hold.
matplotlib.rcParams["text.parse_math"] = False

MOST_TICKS = 8


def panels(count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(5.5 * count, 4.2))
    row = list(figure.subplots(1, count, squeeze=False)[0])
    for axes in row:
        axes.grid(alpha=0.3)
    return figure, row


def line_styles() -> Iterator[dict[str, Any]]:
    for number in itertools.count():
        yield {"color": f"C{number % 10}", "marker": "os^vDPX"[number % 7], "markersize": 5}


def log_x(axes: Axes, label: str, values: Iterable[int]) -> None:
    ticks = sorted(set(values))
    ticks = ticks[:: 1 + (len(ticks) - 1) // MOST_TICKS]
    axes.set(xscale="log", xlabel=label)
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())


def log_y(axes: Axes, label: str) -> None:
    axes.set(yscale="log", ylabel=label)
    low, high = axes.get_ylim()
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 5 * low else range(1, 10)
    axes.yaxis.set_major_locator(LogLocator(subs=tuple(steps)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())


def distinct_labels(descriptions: Sequence[Sequence[str]]) -> tuple[str, list[str]]:
    """Splits the parts that describe some lines into those that all share, and each one's own."""
    shared = [part for part in descriptions[0] if all(part in other for other in descriptions)]
    own = [", ".join(part for part in parts if part not in shared) for parts in descriptions]
    return ", ".join(shared), [label or "measured" for label in own]


def save(figure: Figure, path: Path, title: str) -> str:
    """Adds the first panel's legend, and returns Markdown that shows the picture."""
    figure.suptitle(title, fontsize=10)
    figure.tight_layout()
    handles, labels = figure.axes[0].get_legend_handles_labels()
    if handles:
        figure.legend(
            handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncol=2, frameon=False
        )
    figure.savefig(path, dpi=110, bbox_inches="tight")
    return f"![{path.stem}]({path.name})"
