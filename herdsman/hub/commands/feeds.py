"""The long polls of `top`, `log`, `chat` and the web view. Each answers once there is news, and keeps no state."""

from collections.abc import Callable

import anyio
from pydantic import Field, NonNegativeFloat
from sqlalchemy import select

from herdsman.core.attention import needing_attention
from herdsman.core.goal_state import IS_UNFINISHED
from herdsman.core.goals.rows import goal_rows
from herdsman.core.integration.queries import IS_OPEN, merge_row, newest_requests
from herdsman.core.messaging import mailbox
from herdsman.core.services import Services
from herdsman.core.sessions.queries import unended_sessions
from herdsman.core.sessions.status import BlockedOn, blocked_on, session_row
from herdsman.core.sessions.transcript import read_slice
from herdsman.core.work.queries import live_assignments
from herdsman.core.work.status import assignment_row
from herdsman.hub.arguments import ENTRY_ID
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.resolve import NamedSession, session_named
from herdsman.hub.declare import command
from herdsman.model.api.commands import Board, Cursor, TranscriptChunk
from herdsman.model.fixed_limits import PAGE_ENTRIES
from herdsman.model.states import Lifecycle
from herdsman.model.text import truncate
from herdsman.model.validation import StrictModel
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Assignment, Goal, Session
from herdsman.store.transaction import Tx

_PAST_MERGES = 20
_TASK_LENGTH = 2000


class Watch(StrictModel):
    cursor: str = Field("", max_length=40)  # of the last answer
    timeout: NonNegativeFloat = 0


class Transcript(NamedSession, Watch):
    since: str | None = Field(None, pattern=ENTRY_ID)  # default: the newest entries
    limit: int = Field(PAGE_ENTRIES, ge=1, le=PAGE_ENTRIES)


@command(action="status")
async def watch(call: CommandContext, arguments: Watch) -> Board:
    """Return the rows that have changed since `cursor`, after waiting up to `timeout` seconds for a change."""
    changed, cursor = await _next_changes(call.services, arguments, bool)
    whole = EVERYONE in changed

    def look(tx: Tx) -> Board:
        sessions = unended_sessions(tx, *[] if whole else [Session.id.in_(changed)])
        works = live_assignments(tx, *[] if whole else [Assignment.id.in_(changed) | Assignment.lead_id.in_(changed)])
        requests = [*reversed(newest_requests(tx, IS_OPEN)), *newest_requests(tx, ~IS_OPEN, limit=_PAST_MERGES)]
        return {
            "cursor": cursor,
            "whole": whole,
            "changed": sorted(changed),
            "sessions": {session.id: session_row(tx, session) for session in sessions},
            "assignments": {
                work.id: {**assignment_row(tx, work), "task": truncate(work.task, _TASK_LENGTH)} for work in works
            },
            "concerns": needing_attention(tx).items,
            "goals": [
                {**row, "text": truncate(row["text"], _TASK_LENGTH)}
                for row in goal_rows(tx, tx.scalars(select(Goal).where(IS_UNFINISHED, Goal.in_backlog)))
            ],
            "merges": list(map(merge_row, requests)),
        }

    return await call.services.store.run(look)


@command(action="status")
async def next_change(call: CommandContext, arguments: Watch) -> Cursor:
    """Wait up to `timeout` seconds until anything has changed since `cursor`, and return only the next cursor."""
    _, cursor = await _next_changes(call.services, arguments, bool)
    return {"cursor": cursor}


@command(action="status")
async def transcript(call: CommandContext, arguments: Transcript) -> TranscriptChunk:
    """Return a session's transcript from `since` on, after waiting up to `timeout` seconds for a change."""
    session_id = (await session_named(call, arguments.session)).id
    _, cursor = await _next_changes(call.services, arguments, lambda changed: bool(changed & {session_id, EVERYONE}))

    def look(tx: Tx) -> TranscriptChunk:
        session = tx.get_one(Session, session_id)
        items, since, more = read_slice(tx, session, arguments.since, arguments.limit)
        return {
            "cursor": "" if more else cursor,
            "session": session_row(tx, session),
            "passages": items,
            "since": since,
            "more": more,
            "at_work": _is_at_work(tx, session),
            "concerns": [item for item in needing_attention(tx).items if item["session"] == session_id],
        }

    return await call.services.store.run(look)


async def _next_changes(
    services: Services, watch: Watch, is_relevant: Callable[[set[str]], bool]
) -> tuple[set[str], str]:
    """Wait for a relevant change. Return the IDs that have changed, and the next cursor.

    A change between this and the caller's read is sent twice, and so never missed.
    """
    changes = services.store.changes
    with anyio.move_on_after(watch.timeout):
        while not is_relevant(changes.since(watch.cursor)):
            services.check_not_stopping()
            await services.store.signals.next(Topic.VIEW, EVERYONE)
    return changes.since(watch.cursor), changes.cursor


def _is_at_work(tx: Tx, session: Session) -> bool:
    """Whether a session has work that it will get on with unaided."""
    is_run = session.lifecycle is Lifecycle.LIVE and not session.attached
    return is_run and mailbox.has_work(tx, session) and blocked_on(tx, session) in (None, BlockedOn.SLOT)
