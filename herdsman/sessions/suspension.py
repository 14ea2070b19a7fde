"""What `herdsman pause` does to a project, or to everything. No lifecycle changes, so all then goes on as it was."""

from sqlalchemy import exists, select

from herdsman.model.errors import Code, HerdsmanError
from herdsman.store.tables import HubSuspension, Project
from herdsman.store.transaction import Tx


def is_suspended(tx: Tx, project: Project | None) -> bool:
    return project.suspended if project else bool(tx.scalar(select(exists().select_from(HubSuspension))))


def reason(project: Project | None) -> str:
    return f"The person has paused the work, until `herdsman resume{'' if project else ' --all'}`."


def check_not_suspended(tx: Tx, project: Project | None) -> None:
    if is_suspended(tx, project):
        raise HerdsmanError(Code.CONFLICT, reason(project))


def set_for_the_hub(tx: Tx, *, suspended: bool) -> None:
    if earlier := tx.scalar(select(HubSuspension)):
        tx.delete(earlier)
    if suspended:
        tx.insert(HubSuspension())
