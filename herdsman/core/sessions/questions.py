"""An Agent's question to its owner.

It has no timeout. An owner that overlooks it is reminded once, and then those above the owner are told.
"""

from collections.abc import Iterable

from sqlalchemy import select

from herdsman.core.messaging import mailbox
from herdsman.core.services import Services
from herdsman.core.sessions.hierarchy import (
    agents_of,
    owner_of,
    owners_above,
    tell_of_stall,
    tell_supervisor,
)
from herdsman.core.workers import Worker
from herdsman.model.clock import now
from herdsman.model.messages import Kind, StatusOutcome
from herdsman.model.states import MessageState
from herdsman.model.text import truncate
from herdsman.settings.schema import Limits
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Message, Session
from herdsman.store.transaction import Tx

_MOST_NUDGES = 2  # a reminder, and then a word to whoever is above the owner
_QUOTED_LENGTH = 2000
_REMINDER = (
    "The hub reminds you that {agent} does nothing until you call reply_agent or stop_agent. If you have passed its "
    "question on and wait for the answer, leave it so, and end your turn.\nIts question: {question}"
)


def question_of(tx: Tx, agent: Session) -> Message | None:
    return tx.get_one(Message, agent.question_id) if agent.question_id else None


def is_asking(tx: Tx, session: Session) -> bool:
    """Whether a session is an Agent whose question is open, or that has yet to be handed the reply."""
    if session.question_id:
        return True
    return session.is_agent and any(
        each.kind is Kind.REPLY and each.gives_work for each in mailbox.waiting(tx, session)
    )


def close(tx: Tx, agent: Session) -> None:
    """Close an Agent's question, and drop it and its reminder if the owner has not been handed them yet."""
    if not agent.question_id:
        return
    for message in mailbox.waiting(tx, owner_of(tx, agent)):
        if message.sender_id == agent.id and message.kind in (Kind.QUESTION, Kind.SESSION_STATUS):
            mailbox.settle(tx, message, MessageState.DROPPED)
    agent.question_id, agent.nudges = None, 0
    tx.wake(Topic.QUESTION, agent.id)


def nudge_if_overlooked(tx: Tx, owner: Session, last_words: str) -> None:
    """Bring up the questions that an owner has left open as its turn ends."""
    for agent in _left_asking(tx, owner):
        nudge(tx, agent, last_words)


def leave_to_person(tx: Tx, owner: Session) -> None:
    """Show the person the questions that an interrupted owner has left open. A reminder would set it going again."""
    for agent in _left_asking(tx, owner):
        agent.nudges = _MOST_NUDGES


def _left_asking(tx: Tx, owner: Session) -> list[Session]:
    """The Agents that wait for an owner's reply, unless it has another turn coming or has asked higher up."""
    asking = [agent for agent in agents_of(tx, owner) if agent.question_id and not is_overlooked(agent)]
    return asking if asking and not (owner.question_id or mailbox.has_work(tx, owner)) else []


def nudge(tx: Tx, agent: Session, last_words: str = "") -> None:
    """Remind an Agent's owner of its question. The second time, tell those above the owner and the person."""
    question = truncate(tx.get_one(Message, agent.question_id).text, _QUOTED_LENGTH)
    agent.nudges += 1
    if not is_overlooked(agent):
        reminder = _REMINDER.format(agent=agent.label, question=question)
        tell_supervisor(tx, agent, StatusOutcome.STALLED, reminder)
        return
    tx.wake(Topic.ATTENTION, EVERYONE)
    owner = owner_of(tx, agent)
    cause = f"{owner.name} has not answered its Agent {agent.label}, which asks: {question}"
    said = f"\nThe last words of {owner.name}: {truncate(last_words, _QUOTED_LENGTH)}" if last_words else ""
    # All the way up, as each owner between may overlook it too, and none sends a result meanwhile.
    for waiting in (owner, *owners_above(tx, owner)):
        tell_of_stall(tx, waiting, f"{cause}{said}\nUnless you have already, give {waiting.name} the answer.")


def is_overlooked(agent: Session) -> bool:
    return agent.nudges >= _MOST_NUDGES


async def _step(services: Services, agent_id: str) -> float | None:
    """Keep time for a question to an attached owner, which has no turns whose end would bring it up."""
    agent = await services.store.run(Tx.get_one, Session, agent_id)
    patience = (await services.config.last_valid(agent.project)).limits.stall_after
    # 0 is for long, quiet builds, and no reason to let a question wait unseen.
    return await services.store.run(_nudge_when_due, agent_id, patience or Limits().stall_after)


def _nudge_when_due(tx: Tx, agent_id: str, patience: float) -> float | None:
    agent = tx.get_one(Session, agent_id)
    question = question_of(tx, agent)
    if not question or is_overlooked(agent) or not owner_of(tx, agent).attached:
        return None
    if (left := question.created + patience * (agent.nudges + 1) - now()) > 0:
        return left
    nudge(tx, agent)
    return patience


def _unfinished(tx: Tx) -> Iterable[str]:
    return tx.scalars(select(Session.id).where(Session.question_id.is_not(None)))


QUESTION_WORKER = Worker("question", "session", (Topic.QUESTION,), _unfinished, _step)
