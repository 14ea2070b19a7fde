"""The terms on which a harness, `setup`, `check` or `teardown` runs in a folder, on a session's behalf."""

from collections.abc import Sequence

from herdsman.assignments.ports import port_variables
from herdsman.model.roles import Role
from herdsman.services import Services
from herdsman.store.tables import Session
from herdsman.workspace.confinement import Confinement, Job
from herdsman.workspace.port import Terms, Workspace


async def command_terms(services: Services, workspace: Workspace, session: Session, name: str) -> Terms:
    return await _terms(services, workspace, session, name, Job.BUILD)


async def harness_terms(services: Services, session: Session, state: Sequence[str]) -> Terms:
    """`state` is where the harness keeps its own."""
    job = Job.READ if session.role in (Role.CHIEF, Role.MANAGER) or session.is_reviewer else Job.COMMIT
    return await _terms(services, services.workspace(session), session, session.id, job, state)


async def _terms(
    services: Services, workspace: Workspace, session: Session, name: str, job: Job, state: Sequence[str] = ()
) -> Terms:
    settings = services.rulebook(session.project).settings
    confinement = Confinement(job, session.project_id or "none", [*state, *settings.sandbox_writable])
    return Terms(
        name,
        inherited={} if workspace.machine else services.environments.of(session),  # it holds the person's secrets
        added=await port_variables(services, workspace),
        confinement=confinement if settings.sandbox else None,
    )
