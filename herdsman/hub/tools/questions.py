"""The tool with which an Agent asks its owner a question."""

from pydantic import Field

from herdsman.core.sessions import run_state
from herdsman.core.sessions.hierarchy import handle_of, owner_of
from herdsman.core.sessions.queries import open_turn
from herdsman.hub.arguments import Files, Text
from herdsman.hub.call import ToolContext
from herdsman.hub.declare import tool
from herdsman.model.api.tools import Asked
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.states import TurnEnding
from herdsman.model.validation import StrictModel
from herdsman.store.signals import Topic
from herdsman.store.transaction import Tx


class AskOwner(StrictModel):
    question: Text = Field(description="With the options that you see, and the one that you would take")
    files: Files


@tool(model_only=True)
async def ask_owner(call: ToolContext, arguments: AskOwner) -> Asked:
    """Ask your owner something that you cannot go on without. Then end your turn at once: the `reply` wakes you."""
    files = await call.read_files(arguments.files)

    def ask(tx: Tx) -> Asked:
        agent = call.authorize(tx)
        if agent.question_id:
            raise HerdsmanError(Code.CONFLICT, "You have a question open already. Wait for its reply.")
        owner, handle = owner_of(tx, agent), handle_of(agent)
        sent = call.send(tx, owner, Kind.QUESTION, arguments.question, files, gives_work=False, **handle)
        agent.question_id = sent["id"]
        tx.wake(Topic.QUESTION, agent.id)
        if open_turn(tx, agent):
            run_state.require_turn_end(agent, TurnEnding.ASKED)
        return {"status": "asked", "hint": "End your turn now. The reply starts your next one."}

    return await call.transact(ask)
