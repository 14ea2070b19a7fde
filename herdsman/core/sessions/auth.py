"""Says who is calling: finds a session by its token, and describes sessions and work to the policy.

The store keeps only a token's hash.
"""

import hashlib
import secrets

from sqlalchemy import bindparam, select

from herdsman.model.definitions import Definition
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.roles import Purpose
from herdsman.policy import requests
from herdsman.store.tables import Assignment, Session
from herdsman.store.transaction import Tx

_HOLDER = select(Session).where(Session.token_hash == bindparam("hash"))


def new_token() -> tuple[str, str]:
    """Return a token, and the hash to store of it."""
    return (token := secrets.token_hex(24)), hashed(token)


def holder_of(tx: Tx, token: str) -> Session | None:
    """The session that has this token, if any."""
    return tx.scalar(_HOLDER, {"hash": hashed(token)})


def still_holder(tx: Tx, session: Session) -> Session:
    """Fetch a session as it is now. Raises if the token that it came with is no longer its own."""
    current = tx.get_one(Session, session.id)
    if current.token_hash != session.token_hash:
        raise HerdsmanError(Code.OFFLINE, "Your session was stopped during this call. Make no more calls.")
    return current


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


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
        reviews=session.purpose is Purpose.REVIEWER,
    )


def work_subject(assignment: Assignment) -> requests.Work:
    return requests.Work(branch=assignment.branch, target=assignment.real_target, project=str(assignment.project.root))


def definition_subject(definition: Definition, caller: requests.Session) -> requests.Definition:
    return requests.Definition(definition=definition.name, project=caller.project)
