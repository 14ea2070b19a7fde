"""Finds sessions, by ID or exact name and never by a guess."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.states import Lifecycle
from herdsman.store.tables import Session, Turn
from herdsman.store.transaction import Tx


def unended_sessions(tx: Tx, *conditions: ColumnElement[bool]) -> Sequence[Session]:
    """Those that have not ended, paused ones included."""
    return tx.scalars(
        select(Session).where(Session.lifecycle != Lifecycle.ENDED, *conditions).order_by(Session.id)
    ).all()


def find_session(tx: Tx, handle: str) -> Session | None:
    """A name means the session that has it now, else the last one that had it."""
    by_name = select(Session).where(Session.name == handle).order_by(Session.lifecycle == Lifecycle.ENDED)
    return tx.get(Session, handle) or tx.scalar(by_name.order_by(Session.id.desc()).limit(1))


def open_turn(tx: Tx, session: Session) -> Turn | None:
    return tx.scalar(select(Turn).where(Turn.session_id == session.id, Turn.outcome.is_(None)))


def last_turn(tx: Tx, session: Session) -> Turn | None:
    return tx.scalar(select(Turn).where(Turn.session_id == session.id).order_by(Turn.id.desc()).limit(1))


def unknown_session_error(handle: str, known: Sequence[Session]) -> HerdsmanError:
    return HerdsmanError(Code.NOT_FOUND, f"There is no session `{handle}`. Use one of: {_named(known)}.")


def ended_error(session: Session, known: Sequence[Session]) -> HerdsmanError:
    return HerdsmanError(Code.OFFLINE, f"{session.name} ({session.id}) has ended. Live now: {_named(known)}.")


def _named(sessions: Sequence[Session]) -> str:
    return listing(f"{session.name} ({session.id})" for session in sessions)
