"""What a harness, `setup`, `check` or `teardown` runs with in a folder, on a session's behalf."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from herdsman.assignments.ports import port_variables
from herdsman.model.environment import with_added
from herdsman.model.roles import Role
from herdsman.process.child import Context
from herdsman.services import Services
from herdsman.store.tables import Session
from herdsman.workspace.confinement import Confinement, Job, confined, without_forge_login


async def command_context(services: Services, folder: Path, session: Session, mark: str) -> Context:
    return await _context(services, folder, session, mark, Job.BUILD)


async def harness_context(
    services: Services, session: Session, added: Mapping[str, str], state: Sequence[str]
) -> Context:
    """`state` is where the harness keeps its own."""
    job = Job.READ if session.role in (Role.CHIEF, Role.MANAGER) or session.is_reviewer else Job.COMMIT
    return await _context(services, session.folder, session, services.mark(session.id), job, added, state)


async def _context(
    services: Services,
    folder: Path,
    session: Session,
    mark: str,
    job: Job,
    added: Mapping[str, str] | None = None,
    state: Sequence[str] = (),
) -> Context:
    settings, inherited = services.rulebook(session.project).settings, services.environments.of(session)
    added = {**(added or {}), **await port_variables(services, folder)}
    if not settings.sandbox:
        return Context(with_added(inherited, added), mark)
    home = services.home
    own_files = [] if job is Job.BUILD else [home.launches / session.id]
    rules = Confinement(
        home,
        job,
        cache=home.caches / (session.project_id or "none"),
        writable=[*state, *settings.sandbox_writable],
        readable=[*own_files, *([session.project.root] if session.project else [])],
    )
    return await confined(Context(with_added(without_forge_login(inherited), added), mark), folder, rules)
