"""Those that wait for a slot, in the order in which they came."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from herdsman.adapters.cluster.machine import Machine
from herdsman.model.states import UNPLACED


@dataclass(eq=False)
class Claim:
    key: str
    spreads: bool  # else it keeps to the first machine by name that has room, and so to its caches
    machine: str = UNPLACED


class WaitQueue:
    def __init__(self) -> None:
        self._claims: list[Claim] = []

    @contextmanager
    def enqueue(self, claim: Claim) -> Iterator[Callable[[], None]]:
        """It gives the means to step out before the block ends."""

        def dequeue() -> None:
            self._claims = [other for other in self._claims if other is not claim]

        self._claims.append(claim)
        try:
            yield dequeue
        finally:
            dequeue()

    def machine_for(self, wanted: Claim, machines: Sequence[Machine]) -> Machine | None:
        """The machine that has a slot for it, once all before it have been served."""
        free = {machine: machine.free for machine in machines}
        for claim in self._claims:
            fitting = [machine for machine in machines if claim.machine in (machine.name, UNPLACED)]
            found = next((machine for machine in fitting if machine.has_slot_for(claim.key)), None)
            if not found and (with_room := [machine for machine in fitting if free[machine] > 0]):
                found = max(with_room, key=free.__getitem__) if claim.spreads else with_room[0]
                free[found] -= 1
            if claim is wanted:
                return found
        return None
