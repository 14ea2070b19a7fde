"""Runs a peer's command apart from the user's settings."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO


@dataclass(frozen=True)
class Program:
    """An installed peer's command, which sees only its own bin folder and a home that is not the user's."""

    executable: Path
    home: Path

    def run(self, *arguments: str) -> str:
        """Run the command to its end and return its output."""
        with self._start(arguments, stderr=subprocess.PIPE) as process:
            output, errors = process.communicate()  # with a timeout, Python would poll for the exit and add delay
        if process.returncode != 0:
            raise RuntimeError(f"{self.executable.name} {' '.join(arguments)} failed: {errors}{output}")
        return output

    @contextmanager
    def running(self, *arguments: str) -> Iterator[IO[str]]:
        """Give the command's output while it runs, and end it afterwards if it has not ended."""
        with self._start(arguments, stderr=None) as process:
            assert process.stdout is not None
            try:
                yield process.stdout
            finally:
                process.kill()

    def _start(self, arguments: tuple[str, ...], stderr: int | None) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.executable, *arguments],
            cwd=self.home,
            env={"PATH": str(self.executable.parent), "HOME": str(self.home)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
        )
