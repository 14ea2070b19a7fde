"""What a tool must offer to be measured."""

from typing import Protocol

RECEIVE_TIMEOUT_SECONDS = 30


class Pair(Protocol):
    """Two agents of one tool, a sender and a receiver. These calls are timed in the same way for every tool."""

    settles_in: float
    """Seconds from a call of `receive` until the receiver is idle and waiting.

    For a receiver that polls, this is one period: a further pause drawn evenly from zero to `settles_in`
    makes a message as likely to arrive at one moment of that period as at any other.
    """

    def send(self, text: str) -> None:
        """Return once the tool has accepted the message, or raise. Safe to call from many threads."""

    def receive(self) -> str:
        """Return text that contains the next message as soon as it arrives. Raise if none comes in time."""

    def status(self) -> None:
        """Run the tool's command that lists the agents, as a process, and discard its output. Raise if it fails."""
