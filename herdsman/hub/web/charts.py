"""The geometry of the two charts, in percent of their boxes: a goal's timeline, and the spending over time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from herdsman.model.api.commands import Charge, Lane, Period
from herdsman.model.clock import iso
from herdsman.model.figures import cost, count

_NARROWEST_BAR = 0.4
_WITH_MARGIN = 1.1


@dataclass(frozen=True)
class Bar:
    state: str
    left: float
    width: float
    seconds: float


@dataclass(frozen=True)
class Timeline:
    start: str
    end: str
    lanes: list[tuple[Lane, list[Bar]]]


@dataclass(frozen=True)
class Spending:
    start: str
    end: str
    top: str  # the total, in words
    points: str  # of a line that steps up at each turn's end


def timeline(lanes: Sequence[Lane]) -> Timeline | None:
    """Chart the time in which there was work, and a little more. The wait until morning would dwarf all else."""
    if not (turns := [period for lane in lanes for period in lane["periods"] if period["state"] == "worked"]):
        return None
    start, last = min(each["start"] for each in turns), max(each["end"] for each in turns)
    begun = max(period["start"] for lane in lanes for period in lane["periods"])
    end = start + max(last - start, begun - start, 1) * _WITH_MARGIN

    def bar(period: Period) -> Bar:
        left, right = ((moment - start) / (end - start) * 100 for moment in (period["start"], min(period["end"], end)))
        return Bar(period["state"], left, max(right - left, _NARROWEST_BAR), max(period["end"] - period["start"], 0))

    return Timeline(iso(start), iso(end), [(lane, list(map(bar, lane["periods"]))) for lane in lanes])


def spending(charges: Sequence[Charge], start: float) -> Spending | None:
    """Chart the running total: in dollars, or in tokens if no harness has reported a cost."""
    in_dollars = any(each["usd"] for each in charges)
    totals = list(accumulate(each["usd"] if in_dollars else each["tokens"] for each in charges))
    if not (totals and totals[-1]):
        return None
    length = max(charges[-1]["time"] - start, 1) * _WITH_MARGIN
    points, height = ["0,100"], 100.0
    for charge, total in zip(charges, totals, strict=True):
        x, before, height = (charge["time"] - start) / length * 100, height, 100 - total / totals[-1] * 100
        points += [f"{x:.2f},{before:.2f}", f"{x:.2f},{height:.2f}"]
    top = cost(totals[-1]) if in_dollars else f"{count(totals[-1])} tokens"
    return Spending(iso(start), iso(start + length), top, " ".join([*points, "100,0"]))
