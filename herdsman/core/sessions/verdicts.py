"""A reviewer's last word."""

import re

from herdsman.core.sessions import lifecycle
from herdsman.store.tables import Review, Session
from herdsman.store.transaction import Tx

_PASS = re.compile(r"[\s*_#`]*VERDICT[\s*_:`]+PASS[\s*_`.]*", re.IGNORECASE)
_FAIL = re.compile(r"VERDICT[\W_]+FAIL", re.IGNORECASE)


def verdict_in(report: str) -> bool | None:
    """The lines between may quote the branch. Only the last can pass it, and any doubt there does not."""
    lines = report.strip().splitlines() or [""]
    if _FAIL.search(lines[0]) or _FAIL.search(lines[-1]):
        return False
    return True if _PASS.fullmatch(lines[-1]) else None


def give(tx: Tx, reviewer: Session, report: str) -> None:
    tx.get_one(Review, reviewer.id).passed = verdict_in(report)
    break_off(tx, reviewer, report)


def break_off(tx: Tx, reviewer: Session, reason: str) -> None:
    review = tx.get_one(Review, reviewer.id)
    review.report = review.report or reason
    lifecycle.end(tx, reviewer)
