"""Reads each project's configuration off the event loop, and remembers the last settings that were valid."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import anyio

from herdsman.policy.project_config import ProjectConfig, read_project_config, unreadable_config
from herdsman.settings.home import Home
from herdsman.settings.options import RunOptions
from herdsman.settings.schema import Settings
from herdsman.settings.sources import PROJECT_FOLDER
from herdsman.store.tables import Goal, Project

_PATIENCE_SECONDS = 5
_STALLED = f"It could not be read in {_PATIENCE_SECONDS} s. Check the disk or the mount that it is on."


class ConfigReader:
    """A call or a step takes one snapshot, and passes that on.

    Each snapshot reads the files again, so an edit applies to the next call. Comparing their times instead could miss
    two edits in one tick of the clock. Parsing is cached by content.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        # All three are keyed by a project's root. None stands for the home alone.
        self._last_valid: dict[Path | None, Settings] = {}
        self._locks: defaultdict[Path | None, anyio.Lock] = defaultdict(anyio.Lock)
        self._being_read: set[Path | None] = set()

    async def read(self, project: Project | Path | None, goal: Goal | None = None) -> ProjectConfig:
        """Take a snapshot for a project or its root, or of the home alone. A broken file does not raise here.

        It has the options of the goal, or else those that are in force for the project.
        """
        root, options = (project.root, (goal or project).options) if isinstance(project, Project) else (project, {})
        async with self._locks[root]:
            config = replace(
                await self._read_in_time(root), options=RunOptions(**options), earlier=self._last_valid.get(root)
            )
            if config.parsed:
                self._last_valid[root] = config.parsed
        return config

    async def current(self, project: Project | Path | None) -> Settings:
        """Read the settings for something that grants a right or starts work. Raises while a file is broken."""
        return (await self.read(project)).current

    async def last_valid(self, project: Project | Path | None) -> Settings:
        """Read the settings for something that must go on while a file is broken."""
        return (await self.read(project)).last_valid

    def remembered(self, project: Project | None) -> Settings | None:
        """The valid settings of the latest snapshot, for code that cannot wait. None if they have never parsed."""
        return self._last_valid.get(project.root if project else None)

    async def _read_in_time(self, root: Path | None) -> ProjectConfig:
        """Read in a thread. A read that hangs counts as a broken file, and no second thread is spent on it."""
        if root not in self._being_read:
            # Shielded, or a cancelled caller would leave a sound read running, and the next would take it for hung.
            with anyio.move_on_after(_PATIENCE_SECONDS, shield=True):
                return await anyio.to_thread.run_sync(self._read_files, root, abandon_on_cancel=True)
        return unreadable_config(self._home, root / PROJECT_FOLDER if root else self._home.path, _STALLED)

    def _read_files(self, root: Path | None) -> ProjectConfig:
        self._being_read.add(root)
        try:
            return read_project_config(self._home, root)
        finally:
            self._being_read.discard(root)
