"""How long the flags of `herdsman run` hold."""

from herdsman.integration.rows import IS_OPEN, newest_requests
from herdsman.settings.options import RunOptions
from herdsman.store.tables import Assignment, Project
from herdsman.store.transaction import Tx


def lapse(tx: Tx, project: Project) -> None:
    """For a new goal or a new Manager. A merge that has been asked for must not lose its check."""
    if project.options:
        asked = newest_requests(tx, IS_OPEN, Assignment.project_id == project.id, limit=1)
        project.options = {name: value for name, value in project.options.items() if asked and name == "check"}


def renew(project: Project, given: RunOptions) -> RunOptions:
    harness, model = RunOptions(**project.options).program(given.harness, given.model)
    merged = project.options | given.model_dump(exclude_none=True) | {"harness": harness, "model": model}
    project.options = (options := RunOptions.model_validate(merged)).model_dump(exclude_none=True)
    return options
