"""Makes a fresh worktree fit to work in."""

from pathlib import Path

from herdsman.process.child import Context, Finished
from herdsman.settings.schema import WorktreeSettings
from herdsman.workspace.local import Workspace


async def prepare(workspace: Workspace, primary: Path, settings: WorktreeSettings, context: Context) -> Finished:
    await workspace.copy_in(primary, settings.copy_)
    if not settings.setup:
        return Finished(output="", failure=None)
    return await workspace.run(settings.setup, context, settings.setup_timeout)
