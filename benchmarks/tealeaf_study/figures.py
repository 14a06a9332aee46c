"""The way that figures are written."""

import math

MISSING = "-"


def figure(value: float, unit: str = "") -> str:
    """To three significant digits, without an exponent."""
    if not math.isfinite(value):
        return MISSING
    decimals = max(0, 2 - math.floor(math.log10(abs(float(f"{value:.3g}"))))) if value else 0
    return f"{value:,.{decimals}f}{unit}"


def duration(seconds: float) -> str:
    for scale, unit in ((1e6, " µs"), (1e3, " ms")):
        if seconds * scale < 999.5:
            return figure(seconds * scale, unit)
    return figure(seconds, " s")


def rate(value: float) -> str:
    """In billions, or else in millions."""
    return figure(value / 1e9, " G") if value >= 999.5e6 else figure(value / 1e6, " M")


def percent(share: float) -> str:
    return f"{share:.0%}" if math.isfinite(share) else MISSING
