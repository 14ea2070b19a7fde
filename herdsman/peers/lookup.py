"""Finds the session that a call names. Which are within reach of a tool is the policy's to say."""

from collections.abc import Sequence

from pydantic import Field

from herdsman.door.call import Call
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.shapes import Shape
from herdsman.model.states import Lifecycle
from herdsman.sessions.lookup import ended_error, find_session, unended_sessions, unknown_session_error
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx

_LONGEST_PAGE = 10_000


class Listing(Shape):
    limit: int | None = Field(None, ge=1, le=_LONGEST_PAGE, description="Sessions to look at. Default: all")
    after: str | None = Field(None, pattern="^s[1-9][0-9]{0,17}$", description="From the last page, for the next")


def page_of_others(tx: Tx, call: Call, listing: Listing) -> tuple[Sequence[Session], str | None]:
    """Live sessions, whether or not the call may include them, and the next page's `after` if there may be one."""
    later = [Session.id > listing.after] if listing.after else []
    others = unended_sessions(tx, Session.id != call.caller.id, *later, limit=listing.limit)
    return others, others[-1].id if len(others) == listing.limit else None


def within_reach(tx: Tx, call: Call) -> list[Session]:
    """The other live sessions that the call could name."""
    return list(filter(call.judge(tx), unended_sessions(tx)))


def authorized_session(tx: Tx, call: Call, handle: str) -> Session:
    if not (session := find_session(tx, handle)):
        raise unknown_session_error(handle, within_reach(tx, call))
    if session.id == call.caller.id:
        raise HerdsmanError(Code.INVALID_ARGUMENT, "That session is you. Call list_sessions to see the others.")
    call.authorize(tx, session)
    return session


def unended_session(tx: Tx, call: Call, handle: str) -> Session:
    session = authorized_session(tx, call, handle)
    if session.lifecycle is Lifecycle.ENDED:
        raise ended_error(session, within_reach(tx, call))
    return session
