"""Sessions and their work, as the policy sees them."""

from herdsman.policy import questions
from herdsman.store.tables import Assignment, Session


def session_subject(session: Session) -> questions.Session:
    return questions.Session(
        name=session.name,
        role=session.role,
        project=str(session.project.root) if session.project else "",
        assigned=session.assignment is not None,
        attached=session.attached,
    )


def work_subject(assignment: Assignment) -> questions.Work:
    return questions.Work(branch=assignment.branch, target=assignment.target, project=str(assignment.project.root))
