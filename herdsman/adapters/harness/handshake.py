"""Opens or resumes a conversation, with its tools, brief, mode and config.

Sets a conversation's model and thinking, through ACP's config config.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import acp
from acp import schema

from herdsman.adapters.harness.connection import START_SECONDS, AcpConnection, as_content
from herdsman.adapters.harness.dialects.plain import Json
from herdsman.adapters.harness.interface import FailureKind
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.settings.schema import McpServer

_Reply = schema.NewSessionResponse | schema.LoadSessionResponse | schema.ResumeSessionResponse


@dataclass(frozen=True)
class Opened:
    id: str
    resumed: bool
    resumable: bool
    briefed: bool  # it keeps its brief whatever it compacts
    model: str | None


async def shake_hands(link: AcpConnection, resume: str | None, *, for_command: bool = False) -> Opened:
    dialect, fields = link.dialect, _fields(link, for_command=for_command)
    async with link.asking("open a conversation", START_SECONDS):
        link.callbacks.replaying = True
        conversation, reply = resume, await _resume(link, resume, fields) if resume else None
        if not conversation or not reply:
            reply = await link.agent.new_session(**fields)
            conversation = reply.session_id
        dialect.opened(reply.field_meta or {})
        link.callbacks.replaying = False
        # Each time, as a resumed conversation does not keep its mode.
        if dialect.mode and reply.modes and reply.modes.current_mode_id != dialect.mode:
            await link.agent.set_session_mode(session_id=conversation, mode_id=dialect.mode)
        config = Options(link, conversation, reply.config_options or [])
        model = await config.choose_model()
        await config.choose_thinking()
    briefed = dialect.program.entry.brief != "acp" or "system_prompt" in fields
    return Opened(conversation, conversation == resume, _way_to_resume(link) is not None, briefed, model)


def _fields(link: AcpConnection, *, for_command: bool) -> Json:
    dialect, able = link.dialect, link.able
    servers = dialect.servers(over_http=bool(able.mcp_capabilities and able.mcp_capabilities.http))
    fields = {
        "cwd": str(dialect.options.folder),
        "mcp_servers": [_as_acp(name, server) for name, server in servers.items()],
        **dialect.session_options(for_command=for_command),
    }
    takes_system_prompt = able.session_capabilities and able.session_capabilities.system_prompt is not None
    if takes_system_prompt and dialect.program.entry.brief == "acp":
        fields["system_prompt"] = schema.SystemPrompt(mode="append", content=as_content(dialect.options.brief))
    return fields


async def _resume(link: AcpConnection, conversation: str, fields: Json) -> _Reply | None:
    """None where the harness cannot, or has lost that conversation."""
    try:
        if resume := _way_to_resume(link):
            return await resume(session_id=conversation, **fields)
    except acp.RequestError as error:
        if link.kind_of(error) is not FailureKind.ERROR:
            raise
    return None


def _way_to_resume(link: AcpConnection) -> Callable[..., Awaitable[_Reply | None]] | None:
    if link.able.session_capabilities and link.able.session_capabilities.resume is not None:  # with no replay
        return link.agent.resume_session
    return link.agent.load_session if link.able.load_session else None


def _as_acp(name: str, server: McpServer) -> schema.HttpMcpServer | schema.McpServerStdio:
    if server.url:
        headers = [schema.HttpHeader(name=key, value=value) for key, value in server.headers.items()]
        return schema.HttpMcpServer(type="http", name=name, url=server.url, headers=headers)
    variables = [schema.EnvVariable(name=key, value=value) for key, value in server.env.items()]
    return schema.McpServerStdio(name=name, command=server.command[0], args=server.command[1:], env=variables)


class ModelRefusedError(HerdsmanError):
    pass


class Options:
    def __init__(self, link: AcpConnection, conversation: str, offered: Sequence[object]) -> None:
        self._link = link
        self._conversation = conversation
        self._offered = offered

    async def choose_model(self) -> str | None:
        """The model that it then has, where that is known."""
        program = self._link.dialect.program
        if not (option := self._select("model")):
            return program.model
        if program.entry.model_variable:
            return program.preferred_model or program.model or option.current_value
        if program.preferred_model and not await self._refusal_of(option, program.preferred_model):
            return program.preferred_model
        if program.model and (error := await self._refusal_of(option, program.model)):
            offered = join_names(_values_of(option))
            message = f"The harness `{program.name}` refused the model `{program.model}`: {error}. It has: {offered}."
            raise ModelRefusedError(Code.NOT_FOUND, message) from error
        return program.model or option.current_value

    async def choose_thinking(self) -> None:
        """After the model, as the levels are that model's. One that it lacks changes nothing."""
        wanted, option = self._link.dialect.options.thinking, self._select("thought_level")
        spellings = ("off", "none") if wanted == "off" else (wanted,)
        if option and (level := next((each for each in _values_of(option) if each in spellings), None)):
            await self._refusal_of(option, level)

    def _select(self, category: str) -> schema.SessionConfigOptionSelect | None:
        selects = (each for each in self._offered if isinstance(each, schema.SessionConfigOptionSelect))
        return next((each for each in selects if category in (each.id, each.category)), None)

    async def _refusal_of(self, option: schema.SessionConfigOptionSelect, value: str) -> acp.RequestError | None:
        """Set it. None where the harness takes that."""
        if value == option.current_value:
            return None
        try:
            reply = await self._link.agent.set_config_option(
                config_id=option.id, session_id=self._conversation, value=value
            )
        except acp.RequestError as error:
            if self._link.kind_of(error) is not FailureKind.ERROR:
                raise
            return error
        self._offered = reply.config_options if reply else self._offered
        return None


def _values_of(option: schema.SessionConfigOptionSelect) -> list[str]:
    return [each.value for each in option.options if hasattr(each, "value")]
