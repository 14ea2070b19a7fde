"""Sessions and their work, as the policy sees them."""

from herdsman.model.definitions import Definition
from herdsman.policy import requests
from herdsman.store.tables import Assignment, Session


def session_subject(session: Session) -> requests.Session:
    return requests.Session(
        id=session.id,
        name=session.name,
        role=session.role,
        project=str(session.project.root) if session.project else "",
        works_on=session.branch or "",
        assigned=session.assignment is not None,
        attached=session.attached,
        owner=session.owner_id or "",
        definition=session.definition.name if session.definition else "",
        delegates_to=session.definition.agents if session.definition else (),
        reviews=session.is_reviewer,
    )


def work_subject(assignment: Assignment) -> requests.Work:
    return requests.Work(branch=assignment.branch, target=assignment.target, project=str(assignment.project.root))


def definition_subject(definition: Definition, caller: requests.Session) -> requests.Definition:
    return requests.Definition(definition=definition.name, project=caller.project)
