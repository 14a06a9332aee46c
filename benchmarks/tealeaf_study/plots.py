"""What the plots share. matplotlib is imported on use, so that --help works without it."""

from __future__ import annotations

import io
import itertools
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tealeaf_study.document import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SETTINGS = {
    "text.parse_math": False,  # names are text, whatever signs they hold
    "svg.hashsalt": "tealeaf",  # the same results give the same file
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
FORMATS: dict[str, dict[str, None]] = {
    ".png": {},
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
}
MOST_TICKS = 8
LETTERS_PER_INCH = 13  # of a title


def panels(count: int, width: float = 5.5) -> tuple[Figure, list[Axes]]:
    import matplotlib.figure

    matplotlib.rcParams.update(SETTINGS)
    figure = matplotlib.figure.Figure(figsize=(width * count, 4.2))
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
    axes.set_xticks([], minor=True)


def log_y(axes: Axes, label: str) -> None:
    from matplotlib.ticker import LogLocator

    axes.set(yscale="log", ylabel=label)
    low, high = axes.get_ylim()
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 5 * low else range(1, 10)
    axes.yaxis.set_major_locator(LogLocator(subs=tuple(steps)))
    plain_numbers(axes.yaxis)


def plain_numbers(axis: Any) -> None:
    """A logarithmic axis would write mathematics, which is turned off."""
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")


def with_errors(extents: Iterable[tuple[float, float, float]]) -> tuple[list[float], Any]:
    """Splits each `Point.extent` into a value and the two lengths of its error bar."""
    values, lows, highs = zip(*extents, strict=True)
    below = [max(value - low, 0) for value, low in zip(values, lows, strict=True)]
    above = [max(high - value, 0) for value, high in zip(values, highs, strict=True)]
    return list(values), [below, above]


def distinct_labels(
    descriptions: Sequence[Sequence[str]], otherwise: str = "measured"
) -> tuple[str, list[str]]:
    """Splits the parts that describe some lines into those that all share, and each one's own."""
    shared = [part for part in descriptions[0] if all(part in other for other in descriptions)]
    own = [", ".join(part for part in parts if part not in shared) for parts in descriptions]
    return ", ".join(shared), [label or otherwise for label in own]


def _arrange(figure: Figure, title: str, legend_columns: int) -> None:
    """Adds the title, and the first panel's legend."""
    # matplotlib's own wrapping reads dollar signs as mathematics, whatever the settings say.
    figure.suptitle(
        textwrap.fill(title, int(LETTERS_PER_INCH * figure.get_figwidth())), fontsize=10
    )
    figure.tight_layout()
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legends.clear()
    if handles:
        beneath = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "frameon": False}
        figure.legend(handles, labels, ncol=legend_columns, **beneath)


def _narrow_svg(figure: Figure, title: str) -> bytes:
    grid = figure.add_gridspec(len(figure.axes), 1)
    for row, axes in enumerate(figure.axes):
        axes.set_subplotspec(grid[row])
        axes.tick_params(labelleft=True)
    figure.set_size_inches(4.6, 3.2 * len(figure.axes))
    _arrange(figure, title, 1)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", bbox_inches="tight", metadata=FORMATS[".svg"])
    return svg.getvalue()


def save(figure: Figure, path: Path, title: str) -> Picture:
    _arrange(figure, title, 2)
    for ending, metadata in FORMATS.items():
        figure.savefig(path.with_suffix(ending), dpi=110, bbox_inches="tight", metadata=metadata)
    return Picture(path, title, _narrow_svg(figure, title) if len(figure.axes) > 1 else b"")
