"""Starts a harness as a session would, but in an empty folder, with no tools and no prompt."""

import shlex
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

from herdsman.adapters.harness.connection import START_SECONDS, AcpConnection
from herdsman.adapters.harness.dialects import dialect_of
from herdsman.adapters.harness.handshake import shake_hands
from herdsman.adapters.harness.installation import companion
from herdsman.adapters.harness.interface import ConversationOptions, Listener, PermissionRequest, Program
from herdsman.adapters.process.child import Context, run_shell, spawn


class Probe:
    def __init__(self, program: Program, environment: Mapping[str, str], folder: Path) -> None:
        self.program = program
        self.environment = {**environment, **program.environment}
        self.folder = folder
        self.started = False
        self.version: str | None = None

    @asynccontextmanager
    async def connect(self, **variables: str) -> AsyncIterator[AcpConnection]:
        """Start the harness with these extra environment variables, and connect to it over ACP."""
        dialect = dialect_of(self.program, ConversationOptions(self.folder, self.folder, brief="Do nothing."))
        context = self.context(**dialect.environment(self.environment) | variables)
        async with (
            spawn(dialect.command(), self.folder, context) as child,
            AcpConnection.open(dialect, child.process, Listener(lambda _: None, _refuse)) as connection,
        ):
            self.started, self.version = True, connection.version
            yield connection

    async def open_conversation(self, **variables: str) -> str | None:
        """Open a conversation without prompting, and return the model that it would use."""
        async with self.connect(**variables) as connection:
            return (await shake_hands(connection, None)).model

    async def run(self, program: str, *arguments: str, **variables: str) -> str:
        """Run one of the harness's own commands, and return its standard output."""
        script = f"{shlex.join([companion(self.program, program), *arguments])} 2>/dev/null"
        return (await run_shell(script, self.folder, self.context(**variables), START_SECONDS)).output

    def context(self, **variables: str) -> Context:
        return Context(self.environment | variables, mark=str(self.folder))


async def _refuse(_: PermissionRequest) -> bool:
    return False
