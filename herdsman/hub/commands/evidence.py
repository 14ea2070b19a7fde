"""Lists evidence and reads it, for the person, who may read all of it."""

from base64 import b64encode

from pydantic import PositiveInt
from sqlalchemy import func, select

from herdsman.hub.arguments import Word
from herdsman.hub.call import CommandContext
from herdsman.hub.declare import command
from herdsman.model.api.commands import EvidenceFile, EvidenceList
from herdsman.model.clock import iso
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.validation import StrictModel
from herdsman.store.tables import Evidence, Session
from herdsman.store.transaction import Tx


class ListEvidence(StrictModel):
    limit: PositiveInt = 100
    goal: Word | None = None  # only what the sessions of this goal have sent
    session: Word | None = None  # or this one, by its ID


class GetEvidence(StrictModel):
    ref: Word


@command(action="messages")
async def list_evidence(call: CommandContext, arguments: ListEvidence) -> EvidenceList:
    """List the newest evidence, oldest first."""
    columns = select(Evidence.id, Evidence.name, func.length(Evidence.content), Evidence.created, Session.name)
    newest = columns.outerjoin(Session, Session.id == Evidence.author_id).order_by(Evidence.id.desc())
    if arguments.goal or arguments.session:
        newest = newest.where(Session.goal_id == arguments.goal if arguments.goal else Session.id == arguments.session)
    found = await call.services.store.run(lambda tx: tx.execute(newest.limit(arguments.limit)).all())
    return {
        "evidence": [
            {"ref": ref, "name": name, "size": size, "time": iso(created), "author": author}
            for ref, name, size, created, author in reversed(found)
        ]
    }


@command(action="messages")
async def get_evidence(call: CommandContext, arguments: GetEvidence) -> EvidenceFile:
    """Return all the bytes of one piece of evidence."""

    def read(tx: Tx) -> Evidence:
        if not (found := tx.get(Evidence, arguments.ref)):
            message = f"There is no evidence `{arguments.ref}`. `herdsman evidence` lists what there is."
            raise HerdsmanError(Code.NOT_FOUND, message)
        return found

    found = await call.services.store.run(read)
    return {"name": found.name, "base64": b64encode(found.content).decode()}
