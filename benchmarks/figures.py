"""A measured value, and whether it meets its target."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

MS = 1000  # in a second


@dataclass(frozen=True)
class Figure:
    measure: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    def as_row(self) -> str:
        target, met = "", None
        if self.at_most is not None:
            target, met = f"≤ {_rounded(self.at_most)}", self.value <= self.at_most
        elif self.at_least is not None:
            target, met = f"≥ {_rounded(self.at_least)}", self.value >= self.at_least
        verdict = {True: "met", False: "**missed**", None: ""}[met]
        return f"| {self.measure} | {_rounded(self.value)} {self.unit} | {target} | {verdict} |"


def percentile(samples: Sequence[float], rank: int) -> float:
    return statistics.quantiles(samples, n=100, method="inclusive")[rank - 1]


def milliseconds(action: Callable[[], object]) -> float:
    began = time.monotonic()
    action()
    return (time.monotonic() - began) * MS


def medians(timings: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Time the actions in turns, so that drift falls on all alike. A first round warms the caches."""
    samples = [{name: timing() for name, timing in timings.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(each[name] for each in samples) for name in timings}


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
