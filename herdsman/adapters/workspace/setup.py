"""Makes a worktree fit to work in, and undoes that before it goes."""

from pathlib import Path

from herdsman.adapters.process.child import Finished
from herdsman.adapters.workspace.interface import RunEnvironment, Workspace
from herdsman.settings.schema import WorktreeSettings


async def prepare(
    workspace: Workspace, primary: Path, settings: WorktreeSettings, terms: RunEnvironment, *, overwrite: bool = False
) -> Finished:
    await workspace.copy_in(primary, settings.copy_, overwrite=overwrite)
    return await _run(settings.setup, workspace, settings, terms)


async def tear_down(workspace: Workspace, settings: WorktreeSettings, terms: RunEnvironment) -> Finished:
    return await _run(settings.teardown, workspace, settings, terms)


async def _run(script: str | None, workspace: Workspace, settings: WorktreeSettings, terms: RunEnvironment) -> Finished:
    return await workspace.run(script, terms, settings.setup_timeout) if script else Finished("", failure=None)
