"""Runs a worktree's `copy`, `setup` and `teardown` settings."""

from pathlib import Path

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.process.child import Finished
from herdsman.adapters.workspace.interface import RunEnvironment, Workspace
from herdsman.settings.schema import WorktreeSettings


async def prepare(
    workspace: Workspace, primary: Path, settings: WorktreeSettings, run_env: RunEnvironment, *, overwrite: bool = False
) -> Finished:
    hooks = [] if workspace.machine else await Checkout(primary).ignored_hooks()  # Git would skip them in silence
    await workspace.copy_in(primary, [*settings.copy_, *hooks], overwrite=overwrite)
    return await _run(settings.setup, workspace, settings, run_env)


async def tear_down(workspace: Workspace, settings: WorktreeSettings, run_env: RunEnvironment) -> Finished:
    return await _run(settings.teardown, workspace, settings, run_env)


async def _run(
    script: str | None, workspace: Workspace, settings: WorktreeSettings, run_env: RunEnvironment
) -> Finished:
    return await workspace.run(script, run_env, settings.setup_timeout) if script else Finished("", failure=None)
