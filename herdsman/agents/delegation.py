"""Gives an Agent a task: a new one, or one that has finished."""

from typing import Annotated

from pydantic import AfterValidator, Field

from herdsman.agents.lookup import agent_handle, authorized_agent
from herdsman.door.arguments import Files, Text, Word
from herdsman.door.call import Call, PolicyDenialError
from herdsman.door.declarations import tool
from herdsman.model.definitions import Definition
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.names import check_name, first_free, name_from
from herdsman.model.returns import AgentHandle
from herdsman.model.roles import Role
from herdsman.model.shapes import Shape
from herdsman.model.states import Lifecycle
from herdsman.model.text import counted
from herdsman.sessions import budgets, lifecycle, suspension
from herdsman.sessions.definitions import definitions_for, program_for
from herdsman.sessions.ownership import agents_of, owners_above
from herdsman.sessions.restarts import check_restarts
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
    """Start an Agent on one part of your work; list_agents shows the kinds. That pays for a wide search, a second
    opinion or parts that can run side by side, and not for a few steps. It works in your folder, so give two of them
    different files, and keep off those yourself. Returns at once; its `result` comes as a message."""
    definition = (await definitions_for(call.services, call.caller)).find(arguments.definition)
    files = await call.read_files(arguments.files)

    def admit(tx: Tx) -> AgentHandle:
        owner = call.authorize(tx, definition)
        agent = Session(
            role=Role.AGENT,
            owner_id=owner.id,
            lead=owner.lead or owner,
            project=owner.project,
            folder=owner.folder,
            machine=owner.machine,
            origin_id=owner.origin_id or owner.id,
            environment=owner.environment,
        )
        _fit_out(tx, call, agent, definition, arguments.label or name_from(definition.name))
        call.send(tx, lifecycle.admit(tx, agent), Kind.TASK, arguments.task, files, gives_work=True)
        return agent_handle(agent)

    return await call.transact(admit)


@tool()
async def continue_agent(call: Call, arguments: ContinueAgent) -> AgentHandle:
    """Give an Agent that has ended a new task. It remembers its earlier work, and a new `result` follows."""
    definitions, files = await definitions_for(call.services, call.caller), await call.read_files(arguments.files)

    def readmit(tx: Tx) -> AgentHandle:
        agent = authorized_agent(tx, call, arguments.session)
        assert agent.definition, "the policy lets only an Agent through"
        if agent.lifecycle is not Lifecycle.ENDED:
            advice = "Wait for its result, or reach it with steer_agent or reply_agent."
            raise HerdsmanError(Code.CONFLICT, f"{agent.label} has not finished. {advice}")
        check_restarts(tx, call.rulebook.settings.limits, Session.id == agent.id)
        definition = definitions.find(agent.definition.name)
        if not (verdict := call.foresee("delegate_agent", definition)).allowed:
            raise PolicyDenialError(call.tool, verdict)
        _fit_out(tx, call, agent, definition, agent_handle(agent)["agent"])
        lifecycle.readmit(tx, agent)
        call.send(tx, agent, Kind.TASK, arguments.task, files, gives_work=True)
        return agent_handle(agent)

    return await call.transact(readmit)


def _fit_out(tx: Tx, call: Call, agent: Session, definition: Definition, label: str) -> None:
    """By the definition and the settings as they are now, which may have narrowed it or cured its failure."""
    settings = call.rulebook.settings
    program, limits = program_for(call.services, call.caller, settings, definition), settings.limits
    check_restarts(tx, limits, Session.owner_id == agent.owner_id, Session.harness == program.name)
    agent.name = agent.label = _make_room(tx, call.caller, limits, label)
    agent.definition = definition
    lifecycle.ask_for_program(agent, program.name, program.model)


def _make_room(tx: Tx, owner: Session, limits: Limits, label: str) -> str:
    """Raise if the owner may have no further Agent. Else return a label that none of its others has."""
    suspension.check_not_suspended(tx, owner.project)
    budgets.refuse(budgets.overrun(tx, owner, limits))
    if len(owners_above(tx, owner)) >= limits.depth:
        message = f"Agents may stand {limits.depth} deep below a Lead (`limits.depth`). Do this part yourself."
        raise HerdsmanError(Code.LIMIT, message)
    taken = {agent.label for agent in agents_of(tx, owner)}
    if len(taken) >= limits.agents:
        cause = f"You may have {counted(limits.agents, 'unfinished Agent')} (`limits.agents`)."
        advice = "Wait for a result, or call stop_agent." if taken else "Do this part yourself."
        raise HerdsmanError(Code.LIMIT, f"{cause} {advice}")
    return first_free(label, taken.__contains__)
