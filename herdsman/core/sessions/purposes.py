"""Agents that the hub itself starts, and what each `Purpose` does where another Agent would turn to its owner.

They all have the Manager as their supervisor, the brief that is named after their purpose, and a scratch worktree and
a slot of their own. To add a kind, add a `Purpose`, its brief and a row of `_BEHAVIOURS`, and have the policy
deny it `ask_owner`, as it does a reviewer.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from herdsman.core.sessions import lifecycle
from herdsman.model.names import review_folder
from herdsman.model.roles import Purpose
from herdsman.settings.cluster import ClusterJob
from herdsman.store.tables import Integration, Review, Session
from herdsman.store.transaction import Tx

_PASS = re.compile(r"[\s*_#`]*VERDICT[\s*_:`]+PASS[\s*_`.]*", re.IGNORECASE)
_FAIL = re.compile(r"VERDICT[\W_]+FAIL", re.IGNORECASE)


class ScratchCheckout(NamedTuple):
    """What a scratch worktree must hold."""

    folder: str
    head: str
    base: str  # a further commit that the Agent compares with


class Behaviour(NamedTuple):
    take_result: Callable[[Tx, Session, Sequence[str]], None]  # stores its reports, oldest first
    take_abort: Callable[[Tx, Session, str], None]  # stores why there is none: a failure, a stop or a budget
    cluster_job: ClusterJob  # the setting under [cluster] that places it
    checkout: Callable[[Tx, Session], ScratchCheckout]


def behaviour_of(agent: Session) -> Behaviour:
    assert agent.purpose, "only an Agent that the hub has started has one"
    return _BEHAVIOURS[agent.purpose]


def finish(tx: Tx, agent: Session, reports: Sequence[str]) -> None:
    """End such an Agent with its result."""
    behaviour_of(agent).take_result(tx, agent, reports)
    lifecycle.end(tx, agent)


def abort(tx: Tx, agent: Session, reason: str) -> None:
    """End such an Agent with no result."""
    behaviour_of(agent).take_abort(tx, agent, reason)
    lifecycle.end(tx, agent)


def verdict_in(report: str) -> bool | None:
    """Whether a reviewer's report passes the branch. None if it gives no verdict.

    Only the last line can pass it, since the others may quote the branch.
    """
    lines = report.strip().splitlines() or [""]
    if _FAIL.search(lines[0]) or _FAIL.search(lines[-1]):
        return False
    return True if _PASS.fullmatch(lines[-1]) else None


def _store_verdict(tx: Tx, reviewer: Session, reports: Sequence[str]) -> None:
    """Store the latest verdict that a reviewer gave. Its answer to a late message need not repeat that."""
    verdicts = [verdict for report in reports if (verdict := verdict_in(report)) is not None]
    tx.get_one(Review, reviewer.id).passed = verdicts[-1] if verdicts else None
    _store_report(tx, reviewer, "\n\n".join(reports))


def _store_report(tx: Tx, reviewer: Session, report: str) -> None:
    review = tx.get_one(Review, reviewer.id)
    review.report = review.report or report


def _head_under_review(tx: Tx, reviewer: Session) -> ScratchCheckout:
    review = tx.get_one(Review, reviewer.id)
    head = tx.get_one(Integration, review.request_id).head
    return ScratchCheckout(review_folder(review.request_id), head, review.base or head)


_BEHAVIOURS = {
    Purpose.REVIEWER: Behaviour(_store_verdict, _store_report, "reviewer", _head_under_review),
}
