"""Performance portability. An efficiency of 0 stands for a platform that is not supported."""

import statistics
from collections.abc import Sequence


def pennycook(efficiencies: Sequence[float]) -> float:
    """The harmonic mean; zero if a platform is not supported."""
    return statistics.harmonic_mean(efficiencies) if all(efficiencies) else 0.0


def marowka(efficiencies: Sequence[float]) -> float:
    """The arithmetic mean over the platforms that are supported."""
    supported = [efficiency for efficiency in efficiencies if efficiency]
    return statistics.fmean(supported) if supported else 0.0


def cascade(efficiencies: Sequence[float]) -> list[tuple[float, float]]:
    """From the best platform down: its efficiency, and Pennycook's metric over those so far."""
    ordered = sorted(efficiencies, reverse=True)
    return [(value, pennycook(ordered[: n + 1])) for n, value in enumerate(ordered)]
