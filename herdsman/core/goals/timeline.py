"""Works out who worked on a goal, who waited and who was blocked, and when."""

from collections.abc import Iterator, Sequence

from sqlalchemy import exists, select

from herdsman.model.api.commands import Lane, Period
from herdsman.model.clock import now
from herdsman.model.messages import Kind, ResultOutcome
from herdsman.model.roles import Role
from herdsman.model.states import ApprovalKind, ApprovalState, TurnOutcome
from herdsman.store.tables import Approval, Event, Goal, Message, Session, Turn
from herdsman.store.transaction import Tx

_CLOSINGS = ("approval.approved", "approval.denied", "approval.void")


def timeline_of(tx: Tx, goal: Goal) -> list[Lane]:
    """One lane for each Manager that had a turn for the goal, one for each of its sessions, and one for the person."""
    is_about_it = exists().where(Message.turn_id == Turn.id, Message.goal_id == goal.id)
    of_managers = select(Turn).join(Session).where(Session.project_id == goal.project_id, Session.role == Role.MANAGER)
    own = select(Turn).join(Session).where(Session.goal_id == goal.id)
    by_session: dict[str, list[Turn]] = {}
    for query in (of_managers.where(is_about_it), own):
        for turn in tx.scalars(query.order_by(Turn.id)):
            by_session.setdefault(turn.session_id, []).append(turn)

    requests, lanes = _requests(tx, goal), []
    for session_id, turns in by_session.items():
        session = tx.get_one(Session, session_id)
        permissions = (
            period for each, period in requests if (each.session_id, each.kind) == (session_id, ApprovalKind.PERMISSION)
        )
        periods = [*_turns_and_gaps(turns, _blocked_at(tx, session)), *permissions]
        lanes.append(Lane(name=session.name, session=session_id, periods=periods))
    if requests:
        lanes.append(Lane(name="you", session=None, periods=[period for _, period in requests]))
    return lanes


def _turns_and_gaps(turns: Sequence[Turn], blocked_at: Sequence[float]) -> Iterator[Period]:
    for turn, following in zip(turns, [*turns[1:], None], strict=True):
        yield {"state": "worked", "start": turn.created, "end": turn.ended or now()}
        if following and turn.ended:
            has_said_so = any(turn.created <= moment < following.created for moment in blocked_at)
            state = "blocked" if has_said_so or turn.outcome is TurnOutcome.FAILED else "waited"
            yield {"state": state, "start": turn.ended, "end": following.created}


def _blocked_at(tx: Tx, session: Session) -> Sequence[float]:
    """The times at which a session asked its owner, or reported that it was blocked."""
    is_blocked = (Message.kind == Kind.RESULT) & (Message.attributes["outcome"].as_string() == ResultOutcome.BLOCKED)
    sent = select(Message.created).where(Message.sender_id == session.id)
    return tx.scalars(sent.where(is_blocked | (Message.kind == Kind.QUESTION))).all()


def _requests(tx: Tx, goal: Goal) -> list[tuple[Approval, Period]]:
    """Each request about a goal, with the time that it waited for the person, as far as the audit log still tells."""
    requests = tx.scalars(select(Approval).where(Approval.goal_id == goal.id).order_by(Approval.id)).all()
    closings = select(Event).where(Event.project_id == goal.project_id, Event.type.in_(_CLOSINGS))
    ends = {event.details["id"]: event.created for event in tx.scalars(closings.where(Event.created >= goal.created))}
    ends |= {each.id: now() for each in requests if each.state is ApprovalState.PENDING}
    return [
        (each, {"state": "blocked", "start": each.created, "end": ends[each.id]})
        for each in requests
        if each.id in ends
    ]
