"""Finds sessions, by ID or exact name and never by a guess."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, bindparam, select
from sqlalchemy.orm import joinedload

from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.states import Lifecycle
from herdsman.store.tables import Session, Turn
from herdsman.store.transaction import Tx

_WITH_USAGE = select(Session).options(joinedload(Session.usage))  # for lists, whose rows show it
_UNENDED = _WITH_USAGE.where(Session.lifecycle != Lifecycle.ENDED).order_by(Session.id)
_NAMED = select(Session).where(Session.name == bindparam("name"))
_LAST_NAMED = _NAMED.order_by(Session.lifecycle == Lifecycle.ENDED, Session.id.desc()).limit(1)
_OPEN_TURN = select(Turn).where(Turn.session_id == bindparam("session"), Turn.outcome.is_(None))


def unended_sessions(tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None) -> Sequence[Session]:
    """The sessions that meet these conditions and have not ended, paused ones included."""
    return tx.scalars(_UNENDED.where(*conditions).limit(limit)).all()


def all_sessions(tx: Tx) -> Sequence[Session]:
    return tx.scalars(_WITH_USAGE.order_by(Session.id)).all()


def find_session(tx: Tx, handle: str) -> Session | None:
    """Find a session by its ID or name. A name means the session that has it now, or else the last that had it."""
    by_id = tx.get(Session, handle) if handle[1:].isdecimal() else None
    return by_id or tx.scalar(_LAST_NAMED, {"name": handle})


def open_turn(tx: Tx, session: Session) -> Turn | None:
    return tx.scalar(_OPEN_TURN, {"session": session.id})


def last_turn(tx: Tx, session: Session) -> Turn | None:
    return tx.scalar(select(Turn).where(Turn.session_id == session.id).order_by(Turn.id.desc()).limit(1))


def unknown_session_error(handle: str, known: Sequence[Session]) -> HerdsmanError:
    return HerdsmanError(Code.NOT_FOUND, f"There is no session `{handle}`. Use one of: {_named(known)}.")


def ended_error(session: Session, known: Sequence[Session]) -> HerdsmanError:
    return HerdsmanError(Code.OFFLINE, f"{session.name} ({session.id}) has ended. Live now: {_named(known)}.")


def _named(sessions: Sequence[Session]) -> str:
    return join_names(f"{session.name} ({session.id})" for session in sessions)
