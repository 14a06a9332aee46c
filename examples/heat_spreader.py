"""Designs a heat spreader: where should a little copper go, in a plate of resin?

Heat enters from two chips on the left, and leaves by the whole right side. A screw hole is in the
way. Given a file's name, it saves a picture there.
"""

import sys

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.optimize import brentq

import tealeaf

Array = NDArray[np.float64]
RESIN, COPPER = 1.0, 400.0
COPPER_SHARE = 0.2
# A power above 1 makes a mixture a poor buy, so that cells end as one material or the other. It
# rises slowly, since only at 1 is there a single best design.
POWERS = np.r_[np.ones(30), np.linspace(1, 2, 30)]

y, x = np.indices((90, 120))
beside_chips = (x < 4) & ~((abs(y - 18) < 4) | (abs(y - 56) < 7))
is_plate = ~beside_chips & (np.hypot(x - 50, y - 52) > 14)


def blurred(values: Array) -> Array:
    """Keeps the design from growing features of a single cell. It is its own transpose."""
    result: Array = gaussian_filter(values, 1.2)
    return result


def improved(copper: Array, gain: Array) -> Array:
    """Moves copper to where it gains most, at the price that keeps its amount the same."""

    def bought(log_price: float) -> Array:
        wanted = copper * np.sqrt(gain / np.exp(log_price))
        allowed: Array = np.clip(np.clip(wanted, copper - 0.2, copper + 0.2), 1e-3, 1)
        return allowed

    return bought(brentq(lambda price: bought(price)[is_plate].mean() - COPPER_SHARE, -60, 20))


copper = np.full(is_plate.shape, COPPER_SHARE)
for power in POWERS:
    share = blurred(copper)
    conductivity = is_plate * (RESIN + (COPPER - RESIN) * share**power)
    slope = is_plate * (COPPER - RESIN) * power * share ** (power - 1)
    found = tealeaf.effective_conductivity(conductivity)
    copper = improved(copper, blurred(found.gradient() * slope))

design = np.where(blurred(copper) > np.quantile(blurred(copper)[is_plate], 1 - COPPER_SHARE), 1, 0)
found = tealeaf.effective_conductivity(np.where(is_plate, design, 2), {0: RESIN, 1: COPPER, 2: 0})
alloy = tealeaf.effective_conductivity(is_plate, {0: 0, 1: RESIN + (COPPER - RESIN) * COPPER_SHARE})
print(f"With {design[is_plate].mean():.0%} of copper, the design conducts {found.conductivity:.1f}")
print(f"The best that an even mixture could do is {alloy.conductivity:.1f}")

if len(sys.argv) > 1:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.2), layout="constrained")
    panels = ("Copper", design, "copper"), ("Temperature", found.temperature, "inferno")
    for axes, (title, values, colours) in zip(figure.subplots(1, 2), panels, strict=True):
        image = axes.imshow(np.where(is_plate, values, np.nan), cmap=colours, origin="lower")
        axes.set(title=title, xticks=[], yticks=[])
    figure.colorbar(image)
    figure.savefig(sys.argv[1], dpi=90)
