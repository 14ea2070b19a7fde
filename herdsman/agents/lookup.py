"""Finds the Agent that a call names, and puts the call to the policy."""

from pydantic import Field
from sqlalchemy import select

from herdsman.door.arguments import Word
from herdsman.door.call import Call
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.returns import AgentHandle
from herdsman.model.shapes import Shape
from herdsman.model.states import Lifecycle
from herdsman.sessions.lookup import find_session
from herdsman.sessions.ownership import agents_of
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx


class OnAgent(Shape):
    agent: Word = Field(description="Its label or its session ID")


def authorized_agent(tx: Tx, call: Call, handle: str) -> Session:
    """A label means the caller's Agent that has it now, else the last one that had it."""
    labelled = select(Session).where(Session.owner_id == call.caller.id, Session.label == handle)
    newest = labelled.order_by(Session.lifecycle == Lifecycle.ENDED, Session.id.desc()).limit(1)
    if not (agent := tx.scalar(newest) or find_session(tx, handle)):
        raise HerdsmanError(Code.NOT_FOUND, f"You have no Agent `{handle}`. {_at_work(tx, call)}")
    if agent.id == call.caller.id:
        raise HerdsmanError(Code.INVALID_ARGUMENT, f"That session is you. {_at_work(tx, call)}")
    call.authorize(tx, agent)
    return agent


def unfinished_agent(tx: Tx, call: Call, handle: str) -> Session:
    agent = authorized_agent(tx, call, handle)
    if agent.lifecycle is Lifecycle.ENDED:
        advice = f"To give it more to do, call continue_agent with the session {agent.id}."
        raise HerdsmanError(Code.OFFLINE, f"{agent.label} has ended. {advice} {_at_work(tx, call)}")
    return agent


def agent_handle(agent: Session) -> AgentHandle:
    assert agent.label
    return {"agent": agent.label, "session": agent.id}


def _at_work(tx: Tx, call: Call) -> str:
    return f"Your unfinished Agents: {listing(f'{each.label} ({each.id})' for each in agents_of(tx, call.caller))}."
