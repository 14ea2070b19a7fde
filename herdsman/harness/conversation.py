"""Opens or resumes a conversation with a running harness, and runs its turns."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, cast

import acp
import anyio
from acp import schema
from anyio.abc import Process
from pydantic import ValidationError

from herdsman import __version__
from herdsman.concurrency import background
from herdsman.harness.callbacks import Callbacks
from herdsman.harness.pipes import Pipes
from herdsman.harness.port import FailureKind, HarnessError, Listener, Opening, Program, TurnEnd

_START_SECONDS = 60
_SERVER_NAME = "herdsman"
_AUTHENTICATION_REQUIRED = acp.RequestError.auth_required().code


class Conversation:
    id: str
    resumed = False
    briefed = False  # the brief is its system prompt

    def __init__(self, program: Program, pipes: Pipes, listener: Listener) -> None:
        self._program = program
        self._pipes = pipes
        self._callbacks = Callbacks(listener)
        # The SDK answers "no such method" for those that a client leaves out.
        self._agent = acp.connect_to_agent(cast(acp.Client, self._callbacks), pipes)

    @classmethod
    @asynccontextmanager
    async def open(
        cls, program: Program, process: Process, folder: Path, opening: Opening, listener: Listener
    ) -> AsyncIterator["Conversation"]:
        pipes = Pipes(process)
        conversation = cls(program, pipes, listener)
        try:
            async with background() as tasks:
                tasks.start_soon(pipes.drain_errors)
                tasks.start_soon(pipes.watch_exit)
                async with conversation._translated_errors():
                    with anyio.fail_after(_START_SECONDS):
                        await conversation._begin(folder, opening)
                yield conversation
        finally:
            with anyio.move_on_after(1, shield=True):
                await conversation._agent.close()

    @property
    def is_open(self) -> bool:
        return not self._pipes.ended.is_set()

    async def wait_closed(self) -> None:
        await self._pipes.ended.wait()

    async def turn(self, prompt: str) -> TurnEnd:
        async with self._translated_errors():
            reply = await self._agent.prompt(self.id, [_text(prompt)])
        return TurnEnd(
            cut_short=None if reply.stop_reason == "end_turn" else reply.stop_reason,
            tokens=reply.usage.total_tokens if reply.usage else None,
        )

    def failure(self, what: str, kind: FailureKind = FailureKind.ERROR) -> HarnessError:
        stderr = self._pipes.stderr and f"\nThe end of its standard error:\n{self._pipes.stderr}"
        return HarnessError(f"The harness `{self._program.name}` {what.rstrip('.')}.{stderr}", kind)

    async def postmortem(self) -> HarnessError:
        return self.failure(await self._pipes.cause_of_end())

    async def _begin(self, folder: Path, opening: Opening) -> None:
        hello = await self._agent.initialize(
            acp.PROTOCOL_VERSION, client_info=schema.Implementation(name="herdsman", version=__version__)
        )
        able = hello.agent_capabilities or schema.AgentCapabilities()
        arguments: dict[str, Any] = {"cwd": str(folder), "mcp_servers": [_tool_server(opening, able)]}
        if able.session_capabilities and able.session_capabilities.system_prompt is not None:
            arguments["system_prompt"] = schema.SystemPrompt(mode="append", content=[_text(opening.brief)])
            self.briefed = True

        options = None
        if opening.resume and able.load_session:
            try:
                options = (await self._agent.load_session(session_id=opening.resume, **arguments)).config_options
                self.id, self.resumed = opening.resume, True
            except acp.RequestError as error:
                if _kind_of(error) is not FailureKind.ERROR:  # else it has lost that conversation, so begin another
                    raise
        if not self.resumed:
            created = await self._agent.new_session(**arguments)
            self.id, options = created.session_id, created.config_options
        self._callbacks.replaying = False

        choice = next((option for option in options or [] if "model" in (option.id, option.category)), None)
        if choice and self._program.model:
            await self._agent.set_config_option(config_id=choice.id, session_id=self.id, value=self._program.model)

    @asynccontextmanager
    async def _translated_errors(self) -> AsyncIterator[None]:
        try:
            yield
        except acp.RequestError as error:
            raise self._refusal(error) from error
        except ConnectionError as error:
            self._pipes.ended.set()
            raise await self.postmortem() from error
        except TimeoutError as error:
            raise self.failure(f"did not open a conversation in {_START_SECONDS} s") from error
        except ValidationError as error:
            raise self.failure(f"gave an answer that is not ACP: {error}") from error

    def _refusal(self, error: acp.RequestError) -> HarnessError:
        said = f"{error} {error.data}" if error.data else str(error)
        match kind := _kind_of(error):
            case FailureKind.LOGIN:
                cure = "Log in with that program itself, or set its API key and run `herdsman hub stop`"
                return self.failure(f"needs the person to log in: {said.rstrip('.')}. {cure}", kind)
            case FailureKind.RATE_LIMIT:
                return self.failure(f"hit a rate limit: {said}", kind)
        return self.failure(f"answered with an error: {said}")


def _kind_of(error: acp.RequestError) -> FailureKind:
    if error.code in (_AUTHENTICATION_REQUIRED, 401):
        return FailureKind.LOGIN
    if error.code == 429 or (isinstance(error.data, dict) and error.data.get("errorKind") == "rate_limit"):
        return FailureKind.RATE_LIMIT
    return FailureKind.ERROR


def _tool_server(opening: Opening, able: schema.AgentCapabilities) -> schema.HttpMcpServer | schema.McpServerStdio:
    if able.mcp_capabilities and able.mcp_capabilities.http:
        headers = [schema.HttpHeader(name="Authorization", value=f"Bearer {opening.token}")]
        return schema.HttpMcpServer(type="http", name=_SERVER_NAME, url=opening.url, headers=headers)
    variables = [schema.EnvVariable(name=name, value=value) for name, value in opening.bridge_environment.items()]
    arguments = ["-P", "-m", "herdsman", "mcp"]
    return schema.McpServerStdio(name=_SERVER_NAME, command=sys.executable, args=arguments, env=variables)


def _text(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(type="text", text=text)
