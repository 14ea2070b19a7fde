"""An Agent's question to its owner. It has no timeout, so one that is overlooked must come to light."""

from herdsman.delivery import mailbox
from herdsman.model.messages import StatusOutcome
from herdsman.model.states import MessageState
from herdsman.model.text import beginning
from herdsman.sessions.ownership import agents_of, owner_of
from herdsman.sessions.supervision import tell_of_stall, tell_supervisor
from herdsman.store.signals import Topic
from herdsman.store.tables import Message, Session
from herdsman.store.transaction import Tx

MOST_NUDGES = 2  # a reminder, and then a word to whoever is above the owner

_QUOTED_LENGTH = 2000


def question_of(tx: Tx, agent: Session) -> Message | None:
    return tx.get_one(Message, agent.question_id) if agent.question_id else None


def close(tx: Tx, agent: Session) -> None:
    """An owner that has not been handed the question yet no longer needs it."""
    if not (question := question_of(tx, agent)):
        return
    if question.state is MessageState.QUEUED and not question.in_flight:
        mailbox.settle(tx, question, MessageState.DROPPED)
    agent.question_id, agent.nudges = None, 0
    tx.wake(Topic.QUESTION, agent.id)


def nudge_if_overlooked(tx: Tx, owner: Session, last_words: str) -> None:
    """As an owner's turn ends. One that has another turn coming, or has put the question higher up, may yet answer."""
    asking = [agent for agent in agents_of(tx, owner) if agent.question_id and agent.nudges < MOST_NUDGES]
    if asking and not (owner.question_id or mailbox.has_work(tx, owner)):
        for agent in asking:
            nudge(tx, agent, last_words)


def nudge(tx: Tx, agent: Session, last_words: str = "") -> None:
    question = beginning(tx.get_one(Message, agent.question_id).text, _QUOTED_LENGTH)
    agent.nudges += 1
    if agent.nudges < MOST_NUDGES:
        advice = "It does nothing until you answer with reply_agent, or end it with stop_agent."
        reminder = f"The hub reminds you that {agent.label} still waits. {advice}\nIts question: {question}"
        tell_supervisor(tx, agent, StatusOutcome.STALLED, reminder)
        return
    cause = f"It was reminded, and still has not answered its Agent {agent.label}. Give it the answer to pass on."
    said = f"\nIts own last words: {beginning(last_words, _QUOTED_LENGTH)}" if last_words else ""
    tell_of_stall(tx, owner_of(tx, agent), f"{cause}\nThe question: {question}{said}")


def is_overlooked(agent: Session) -> bool:
    return agent.nudges >= MOST_NUDGES
