"""What other sessions are doing, and what they have said and run."""

from pydantic import Field

from herdsman.door.arguments import OnSession, Sought, Text, Word
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.door.talk import talk
from herdsman.model.messages import Delivery, Kind
from herdsman.model.returns import Matches, Noted, RecentCalls, Sessions
from herdsman.model.shapes import Shape
from herdsman.peers.lookup import Listing, authorized_session, page_of_others, unended_session
from herdsman.sessions import transcript
from herdsman.sessions.rows import session_row
from herdsman.sessions.search import Search
from herdsman.store.transaction import Tx

_MOST_ROWS = 1000
_MORE = "There are older lines too. To see them, name a `session` and raise `limit`."
_UNSEEN = "{name} is attached, so the hub sees nothing of what it says and runs."


class SearchOutput(Shape):
    text: Sought = Field(description="Literal, in any case")
    session: Word | None = Field(None, description="Only this one")
    limit: int = Field(50, ge=1, description="Lines")


class ReadActivity(OnSession):
    limit: int = Field(20, ge=1, description="Calls")


class LeaveNote(OnSession):
    note: Text


@tool(read_only=True)
async def list_sessions(call: Call, arguments: Listing) -> Sessions:
    """The other live sessions that you may see, with status and current tool. `hidden` counts the rest. Do not poll."""

    def look(tx: Tx) -> Sessions:
        others, after = page_of_others(tx, call, arguments)
        rows = [session_row(tx, session) for session in filter(call.judge(tx), others)]
        own = session_row(tx, call.still_here(tx))
        return {"self": own, "sessions": rows, "hidden": len(others) - len(rows), "after": after}

    return await call.transact(look)


@tool(read_only=True)
async def search_output(call: Call, arguments: SearchOutput) -> Matches:
    """The newest lines that hold a text, of other sessions' own words and tool titles. Messages are not searched."""
    only, handle = None, arguments.session
    if handle and (only := await call.transact(lambda tx: authorized_session(tx, call, handle))).attached:
        return {"matches": [], "hint": _UNSEEN.format(name=only.name)}
    search = Search(arguments.text, min(arguments.limit, _MOST_ROWS), only)
    while not search.is_done:
        await call.transact(lambda tx: search.step(tx, call.judge(tx)))
    found: Matches = {"matches": list(search.matches.values())}
    return {**found, "hint": _MORE} if search.left_some_out else found


@tool(read_only=True)
async def read_activity(call: Call, arguments: ReadActivity) -> RecentCalls:
    """The titles of another session's latest tool calls, oldest first."""

    def look(tx: Tx) -> RecentCalls:
        session = authorized_session(tx, call, arguments.session)
        if session.attached:
            return {"calls": [], "hint": _UNSEEN.format(name=session.name)}
        return {"calls": transcript.recent_calls(tx, session, min(arguments.limit, _MOST_ROWS))}

    return await call.transact(look)


@tool()
async def leave_note(call: Call, arguments: LeaveNote) -> Noted:
    """Put a short note on another session's row, in place of the last. Its person sees it, and it is not woken."""

    def leave(tx: Tx) -> Noted:
        session = unended_session(tx, call, arguments.session)
        sent = talk(tx, call, session, arguments.note, {}, kind=Kind.NOTE, delivery=Delivery.QUIET)
        return {**sent, "session": session.id}

    return await call.transact(leave)
