"""The hub's event loop, whose clock stands still while the hub is frozen or its machine sleeps.

Every timeout and every measure of silence in the hub reads this clock, through anyio. So none of them counts time in
which the hub could not have heard an answer.
"""

import asyncio

_TICK_SECONDS = 1
_LONGEST_STEP_SECONDS = 1.2


class AwakeLoop(asyncio.SelectorEventLoop):
    """Reads the clock at least once a tick, and leaves out what exceeds that between two readings."""

    def __init__(self) -> None:
        super().__init__()
        self._last_reading = super().time()
        self._seconds_away = 0.0
        self._tick()

    def time(self) -> float:
        reading = super().time()
        self._seconds_away += max(0, reading - self._last_reading - _LONGEST_STEP_SECONDS)
        self._last_reading = reading
        return reading - self._seconds_away

    def _tick(self) -> None:
        self.call_later(_TICK_SECONDS, self._tick)
