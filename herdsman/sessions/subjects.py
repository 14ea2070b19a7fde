"""Sessions and their work, as the policy sees them."""

from herdsman.model.definitions import Definition
from herdsman.policy import questions
from herdsman.store.tables import Assignment, Session


def session_subject(session: Session) -> questions.Session:
    return questions.Session(
        id=session.id,
        name=session.name,
        role=session.role,
        project=str(session.project.root) if session.project else "",
        assigned=session.assignment is not None,
        attached=session.attached,
        owner=session.owner_id or "",
        definition=session.definition.name if session.definition else "",
        agents=session.definition.agents if session.definition else (),
    )


def work_subject(assignment: Assignment) -> questions.Work:
    return questions.Work(branch=assignment.branch, target=assignment.target, project=str(assignment.project.root))


def definition_subject(definition: Definition, caller: questions.Session) -> questions.Definition:
    return questions.Definition(name=definition.name, project=caller.project)
