"""Makes a worktree fit to work in, and undoes that before it goes."""

from pathlib import Path

from herdsman.process.child import Context, Finished
from herdsman.settings.schema import WorktreeSettings
from herdsman.workspace.copying import copy_untracked
from herdsman.workspace.local import Workspace


async def prepare(
    workspace: Workspace, primary: Path, settings: WorktreeSettings, context: Context, *, overwrite: bool = False
) -> Finished:
    await copy_untracked(primary, workspace.path, settings.copy_, overwrite=overwrite)
    return await _run(settings.setup, workspace, settings, context)


async def tear_down(workspace: Workspace, settings: WorktreeSettings, context: Context) -> Finished:
    return await _run(settings.teardown, workspace, settings, context)


async def _run(script: str | None, workspace: Workspace, settings: WorktreeSettings, context: Context) -> Finished:
    return await workspace.run(script, context, settings.setup_timeout) if script else Finished("", failure=None)
