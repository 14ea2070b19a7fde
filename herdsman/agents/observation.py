"""An owner's view of its Agents."""

from sqlalchemy import select

from herdsman.agents.lookup import OnAgent, agent_handle, authorized_agent
from herdsman.delivery import mailbox
from herdsman.door.arguments import NoArguments, OnPage
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.model.returns import DefinitionRow, OwnedAgent, OwnedAgents, TranscriptPage
from herdsman.model.states import Lifecycle
from herdsman.model.text import beginning
from herdsman.sessions import transcript
from herdsman.sessions.definitions import definitions_for
from herdsman.sessions.ownership import agents_of
from herdsman.sessions.questions import question_of
from herdsman.sessions.rows import session_row
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx

_MOST_FINISHED = 10
_DESCRIPTION_LENGTH = 400  # imported ones run to pages of examples


class ReadAgentTranscript(OnPage, OnAgent):
    pass


@tool(read_only=True)
async def list_agents(call: Call, arguments: NoArguments) -> OwnedAgents:
    """The definitions that you can delegate to, your unfinished Agents, and the last that finished.
    Never poll this: results come as messages."""
    definitions: list[DefinitionRow] = [
        {"name": definition.name, "description": beginning(definition.description, _DESCRIPTION_LENGTH)}
        for definition in (await definitions_for(call.services, call.caller)).usable.values()
        if call.foresee("delegate_agent", definition).allowed
    ]

    def look(tx: Tx) -> OwnedAgents:
        owner = call.authorize(tx)
        ended = select(Session).where(Session.owner_id == owner.id, Session.lifecycle == Lifecycle.ENDED)
        finished = tx.scalars(ended.order_by(Session.id.desc()).limit(_MOST_FINISHED))
        return {
            "agents": [session_row(tx, agent) for agent in agents_of(tx, owner)],
            "finished": [agent_handle(agent) for agent in finished],
            "definitions": definitions,
        }

    return await call.transact(look)


@tool(read_only=True)
async def inspect_agent(call: Call, arguments: OnAgent) -> OwnedAgent:
    """One of your Agents in full: status, usage, task, open question and result."""

    def look(tx: Tx) -> OwnedAgent:
        agent = authorized_agent(tx, call, arguments.agent)
        task, question = mailbox.last_task_of(tx, agent), question_of(tx, agent)
        assert task, "an Agent begins with one"
        return {
            **session_row(tx, agent),
            "task": task.text,
            "question": question.text if question else None,
            "result": mailbox.last_result_of(tx, agent, since=task),
        }

    return await call.transact(look)


@tool(read_only=True)
async def read_agent_transcript(call: Call, arguments: ReadAgentTranscript) -> TranscriptPage:
    """The newest page of what one of your Agents heard, said and ran."""

    def read(tx: Tx) -> TranscriptPage:
        agent = authorized_agent(tx, call, arguments.agent)
        return transcript.read_page(tx, agent, arguments.limit, arguments.before)

    return await call.transact(read)
