"""The remotes of work that goes by a pull request."""

from collections.abc import Mapping

from herdsman.delivery.mailbox import manager_of
from herdsman.git.command import GitError
from herdsman.git.remote import Remote
from herdsman.model.errors import Code, HerdsmanError
from herdsman.services import Services
from herdsman.store.tables import Assignment, Session
from herdsman.store.transaction import Tx


async def credentials_for(services: Services, assignment: Assignment) -> Mapping[str, str]:
    """The environment that Git and `gh` run with: that of the project's present Manager, as it is the freshest."""

    def manager(tx: Tx) -> Session:
        return manager_of(tx, assignment.project) or tx.get_one(Session, assignment.delegator_id)

    return services.environments.of(await services.store.run(manager))


async def fetch_target(services: Services, assignment: Assignment) -> None:
    if assignment.remote:
        environment = await credentials_for(services, assignment)
        await fetch(services.repository(assignment.project).remote(assignment.remote, environment), assignment.target)


async def fetch(remote: Remote, target: str) -> None:
    await remote.check_exists()  # or Git would take an unknown name for a path
    try:
        await remote.fetch(target)
    except GitError as error:
        if "couldn't find remote ref" in error.message:
            message = f"{remote.name} has no branch {target} to open pull requests into."
            raise HerdsmanError(Code.NOT_FOUND, f"{message} Push it, or set `target` under [integration].") from error
        cure = f"It must work with no prompt: try `git fetch {remote.name}`."
        raise GitError(f"{target} could not be fetched from {remote.name}. {cure} {error.message}") from error
