"""The first-come, first-served queue for slots on machines."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from herdsman.adapters.cluster.machine import Machine
from herdsman.model.states import UNPLACED


@dataclass(eq=False)
class Claim:
    """A request for a slot. Claims with the same key share one."""

    key: str
    spreads: bool  # take the emptiest machine. Otherwise take the first by name with room, to reuse its caches
    machine: str = UNPLACED


class WaitQueue:
    def __init__(self) -> None:
        self._claims: list[Claim] = []

    @contextmanager
    def enqueue(self, claim: Claim) -> Iterator[Callable[[], None]]:
        """Queue a claim for the length of a block. Yield a function that takes it out earlier."""

        def dequeue() -> None:
            self._claims = [other for other in self._claims if other is not claim]

        self._claims.append(claim)
        try:
            yield dequeue
        finally:
            dequeue()

    def machine_for(self, wanted: Claim, machines: Sequence[Machine]) -> Machine | None:
        """Return a machine that has a slot for this claim once all earlier claims are served, or None."""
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
