"""A figure beside its goal, as a row of the table of targets."""

import math
from dataclasses import dataclass

from tealeaf_study.columns import ran_on
from tealeaf_study.figures import MISSING, duration, figure
from tealeaf_study.results import Result

HEADER = ("Target", "Ours", "Ran on", "Against", "Ratio", "Goal", "Outcome", "Check")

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


def on_ranks(ranks: int) -> str:
    return f"{ranks} rank{'s' * (ranks > 1)}"


def row(target: str, ours: Value, against: str, found: str, goal: str, met: bool | None) -> Row:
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
    return row(target, ours, against, found, f"{times:g}× faster", met)


def in_time(target: str, ours: Value, peers: list[Value], seconds: float) -> Row:
    _, against, found = _beside(ours, peers)
    return row(target, ours, against, found, f"at most {duration(seconds)}", ours.amount <= seconds)


def within(target: str, ours: Value, other: Value | None, times: float) -> Row:
    share = ours.amount / other.amount if other and other.ok else math.nan
    met = share <= times if other and other.ok else None
    against = f"{other.name}: {other}" if other else MISSING
    return row(target, ours, against, figure(share, "×"), f"at most {times:g}×", met)
