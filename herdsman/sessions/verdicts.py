"""A reviewer's last word."""

import re

from herdsman.sessions import lifecycle
from herdsman.store.tables import Review, Session
from herdsman.store.transaction import Tx

_VERDICT = re.compile(r"\W*VERDICT\W+(PASS|FAIL)\W*", re.IGNORECASE)


def give(tx: Tx, reviewer: Session, report: str) -> None:
    """Only its first and last lines count, as those between may quote the branch."""
    lines = report.strip().splitlines()
    verdicts = {found[1].upper() for line in lines[:1] + lines[-1:] if (found := _VERDICT.fullmatch(line))}
    tx.get_one(Review, reviewer.id).passed = "FAIL" not in verdicts if verdicts else None
    break_off(tx, reviewer, report)


def break_off(tx: Tx, reviewer: Session, reason: str) -> None:
    review = tx.get_one(Review, reviewer.id)
    review.report = review.report or reason
    lifecycle.end(tx, reviewer)
