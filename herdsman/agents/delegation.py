"""Gives an Agent a task: a new one, or one that has finished."""

from typing import Annotated

from pydantic import AfterValidator, Field

from herdsman.agents.definitions import definitions_for, program_for
from herdsman.agents.lookup import agent_handle, authorized_agent
from herdsman.door.arguments import Files, Text, Word
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.names import check_name, first_free, name_from
from herdsman.model.returns import AgentHandle
from herdsman.model.roles import Role
from herdsman.model.shapes import Shape
from herdsman.model.states import Lifecycle
from herdsman.model.text import counted
from herdsman.sessions import lifecycle
from herdsman.sessions.ownership import agents_of, depth_of
from herdsman.settings.schema import Limits
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx


class DelegateAgent(Shape):
    definition: Word = Field(description="A name from list_agents, such as scout, researcher, implementer or reviewer")
    task: Text = Field(description="All that the Agent will know: purpose, files, limits, and what to report")
    label: Annotated[str, AfterValidator(check_name)] | None = Field(
        None, description="One word to call it by. Default: the definition's name"
    )
    files: Files


class ContinueAgent(Shape):
    session: Word = Field(description="The finished Agent's session ID, or its label")
    task: Text
    files: Files


@tool()
async def delegate_agent(call: Call, arguments: DelegateAgent) -> AgentHandle:
    """Start an Agent on one part of your work, in your own folder. Returns at once; its `result` comes as a message."""
    definition = (await definitions_for(call)).find(arguments.definition)
    program, limits = program_for(call, definition), call.rulebook.settings.limits
    files = await call.read_files(arguments.files)

    def admit(tx: Tx) -> AgentHandle:
        owner = call.authorize(tx, definition)
        label = _make_room(tx, owner, limits, arguments.label or name_from(definition.name))
        agent = Session(
            name=label,
            label=label,
            role=Role.AGENT,
            definition=definition,
            owner_id=owner.id,
            lead=owner.lead or owner,
            project=owner.project,
            folder=owner.folder,
            origin_id=owner.origin_id or owner.id,
            environment=owner.environment,
            harness=program.name,
            model=program.model,
        )
        call.send(tx, lifecycle.admit(tx, agent), Kind.TASK, arguments.task, files, gives_work=True)
        return agent_handle(agent)

    return await call.transact(admit)


@tool()
async def continue_agent(call: Call, arguments: ContinueAgent) -> AgentHandle:
    """Give an Agent that has ended a new task. It remembers its earlier work, and a new `result` follows."""
    definitions, limits = await definitions_for(call), call.rulebook.settings.limits
    files = await call.read_files(arguments.files)

    def readmit(tx: Tx) -> AgentHandle:
        agent = authorized_agent(tx, call, arguments.session)
        assert agent.definition, "the policy lets only an Agent through"
        if agent.lifecycle is not Lifecycle.ENDED:
            advice = "Wait for its result, or reach it with steer_agent or reply_agent."
            raise HerdsmanError(Code.CONFLICT, f"{agent.label} has not finished. {advice}")
        agent.definition = definitions.find(agent.definition.name)  # as it is now, in case it was narrowed
        agent.label = _make_room(tx, call.caller, limits, agent.label or agent.name)
        lifecycle.readmit(tx, agent, agent.label)
        call.send(tx, agent, Kind.TASK, arguments.task, files, gives_work=True)
        return agent_handle(agent)

    return await call.transact(readmit)


def _make_room(tx: Tx, owner: Session, limits: Limits, label: str) -> str:
    """Raise if the owner may have no further Agent. Else return a label that none of its others has."""
    if depth_of(tx, owner) >= limits.depth:
        message = f"Agents may stand {limits.depth} deep below a Lead (`limits.depth`). Do this part yourself."
        raise HerdsmanError(Code.LIMIT, message)
    taken = {agent.label for agent in agents_of(tx, owner)}
    if len(taken) >= limits.agents:
        cause = f"You may have {counted(limits.agents, 'unfinished Agent')} (`limits.agents`)."
        advice = "Wait for a result, or call stop_agent." if taken else "Do this part yourself."
        raise HerdsmanError(Code.LIMIT, f"{cause} {advice}")
    return first_free(label, taken.__contains__)
