"""Trims transcripts, events and checks' logs past `hub.retention_days`. Messages and other evidence always stay."""

from sqlalchemy import delete, select, update

from herdsman.core.messaging.evidence import CHECK_LOG, CI_LOG
from herdsman.core.services import Services
from herdsman.core.sessions import transcript
from herdsman.core.sessions.queries import unended_sessions
from herdsman.core.sessions.transcript import RECAP_ENTRIES
from herdsman.core.workers import Worker
from herdsman.model.clock import now
from herdsman.model.messages import Kind
from herdsman.store.signals import EVERYONE
from herdsman.store.tables import Enclosure, Event, Evidence, Integration, Message, Session, TranscriptEntry
from herdsman.store.transaction import Tx

_DAY_SECONDS = 86_400
_AGAIN_SECONDS = 3600
_ROWS_AT_ONCE = 500  # every other transaction waits meanwhile
_LOGS_AT_ONCE = 5
_EXPIRED = b"This log was older than `hub.retention_days`, and has been deleted."


async def _step(services: Services, _: str) -> float:
    if days := (await services.config.last_valid(None)).hub.retention_days:
        cutoff = now() - days * _DAY_SECONDS
        for trim in (_trim_events, _trim_check_outputs, _trim_log_evidence):
            while await services.store.run(trim, cutoff):
                pass
        last: str | None = "l0"
        while last:
            last = await services.store.run(_trim_transcripts, last, cutoff)
    return _AGAIN_SECONDS


def _trim_events(tx: Tx, cutoff: float) -> bool:
    """Delete the oldest expired events, and return whether there may be more.

    Rows are in the order of their age, so this needs no index.
    """
    oldest = tx.execute(select(Event.seq, Event.created).order_by(Event.seq).limit(_ROWS_AT_ONCE))
    expired = [seq for seq, created in oldest if created < cutoff]
    tx.execute(delete(Event).where(Event.seq.in_(expired)))
    return bool(expired)


def _trim_check_outputs(tx: Tx, cutoff: float) -> bool:
    """Delete some of the outputs that expired requests have stored, and return whether there may be more."""
    stored = select(Integration.id, Integration.created).where(
        Integration.outcome.is_not(None), Integration.output != ""
    )
    oldest = tx.execute(stored.order_by(Integration.id).limit(_LOGS_AT_ONCE))
    expired = [request_id for request_id, created in oldest if created < cutoff]
    tx.execute(update(Integration).where(Integration.id.in_(expired)).values(output=""))
    return bool(expired)


def _trim_log_evidence(tx: Tx, cutoff: float) -> bool:
    """Empty the oldest expired logs, and return whether there may be more. The rows stay, as others hold their refs."""
    is_log = Evidence.author_id.is_(None) & (Evidence.name.startswith(CHECK_LOG) | Evidence.name.startswith(CI_LOG))
    attached = (
        select(Enclosure).join(Message).where(Enclosure.evidence_id == Evidence.id, Message.kind == Kind.OPERATOR)
    )
    stored = select(Evidence.id, Evidence.created).where(is_log, ~attached.exists(), Evidence.content != _EXPIRED)
    oldest = tx.execute(stored.order_by(Evidence.id).limit(_LOGS_AT_ONCE))
    expired = [ref for ref, created in oldest if created < cutoff]
    tx.execute(update(Evidence).where(Evidence.id.in_(expired)).values(content=_EXPIRED))
    return bool(expired)


def _trim_transcripts(tx: Tx, after: str, cutoff: float) -> str | None:
    """Delete a page of expired entries, but for those that a recap would need. Return the ID to go on from."""
    entries = select(TranscriptEntry).where(TranscriptEntry.id > after).order_by(TranscriptEntry.id)
    expired = [entry for entry in tx.scalars(entries.limit(_ROWS_AT_ONCE)) if entry.created < cutoff]
    live = unended_sessions(tx, Session.id.in_({entry.session_id for entry in expired}))
    spared = {entry.id for session in live for entry in transcript.latest(tx, session, RECAP_ENTRIES)}
    tx.execute(delete(TranscriptEntry).where(TranscriptEntry.id.in_({entry.id for entry in expired} - spared)))
    return expired[-1].id if expired else None


RETENTION_WORKER = Worker("retention", "scope", (), lambda _: [EVERYONE], _step)
