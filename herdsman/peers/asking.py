"""The calls that wait for another session: for its answer, or for its compaction."""

from pydantic import Field

from herdsman.door.arguments import OnSession, Text
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.returns import Compacted, PeersAnswer
from herdsman.peers.lookup import unended_session
from herdsman.sessions import reception, requests
from herdsman.sessions.request_waits import wait_until_over
from herdsman.store.tables import Message
from herdsman.store.transaction import Tx


class PromptPeer(OnSession):
    prompt: Text


class CompactSession(OnSession):
    instructions: str = Field("", description="What the summary must keep")


@tool()
async def prompt_peer(call: Call, arguments: PromptPeer) -> PeersAnswer:
    """Ask an idle peer, and wait up to 30 minutes for its answer. Use message_peer for one that is at work."""
    return {"answer": await _ask(call, arguments.session, Kind.PROMPT, arguments.prompt)}


@tool()
async def compact_session(call: Call, arguments: CompactSession) -> Compacted:
    """Have an idle peer, direct report or Agent of yours summarize its conversation, to free its context."""
    await _ask(call, arguments.session, Kind.COMPACTION, arguments.instructions)
    return {"status": "compacted"}


async def _ask(call: Call, handle: str, kind: Kind, text: str) -> str:
    def make(tx: Tx) -> Message:
        session, caller = unended_session(tx, call, handle), call.still_here(tx)
        if reception.needs_consent(caller, session, call.settings_of(session.project)):
            cause = f"{session.name} holds what peers send it for the person, who may be away"
            raise HerdsmanError(Code.REFUSED, f"{cause}. Only message_peer can wait for them.")
        reception.invite_answer(caller, session)
        call.inbox.await_answer(request := requests.make(tx, session, kind, text, caller))
        return request

    request, store = await call.transact(make), call.services.store
    try:
        request = await wait_until_over(call.services, request)
    except HerdsmanError:  # of the wait alone, so the answer is still to come
        await store.run(requests.let_go, request.id, answered=False)
        raise
    return await store.run(requests.answer_to, request)
