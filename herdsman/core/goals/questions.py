"""The questions that a Manager or a Chief puts to the person. Each is an approval, so it outlives its asker."""

from collections.abc import Sequence

from herdsman.core import approvals, goal_state
from herdsman.core.messaging import mailbox
from herdsman.core.sessions import budgets, lifecycle
from herdsman.core.sessions.queries import unended_sessions
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.roles import Role
from herdsman.model.states import ApprovalKind, ApprovalState, GoalState, Lifecycle
from herdsman.model.text import one_line, quoted
from herdsman.store.tables import Approval, Goal, Project, Session
from herdsman.store.transaction import Tx

_MOST_OPEN = 50  # of one session
_OPTION_LENGTH = 300


def ask_person(tx: Tx, asker: Session, question: str, options: Sequence[str], goal: Goal | None) -> Approval:
    """Store a question. Asking an open one again gives the same request."""
    listed = (f"{number}. {one_line(option, _OPTION_LENGTH)}" for number, option in enumerate(options, 1))
    summary, goal_id = "\n".join([question, *listed]), goal.id if goal else None
    of_the_project = Approval.session.has(Session.project_id.is_not_distinct_from(asker.project_id))
    earlier = approvals.pending(tx, Approval.kind == ApprovalKind.QUESTION, of_the_project)
    if same := next((each for each in earlier if (each.summary, each.goal_id) == (summary, goal_id)), None):
        return same
    if len(earlier) >= _MOST_OPEN:
        raise HerdsmanError(
            Code.LIMIT, f"{_MOST_OPEN} questions wait already. Decide this yourself, or give its goal up."
        )
    approval = approvals.ask(tx, ApprovalKind.QUESTION, asker, summary, goal_id=goal_id)
    approval.facts = {"options": list(options)}
    return approval


def on_question_decided(tx: Tx, approval: Approval) -> None:
    """Send the answer, or the refusal to give one, to whoever now holds the asker's role."""
    if approval.state is ApprovalState.APPROVED:
        answer = approval.reason or ""
    else:
        answer = f"I will not answer that. {approval.reason or 'Do without it, or give up.'}"
    if goal := approval.goal_id and tx.get_one(Goal, approval.goal_id):
        goal_state.start_afresh(goal)
        if goal.state is GoalState.STUCK and goal_state.branch_of(tx, goal) and not budgets.goal_overrun(tx, goal):
            goal_state.move(tx, goal, GoalState.RUNNING)
    receiver = _receiver(tx, approval, goal or None)
    if reader := mailbox.reader_of(tx, receiver):
        lifecycle.resume(tx, reader)
    text = f"{answer}\n\nYou had asked:\n{quoted(approval.summary)}"
    mailbox.send(
        tx, receiver, Kind.OPERATOR, text, gives_work=True, attributes={"about": approval.id}, goal_id=approval.goal_id
    )


def _receiver(tx: Tx, approval: Approval, goal: Goal | None) -> mailbox.Mailbox:
    asker = approval.session
    if asker.role is not Role.CHIEF and (project_id := goal.project_id if goal else asker.project_id):
        return tx.get_one(Project, project_id)
    if asker.lifecycle is not Lifecycle.ENDED:
        return asker
    if chiefs := unended_sessions(tx, Session.role == Role.CHIEF):
        return chiefs[0]
    if approval.state is ApprovalState.APPROVED:
        message = f"The Chief that asked has ended. Start another with `herdsman start chief`, or deny {approval.id}."
        raise HerdsmanError(Code.OFFLINE, message)
    return asker
